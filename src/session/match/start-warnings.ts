import { quote } from '../../support/text.js';
import type { MatchDescription, World, ZoneDescription } from '../../world/world.js';
import { boundsOfZone, zoneContains } from '../../world/zones.js';

/** A sentence for each thing that decides the world's match before any robot has moved. */
export function startWarnings(world: World): string[] {
  const { match } = world;
  return match ? [...hopelessRules(match, world), ...decisiveMarks(match, world)] : [];
}

function* hopelessRules(
  match: MatchDescription,
  { width, height, robots, bodies }: World,
): Generator<string> {
  const zones = zonesOf(match);
  for (const zone of new Set(zones)) {
    const { left, bottom, right, top } = boundsOfZone(zone);
    if (right <= 0 || top <= 0 || left >= width || bottom >= height)
      yield `No robot can get into the zone ${quote(zone.name)}, which lies outside the arena. Move it.`;
  }
  if (match.rule === 'sumo' && robots.length < 2)
    yield 'Nobody can win a sumo match alone. Add a second robot.';
  if (match.rule === 'collect' && bodies.every(({ mass }) => mass === Infinity))
    yield 'There is nothing to collect. Add boxes or cylinders with a positive "mass".';
  const repeated = match.rule === 'laps' && zones.find((zone, at) => zone === zones.at(at - 1));
  if (repeated)
    yield `A lap has ${quote(repeated.name)} twice running, so none is ever counted. Name the finish only last.`;
}

function* decisiveMarks(match: MatchDescription, { robots, scatters = [] }: World): Generator<string> {
  if (match.rule === 'sumo' && scatters.some((scatter) => scatter.robots.length > 0 && !scatter.zone))
    yield `Scattered robots may start outside the ring. Give their scatter the "zone" ${quote(match.zone.name)}.`;
  // Where a scattered robot starts depends on the seed.
  const scattered = new Set(scatters.flatMap((scatter) => scatter.robots));
  const cure = 'Move the robot or the zone.';
  for (const [index, { name, pose }] of robots.entries()) {
    if (scattered.has(name)) continue;
    if (match.rule === 'sumo' && !zoneContains(match.zone, pose))
      yield `${quote(name)} starts outside the ring, so it loses at once. ${cure}`;
    const goal = match.rule === 'reach' ? match.goals[index]?.zone : undefined;
    if (goal && zoneContains(goal, pose))
      yield `${quote(name)} starts in its goal, so the match ends at once. ${cure}`;
  }
}

function zonesOf(match: MatchDescription): readonly ZoneDescription[] {
  if (match.rule === 'sumo') return [match.zone];
  return match.rule === 'laps' ? match.zones : match.goals.map(({ zone }) => zone);
}
