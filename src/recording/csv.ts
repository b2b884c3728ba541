import type { Readings, RobotReadings, RobotState } from '../bridge/state.js';
import type { Log } from '../support/log.js';
import { unicodeEscape } from '../support/text.js';
import { openFile } from './open-file.js';
import { BEGINNING, RecordingReader } from './reader.js';
import { nothingRecorded, unfinished } from './survey.js';

/** The most that any robot has. */
const SENSOR_COUNTS = { proximity: 8, ground: 2 };

interface Row {
  readonly time: number;
  readonly utc: string;
  readonly mark: string;
  readonly stopped: boolean;
  readonly robot: RobotState;
  readonly readings: RobotReadings | undefined;
}

type Cell = string | number | boolean | null | undefined;
type Column = [header: string, cell: (row: Row) => Cell];

/** Scripts rely on these: add new ones at the end. */
const COLUMNS: Column[] = [
  ['time_s', ({ time }) => time],
  ['utc', ({ utc }) => utc],
  ['mark', ({ mark }) => mark],
  ['robot', ({ robot }) => robot.name],
  ['type', ({ robot }) => robot.type],
  ['physical', ({ robot }) => robot.device !== null],
  ['link_state', ({ robot }) => robot.device?.state],
  ['x_cm', ({ robot }) => robot.pos[0]],
  ['y_cm', ({ robot }) => robot.pos[1]],
  ['angle_deg', ({ robot }) => robot.angle],
  ['command_left_cm_s', ({ robot }) => robot.command[0]],
  ['command_right_cm_s', ({ robot }) => robot.command[1]],
  ['speed_left_cm_s', ({ robot }) => robot.speed[0]],
  ['speed_right_cm_s', ({ robot }) => robot.speed[1]],
  ['controller', ({ robot }) => robot.controller],
  ['limit', ({ robot }) => robot.limit],
  ['emergency_stop', ({ stopped }) => stopped],
  ['pose_uncertain', ({ robot }) => robot.device?.poseUncertain],
  ['round_trip_s', ({ robot }) => robot.device?.roundTrip],
  ['battery_v', ({ robot }) => robot.device?.batteryVolts],
  ...sensorColumns('world'),
  ...sensorColumns('real'),
];

function sensorColumns(origin: keyof RobotReadings): Column[] {
  const columnsOf = (kind: keyof Readings): Column[] =>
    Array.from({ length: SENSOR_COUNTS[kind] }, (_, index) => [
      `${origin}_${kind}_${index}_raw`,
      ({ readings }) => readings?.[origin]?.[kind][index],
    ]);
  return [...columnsOf('proximity'), ...columnsOf('ground')];
}

/** A recording as CSV text, a sample at a time. The rows before any damage come first, then its error. */
export async function* exportCsv(path: string, log: Log): AsyncGenerator<string> {
  const reader = new RecordingReader(await openFile(path));
  const { file, timeline, complete } = reader.opened;
  let header = `${COLUMNS.map(([name]) => name).join(',')}\n`;
  try {
    for await (const sample of reader.samples(BEGINNING)) {
      const { state, readings } = reader.moment(sample);
      const { time, mark } = sample;
      const utc = timeline.toUtc(time).toISOString();
      const rows = state.robots.map((robot) =>
        formatRow({ time, utc, mark, stopped: state.stopped, robot, readings: readings.get(robot.name) }),
      );
      yield header + rows.join('');
      header = '';
    }
  } finally {
    await file.close();
  }
  if (header) throw nothingRecorded(path);
  if (!complete) log.warn(unfinished(path));
}

function formatRow(row: Row): string {
  return `${COLUMNS.map(([, cell]) => formatCell(cell(row))).join(',')}\n`;
}

export function formatCell(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  // Spreadsheets run a formula even in quotes, and in many countries they start a cell at each semicolon.
  const text = cell
    .replace(/[^\P{Cc}\t\n\r]/gu, unicodeEscape)
    .replace(/(?<=^|[;\t\n\r])(?=[\s"]*[=+\-@])/g, "'");
  return /[",;\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
