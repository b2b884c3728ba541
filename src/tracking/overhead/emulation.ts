import type { Pose } from '../../geometry/pose.js';
import { pace } from '../../support/pacer.js';
import type { Subject } from '../emulated-camera.js';
import type { News, PipelinePort } from '../messages.js';
import type { Carrier, Carriers } from './marked-objects.js';
import type { Session } from '../../session/session.js';

const FRAME_RATE = 15;
/** Seconds, as for a usual webcam. */
const USUAL_DELAY = 0.1;

/** Shows the emulated camera where the emulated robots truly are. A marked body's object stays where it starts. */
export class CameraEmulation {
  readonly #objects = new Map<number, Pose>();
  #isFitted = false;

  constructor(
    readonly session: Session,
    readonly carriers: Carriers,
    readonly port: PipelinePort,
    readonly delay = USUAL_DELAY,
  ) {
    const caughtUp = (): void => this.#shoot();
    session.onClose(pace(session.clock, { period: 1 / FRAME_RATE, step: () => undefined, caughtUp }));
  }

  hear(news: News): void {
    this.#isFitted = news.type === 'frame' && news.fit !== null;
  }

  #shoot(): void {
    // The table is empty until the camera is fitted, since a robot may start on a table marker.
    const subjects = (this.#isFitted ? this.carriers.followed : []).flatMap((carrier): Subject | [] => {
      const { marker, body } = carrier;
      const pose = this.#truePoseOf(carrier);
      return pose ? { pose, marker, shape: body.shape, height: body.height } : [];
    });
    this.session.clock.after(this.delay, () => this.port.send({ type: 'scene', subjects }));
  }

  #truePoseOf({ marker, body, physical }: Carrier): Pose | undefined {
    if (physical) return this.session.devices.emulatorOf(marker.name)?.chassis.pose;
    if (!this.#objects.has(marker.id)) this.#objects.set(marker.id, body.pose);
    return this.#objects.get(marker.id);
  }
}
