import { didYouMean, quote } from '../support/text.js';
import type { ElementOf } from './elements.js';
import { entriesOf } from './read-elements.js';
import type { Zones } from './read-floor.js';
import type { Reading } from './reading.js';
import type { MatchDescription, RobotDescription } from './world.js';

const FIELDS_OF_RULE: Record<ElementOf<'match'>['rule'], string[]> = {
  sumo: ['zone'],
  reach: ['zone', 'goals'],
  collect: ['zone', 'goals'],
  laps: ['zones', 'laps'],
};

export function readMatch(
  { document, entries }: Reading,
  zones: Zones,
  robots: readonly RobotDescription[],
): MatchDescription | undefined {
  const [entry] = entriesOf(entries, 'match');
  if (!entry) return undefined;
  const { element } = entry;
  const { rule, seconds, laps } = element;
  const fault = (path: string[], message: string): undefined =>
    void document.fault(document.locate(entry.node, path), `match: ${message}`);

  const fields = FIELDS_OF_RULE[rule];
  for (const field of ['zone', 'goals', 'zones', 'laps'] as const) {
    if (element[field] === undefined || fields.includes(field)) continue;
    fault([field], `the rule "${rule}" has no "${field}". It takes ${fields.map(quote).join(' and ')}.`);
  }
  if (rule === 'laps') {
    if (!element.zones) return fault([], '"zones" is missing. List the zones of a lap, in their order.');
    return { rule, seconds, zones: zones.findAll(element.zones, entry), ...(laps && { laps }) };
  }

  const zone = element.zone === undefined ? undefined : zones.find(element.zone, entry, ['zone']);
  if (element.zone === undefined && (rule === 'sumo' || !element.goals)) {
    return fault([], `"zone" is missing. Name the zone that is the ${rule === 'sumo' ? 'ring' : 'goal'}.`);
  }
  if (rule === 'sumo') return zone && { rule, seconds, zone };

  const names = new Set(robots.map(({ name }) => name));
  const own = new Map(
    Object.entries(element.goals ?? {}).map(([robot, goal]) => {
      if (!names.has(robot))
        fault(['goals', robot], `there is no robot ${quote(robot)}.${didYouMean(robot, names)}`);
      return [robot, zones.find(goal, entry, ['goals', robot])];
    }),
  );
  const goals = [...names].flatMap((robot) => {
    if (!own.has(robot) && element.zone === undefined) {
      fault(['goals'], `${quote(robot)} has no goal. Add it to "goals", or give a "zone" for the others.`);
    }
    const goal = own.get(robot) ?? zone;
    return goal ? { robot, zone: goal } : [];
  });
  return { rule, seconds, goals };
}
