import type { Wheels } from '../geometry/wheels.js';
import type { Lease } from './control.js';
import type { Lights } from './lights.js';
import type { Hold, Tenure } from './tenure.js';

/** What a lease may do to its robot. */
export interface Leased {
  readonly lights: Lights;
  obey(speeds: Wheels): void;
  noteHeard(): void;
}

/** A class, since V8 gives each object literal with a getter a shape of its own, which slows a swarm. */
export class RobotLease implements Lease {
  constructor(
    private readonly tenure: Tenure,
    private readonly hold: Hold,
    private readonly robot: Leased,
  ) {}

  get held(): boolean {
    return this.tenure.lasts(this.hold);
  }

  setSpeed(speeds: Wheels): void {
    if (!this.held) return;
    this.robot.noteHeard();
    if (this.tenure.isInCommand(this.hold)) this.robot.obey(speeds);
  }

  setLeds(intensities: readonly number[]): void {
    if (!this.held) return;
    this.robot.noteHeard();
    this.robot.lights.set(intensities);
  }

  renew(): void {
    if (this.held) this.robot.noteHeard();
  }

  release(): void {
    this.tenure.letGo(this.hold);
  }
}
