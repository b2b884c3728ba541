import type { CommandModule } from 'yargs';
import type { HomingState, MatchState } from '../../bridge/match-state.js';
import type { ArenaState } from '../../bridge/state.js';
import type { WorldView } from '../../servers/web/protocol.js';
import { sleep, systemClock } from '../../support/clock.js';
import { Failure, InputError } from '../../support/errors.js';
import { printable } from '../../support/text.js';
import { askDaemon, robotPath, withAddress } from '../daemon-client.js';
import type { Flags } from '../../daemon/config/settings.js';
import { describeMatch } from '../status-table.js';

/** Seconds. */
const POLL_PERIOD = 0.2;
/** Centimetres from its mark at which a real robot is worth a word. */
const ASTRAY = 3;
const MOST_NAMED = 4;

const askState = async (given: Flags): Promise<ArenaState> =>
  (await askDaemon(given, 'GET', '/api/state')) as ArenaState;
const print = (line: string): void => console.log(printable(line));

export const matchCommand: CommandModule<object, { call: string; wait: boolean | undefined }> = {
  command: 'match <call>',
  describe: 'Call the world’s match: ready puts things back, start counts down, abort frees the robots',
  builder: (parser) =>
    withAddress(parser)
      .positional('call', {
        describe: 'take-back strikes the last bout from the standings, and clear all of them',
        choices: ['ready', 'start', 'abort', 'take-back', 'clear'],
        demandOption: true,
      })
      .option('wait', { describe: 'After start, wait for the end and print the result', type: 'boolean' }),
  async handler(given) {
    if (given.wait && given.call !== 'start')
      throw new InputError('--wait waits for a result, so it goes only with "match start". Leave it out.');
    let match: MatchState | undefined = (await askDaemon(
      given,
      'POST',
      `/api/match/${given.call}`,
    )) as MatchState;
    if (given.call === 'abort')
      return print('The robots are stopped and free. Each waits for a new command.');
    if (given.call === 'clear') return print('The standings are cleared.');
    if (given.call === 'take-back') {
      const wins = describeMatch(match).find((line) => line.startsWith('Wins:'));
      return print(`The last bout was taken back. ${wins ?? 'None counts now.'}`);
    }
    print(describeMatch(match)[0] ?? '');
    const { robots } = await askState(given);
    if (given.call === 'start') warnOfIdlers(robots);
    await warnOfStrays(given, robots);
    if (!given.wait) return;
    while (match?.phase === 'countdown' || match?.phase === 'running') {
      await sleep(systemClock, POLL_PERIOD);
      ({ match } = await askState(given));
    }
    if (match?.outcome !== 'won' && match?.outcome !== 'draw')
      throw new Failure(`The match was interrupted. ${match?.reason ?? 'Another has been set up.'}`);
    describeMatch(match).forEach(print);
  },
};

export const homeCommand: CommandModule<object, { name: string | undefined }> = {
  command: 'home [name]',
  describe: 'Drive a real robot, or every one, to its start mark, and wait until it is there',
  builder: (parser) => withAddress(parser).positional('name', { type: 'string' }),
  async handler(given) {
    const path = given.name === undefined ? '/api/home' : robotPath(given.name, 'home');
    let { homing = [] } = (await askDaemon(given, 'POST', path)) as ArenaState;
    const travelling = (): HomingState[] =>
      homing.filter(({ phase }) => phase === 'waiting' || phase === 'driving');
    // Whoever interrupts the command wants the robots to stop.
    process.once('SIGINT', () => {
      for (const { robot } of travelling())
        askDaemon(given, 'POST', robotPath(robot, 'release')).catch(() => undefined);
    });
    while (travelling().length > 0) {
      await sleep(systemClock, POLL_PERIOD);
      ({ homing = [] } = await askState(given));
    }
    const { robots } = await askState(given);
    for (const { robot } of homing.filter(({ phase }) => phase === 'home')) {
      const isSeen = ['camera', 'fix'].includes(
        robots.find(({ name }) => name === robot)?.device?.poseFrom ?? '',
      );
      print(`${robot} is on its start mark${isSeen ? '' : ', as far as its wheels can tell'}.`);
    }
    const reasons = homing.flatMap(({ reason }) => reason ?? []);
    if (reasons.length > 0) throw new Failure(reasons.join('\n'));
    if (homing.length === 0)
      throw new Failure('The arena was reset, so the robots may have stopped short. Send them home again.');
  },
};

function warnOfIdlers(robots: ArenaState['robots']): void {
  const names = robots.filter(({ controller }) => !controller).map(({ name }) => name);
  if (names.length === 0) return;
  const idlers = names.length > MOST_NAMED ? `${names.length} robots` : names.join(', ');
  console.error(printable(`Nothing drives ${idlers}. Connect a client, or use "robobridge load".`));
}

async function warnOfStrays(given: Flags, robots: ArenaState['robots']): Promise<void> {
  if (!robots.some(({ device }) => device)) return;
  const { starts } = (await askDaemon(given, 'GET', '/api/world')) as WorldView;
  for (const { name, pos, device } of robots) {
    const mark = starts.find((start) => start.name === name)?.pos ?? pos;
    const distance = Math.round(Math.hypot(pos[0] - mark[0], pos[1] - mark[1]));
    if (device && distance > ASTRAY)
      console.error(
        printable(`${name} is ${distance} cm from its start mark. "robobridge home" drives it there.`),
      );
  }
}
