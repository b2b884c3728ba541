import type { Bridge } from '../../bridge/bridge.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { Point } from '../../geometry/pose.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { MatchDescription, World, ZoneDescription } from '../../world/world.js';
import { boundsOfZone, zoneContains } from '../../world/zones.js';

/** A sentence for each thing that decides the world's match before any robot has moved. */
export function startWarnings(world: World): string[] {
  const { match } = world;
  return match ? [...hopelessRules(match, world), ...decisiveMarks(match, world)] : [];
}

/**
 * Refuses a start that the place of one of these robots would decide. A virtual one whose start mark does the same
 * is let through, since the world was written so and has had its warning.
 */
export function checkPlaces(bridge: Bridge, robots: readonly BridgeRobot[]): void {
  const { match } = bridge.world;
  if (!match) return;
  for (const { name, body, physical } of robots) {
    if (!decides(match, name, body) || (!physical && decides(match, name, bridge.startMarkOf(name))))
      continue;
    const found = match.rule === 'sumo' ? 'outside the ring, and would lose' : 'in its goal, and would win';
    const cure = physical
      ? 'Drive it back with "robobridge home", or carry it to its mark and run "robobridge place".'
      : 'Put it back with "robobridge match ready".';
    throw new Refusal(`${quote(name)} is ${found} at once. ${cure}`, 'conflict');
  }
}

/** Whether a robot at this place is out of the ring, or in its goal. */
function decides(match: MatchDescription, robotName: string, place: Point): boolean {
  if (match.rule === 'sumo') return !zoneContains(match.zone, place);
  const goal = match.rule === 'reach' && match.goals.find(({ robot }) => robot === robotName);
  return goal ? zoneContains(goal.zone, place) : false;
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
  const effect =
    match.rule === 'sumo'
      ? 'outside the ring, so it loses at once'
      : 'in its goal, so the match ends at once';
  for (const { name, pose } of robots) {
    if (!scattered.has(name) && decides(match, name, pose))
      yield `${quote(name)} starts ${effect}. Move the robot or the zone.`;
  }
}

function zonesOf(match: MatchDescription): readonly ZoneDescription[] {
  if (match.rule === 'sumo') return [match.zone];
  return match.rule === 'laps' ? match.zones : match.goals.map(({ zone }) => zone);
}
