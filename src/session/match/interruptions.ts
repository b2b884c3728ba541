import type { Bridge } from '../../bridge/bridge.js';
import type { HaltReason } from '../../bridge/reasons.js';

/** A halt that is its controller's own doing, such as a command timeout or a table's edge, interrupts nothing. */
const MISHAPS: Partial<Record<HaltReason, (robotName: string) => string>> = {
  'link lost': (name) => `The link to ${name} was lost.`,
  'robot halted': (name) => `${name} has stopped by itself, or does not answer.`,
  'tracker silent': (name) => `The tracker has lost ${name}.`,
  'not seen yet': (name) => `The camera has not seen ${name}.`,
  'marker mismatch': (name) => `The marker of ${name} does not move as its wheels do.`,
  'control loop stalled': () => 'robobridge was stalled, and has stopped the real robots.',
};

/** Gives what to call after each step. That names whatever has befallen a real robot since, and makes play unfair. */
export function watchForInterruptions(bridge: Bridge): () => string | undefined {
  const watched = bridge.robots
    .filter(({ physical }) => physical)
    .map((robot) => ({ robot, known: robot.haltReason }));
  return () => {
    for (const entry of watched) {
      const { name, physical, haltReason } = entry.robot;
      const news = haltReason === entry.known ? undefined : haltReason;
      const reason = physical?.device.driver ? news : 'link lost';
      entry.known = haltReason;
      const mishap = reason && MISHAPS[reason];
      if (mishap) return mishap(name);
    }
    return undefined;
  };
}
