import { STEP } from '../../arena/body.js';
import { Robot } from '../../arena/robot.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { reasonOf, type TaskReason } from '../../bridge/task-state.js';
import { fasterWheel } from '../../geometry/wheels.js';
import type { CheckDescription } from '../../world/world.js';
import { zoneContains, zoneMeetsFigure } from '../../world/zones.js';
import { Bout } from '../match/bout.js';

/** A robot has stopped once no wheel was told to go faster than this many cm/s, for this many seconds. */
const STOPPED = { speed: 0.5, seconds: 0.3 };

export type Finding = 'passed' | TaskReason;

/** One check in one attempt. It goes by poses and commands, so it cannot tell a twin from a virtual robot. */
export interface Check {
  /** Called after each step, until it gives a finding. */
  step?(): Finding | undefined;
  /** The finding if the attempt ends now. */
  conclude(): Finding;
  progress?(): number;
}

type Maker = (description: CheckDescription, robot: BridgeRobot, bridge: Bridge) => Check;

const isIn = ({ zones }: CheckDescription, { body }: BridgeRobot): boolean =>
  zones.some((zone) => zoneMeetsFigure(zone, body));
const zoneOf = ({ zones }: CheckDescription, at = 0): { zone: string } => ({ zone: zones[at]?.name ?? '' });

export const CHECKS: Record<CheckDescription['kind'], Maker> = {
  stopIn(check, robot) {
    let stepsToRest = 0;
    return {
      step() {
        stepsToRest = fasterWheel(robot.command) > STOPPED.speed ? STOPPED.seconds / STEP : stepsToRest - 1;
        return undefined;
      },
      conclude() {
        if (!isIn(check, robot)) return reasonOf('not-in-zone', zoneOf(check));
        return stepsToRest > 0 ? reasonOf('not-stopped', zoneOf(check)) : 'passed';
      },
    };
  },

  visit(check, robot) {
    const { zones } = check;
    let visited = 0;
    return {
      step() {
        const next = zones[visited];
        if (next && zoneMeetsFigure(next, robot.body)) visited++;
        return visited === zones.length ? 'passed' : undefined;
      },
      conclude: () =>
        reasonOf('not-visited', {
          ...zoneOf(check, visited),
          number: String(visited + 1),
          count: String(zones.length),
        }),
      progress: () => visited,
    };
  },

  stayIn: (check, robot) => ({
    step: () => (isIn(check, robot) ? undefined : reasonOf('left-zone', zoneOf(check))),
    conclude: () => 'passed',
  }),

  stayOut: (check, robot) => ({
    step: () => (isIn(check, robot) ? reasonOf('entered-zone', zoneOf(check)) : undefined),
    conclude: () => 'passed',
  }),

  bring(check, _, bridge) {
    const { name = '', indices = [] } = check.body ?? {};
    const bodies = indices.map((index) => bridge.body(index));
    const progress = (): number =>
      bodies.filter((body) => check.zones.some((zone) => zoneContains(zone, body))).length;
    return {
      conclude: () =>
        progress() === bodies.length ? 'passed' : reasonOf('not-brought', { body: name, ...zoneOf(check) }),
      progress,
    };
  },

  noContact(_, { body }, { arena }) {
    const before = body.contactsBegun;
    return {
      step() {
        if (body.contactsBegun === before) return undefined;
        const [other] = arena.touching(body);
        if (other instanceof Robot) return reasonOf('touched-robot', { robot: other.name });
        return reasonOf(other === 'edge' ? 'touched-wall' : 'touched-body');
      },
      conclude: () => 'passed',
    };
  },

  win(_, robot, { world, arena }) {
    const bout = new Bout({ ...world.match, seconds: world.task?.seconds ?? 0 }, arena);
    const findingFor = (winner: { name: string } | undefined): Finding => {
      if (!winner) return reasonOf('match-drawn');
      return winner.name === robot.name ? 'passed' : reasonOf('match-lost', { robot: winner.name });
    };
    return {
      step() {
        const verdict = bout.step();
        return verdict && findingFor(verdict.winner);
      },
      conclude: () => findingFor(undefined),
    };
  },
};
