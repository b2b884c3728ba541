import { OverheadCamera } from '../../src/tracking/overhead/camera.js';
import { parseCameraSource } from '../../src/tracking/capture/source.js';
import { EmulatedCamera, heightToSee, webcamOver } from '../../src/tracking/emulated-camera.js';
import { Pipeline } from '../../src/tracking/pipeline.js';
import { loadPlan } from '../../src/tracking/plan-file.js';

/**
 * Hangs a camera over a rig, in its simulated time and its own thread. `film` moves time on and takes the frames.
 * It sees the emulators, and `objects` by marker. `shoot` may stand in for the emulated camera.
 */
export function hangCamera(rig, { delay = 0.1, told, rate = 15, height, shoot } = {}) {
  const { clock, session, bridge } = rig;
  const plan = loadPlan(bridge.world, undefined);
  height ??= heightToSee(plan);
  const emulated = shoot ? undefined : new EmulatedCamera(webcamOver(plan, height), plan);
  shoot ??= (subjects) => {
    const picture = emulated.shoot(subjects);
    return { ...picture, data: picture.data.slice() };
  };

  let pipeline, tell;
  const orders = [];
  const camera = new OverheadCamera(session, {
    source: parseCameraSource('/dev/video0'),
    height,
    delay: told,
    planFor: (world) => loadPlan(world, undefined),
    open(setup, hear) {
      tell = hear;
      pipeline = new Pipeline({ ...setup, source: parseCameraSource('emulated') }, clock, hear);
      const send = (order) => (order.type === 'lagging' ? orders.push(order) : pipeline.obey(order));
      return { send, close: async () => undefined };
    },
  });

  const hung = {
    camera,
    delay,
    /** The requests to open a lagging camera again. */
    reopenings: orders,
    objects: {},
    /** The markers, by id, that cannot be seen. */
    covered: new Set(),
    /** More subjects, such as a hand. */
    extras: () => [],
    isFrozen: false,
    lose: (message) => tell({ type: 'lost', problem: { code: 'offline', marker: null, message } }),
    state: () => bridge.state().camera,
    async film(seconds) {
      for (let frame = 0; frame < Math.round(seconds * rate); frame++) {
        const subjects = plan.carried.flatMap((marker) => {
          const pose =
            marker.role === 'robot' ? rig.emulators[marker.name]?.chassis.pose : hung.objects[marker.id];
          return pose && !hung.covered.has(marker.id) ? { pose, marker, height: marker.height } : [];
        });
        const isRepeat = hung.isFrozen;
        if (!isRepeat) hung.picture = await shoot([...subjects, ...hung.extras(clock.now())], clock.now());
        const { picture } = hung;
        clock.after(hung.delay, () => pipeline.take({ picture, arrivedAt: clock.now(), rate, isRepeat }));
        await clock.advance(1 / rate);
      }
    },
  };
  return hung;
}
