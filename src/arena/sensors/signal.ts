import { toRadians } from '../../geometry/pose.js';
import type { Reception } from '../messages.js';
import type { Robot } from '../robot.js';
import { response } from './proximity.js';

/** A sensor picks up a sender that is no further than this off its axis. */
const COS_APERTURE = Math.cos(toRadians(30));

/**
 * How strongly each proximity sensor sees a message. Those that face the sender do, or else the one that comes
 * nearest to that. It fades over the sender's range as a reflection does over the sensor's.
 */
export function intensitiesOf({ receiver, range, bearing }: Reception, sender: Robot): number[] {
  const model = receiver.model.proximity;
  if (!model) return [];
  const views = model.sensors.map(({ x, y, angle }) => {
    const [cos, sin] = [Math.cos(toRadians(angle)), Math.sin(toRadians(angle))];
    const [dx, dy] = [range * Math.cos(bearing) - x, range * Math.sin(bearing) - y];
    const distance = Math.hypot(dx, dy);
    return { gap: distance - sender.shape.radius, facing: (dx * cos + dy * sin) / distance || 0 };
  });
  const leastFacing = Math.min(COS_APERTURE, Math.max(...views.map(({ facing }) => facing)));
  return views.map(({ gap, facing }) => {
    const partOfRange = Math.min(1, gap / sender.model.messageRange);
    return facing < leastFacing ? 0 : Math.round(response(model, partOfRange * model.range));
  });
}
