import { MATCH_PHASES, type MatchState } from '../../bridge/match-state.js';
import type { Statistics } from '../../bridge/source.js';
import type { ArenaState, DeviceState } from '../../bridge/state.js';

type Sample = readonly [labels: string, value: number];
type Metric = readonly [name: string, help: string, samples: number | readonly Sample[]];

function label(name: string, value: string): string {
  return `{${name}="${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"}`;
}

function labelled(name: string, values: Iterable<[string, number]>): Sample[] {
  return Array.from(values, ([key, value]) => [label(name, key), value]);
}

function arenaMetrics({ time, stopped, robots, recording }: ArenaState): Metric[] {
  const perDevice = (read: (device: DeviceState) => number | null): Sample[] =>
    robots.flatMap(({ name, device }) => {
      const value = device && read(device);
      return value === null ? [] : [[label('robot', name), value]];
    });
  return [
    ['arena_time_seconds', "The arena's clock.", time],
    ['stopped', '1 during an emergency stop.', Number(stopped)],
    ['robots', 'Robots in the arena.', robots.length],
    ['recording', '1 while the run is being recorded.', Number(recording?.state === 'recording')],
    ['recording_failed', '1 once the recording has ended by a fault.', Number(recording?.state === 'failed')],
    ['device_online', '1 while the link is up.', perDevice(({ state }) => Number(state === 'online'))],
    ['device_round_trip_seconds', 'From a request to its reply.', perDevice(({ roundTrip }) => roundTrip)],
    ['device_battery_volts', 'Battery voltage.', perDevice(({ batteryVolts }) => batteryVolts)],
    ['device_reconnects_total', 'Times the link came back.', perDevice(({ reconnects }) => reconnects)],
    ['device_dropped_bytes_total', 'Bytes that made no sense.', perDevice((device) => device.droppedBytes)],
  ];
}

function matchMetrics({ phase, scores, timeLeft, series }: MatchState): Metric[] {
  const phases = MATCH_PHASES.map((name): [string, number] => [name, Number(name === phase)]);
  return [
    ['match_phase', '1 for the phase that the match is in.', labelled('phase', phases)],
    ['match_score', 'In the present or the last match.', labelled('robot', Object.entries(scores))],
    ['match_time_left_seconds', 'Until time is up.', timeLeft],
    ['matches_total', 'Matches that were played to their end.', series.played],
    ['match_draws_total', 'Matches that nobody won.', series.draws],
    ['match_wins_total', 'Matches that this robot won.', labelled('robot', Object.entries(series.wins))],
  ];
}

function loopMetrics({ steps, stepSeconds, overruns, lostSeconds, safetyStops }: Statistics): Metric[] {
  return [
    ['steps_total', 'Steps of the control loop.', steps],
    ['step_seconds_total', 'Time spent in steps.', stepSeconds],
    ['step_overruns_total', 'Steps that took longer than the time they stand for.', overruns],
    ['lost_seconds_total', 'Time in stalls too long to catch up with.', lostSeconds],
    ['safety_stops_total', 'Stops for safety.', labelled('reason', safetyStops)],
  ];
}

/** In Prometheus's text format. A replay has no statistics. */
export function formatMetrics(
  state: ArenaState,
  statistics: Statistics | undefined,
  clients: Record<string, number>,
): string {
  const metrics: Metric[] = [
    ...arenaMetrics(state),
    ...(state.match ? matchMetrics(state.match) : []),
    ...(statistics ? loopMetrics(statistics) : []),
    ['clients', 'Connected clients.', labelled('protocol', Object.entries(clients))],
  ];
  return metrics
    .flatMap(([name, help, samples]) => [
      `# HELP robobridge_${name} ${help}\n`,
      `# TYPE robobridge_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n`,
      ...(typeof samples === 'number' ? [['', samples]] : samples).map(
        ([labels, value]) => `robobridge_${name}${labels} ${value}\n`,
      ),
    ])
    .join('');
}
