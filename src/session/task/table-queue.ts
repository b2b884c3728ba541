import { dequal } from 'dequal';
import type { Client } from '../../bridge/control.js';
import type { TaskState } from '../../bridge/task-state.js';
import type { Compiled } from '../../programs/compile.js';
import { messageOf, Refusal } from '../../support/errors.js';
import type { ProgramText } from '../../world/world.js';
import { homeThenPlay } from '../match/home-then-play.js';
import type { Session } from '../session.js';
import { Attempt } from './attempt.js';

/** Seconds between turns, in which the class sees where the robot has ended. */
const REST = 2;
/** No pupil can join under this name, so a robot that is reserved for it is closed to all of them. */
const GROUP = 'Teacher';

export interface Turn {
  readonly pupil: string;
  readonly program: ProgramText;
  /** As for a client. */
  readonly virtualOnly?: boolean | undefined;
  onMarked(result: TaskState, isReal: boolean): void;
}

export interface QueueState {
  readonly phase: 'paused' | 'waiting' | 'homing' | 'running';
  /** Why it has paused by itself, as a sentence. */
  readonly reason: string | null;
  /** The first has the turn. */
  readonly pupils: readonly string[];
}

/**
 * Gives pupils' programs a turn each at the world's task. While it runs, it has the whole table. A turn that is cut
 * short gets no mark and stays first, and only `start` sets anything moving again.
 */
export class TableQueue {
  #turns: Turn[] = [];
  #phase: QueueState['phase'] = 'paused';
  #reason: string | null = null;
  #playing: Generator<void, void> | undefined;

  /** `compile` must do its work off the control loop. */
  constructor(
    private readonly session: Session,
    private readonly compile: (program: ProgramText, robot: string) => Promise<Compiled>,
  ) {
    const { bridge } = session;
    let title = bridge.world.task?.title;
    bridge.on('tick', () => this.#tick());
    bridge.on('event', (event) => {
      if (event.kind === 'safety')
        this.pause(`${event.robot ?? 'Every robot'} was stopped (${event.reason}).`);
    });
    bridge.on('world', () => {
      this.pause('The world was changed.');
      if (!dequal(title, bridge.world.task?.title)) this.#turns = [];
      title = bridge.world.task?.title;
    });
  }

  get state(): QueueState {
    return { phase: this.#phase, reason: this.#reason, pupils: this.#turns.map(({ pupil }) => pupil) };
  }

  /** A pupil has one place, which she keeps when she sends another program. */
  add(turn: Turn): void {
    const place = this.#turns.findIndex(({ pupil }) => pupil === turn.pupil);
    if (place === 0 && this.#playing) throw new Refusal('Your turn has begun. Wait for its end.', 'conflict');
    this.#turns[place < 0 ? this.#turns.length : place] = turn;
  }

  /** If it is her turn, the robots stop and the next pupil's begins. */
  remove(pupil: string): void {
    if (this.#playing && this.#turns[0]?.pupil === pupil) this.#clearTable('waiting');
    this.#turns = this.#turns.filter((turn) => turn.pupil !== pupil);
  }

  start(): void {
    const { bridge, referee, homing } = this.session;
    if (this.#phase !== 'paused') return;
    if (!bridge.world.task) throw new Refusal('This world has no task. Add one in the editor.', 'conflict');
    if (referee.isUnderWay || homing.isUnderWay)
      throw new Refusal('A match or a journey home is under way. Wait for its end.', 'conflict');
    for (const robot of bridge.robots) robot.checkMayStart();
    this.#reason = null;
    this.#clearTable('waiting');
  }

  /** Stops the robots at once, and frees them. */
  pause(reason?: string): void {
    if (this.#phase === 'paused') return;
    this.#reason = reason ?? null;
    this.#clearTable('paused');
    if (reason) this.session.log.warn(`The queue has paused. ${reason}`);
  }

  #clearTable(phase: 'paused' | 'waiting'): void {
    this.#phase = phase;
    this.#playing = undefined;
    this.session.attempt?.interrupt('The turn was called off.');
    for (const robot of this.session.bridge.robots) {
      robot.release('the queue has cleared the table');
      robot.reservation.group = phase === 'paused' ? undefined : { name: GROUP };
    }
  }

  #tick(): void {
    const [turn] = this.#turns;
    if (this.#phase === 'paused' || !turn) return;
    try {
      if ((this.#playing ??= this.#play(turn)).next().done) this.#playing = undefined;
      // The turn's own reset may have stopped a robot for safety, just before others were sent home.
      if (this.state.phase === 'paused') this.#clearTable('paused');
    } catch (error) {
      this.pause(messageOf(error));
    }
  }

  *#play(turn: Turn): Generator<void, void> {
    const { session } = this;
    const { bridge, programs } = session;
    const { task } = bridge.world;
    if (!task) return;
    this.#phase = 'homing';
    const [hindrance] = yield* homeThenPlay(session, {
      rest: REST,
      prepare: () => {
        if (session.referee.phase !== 'idle') session.referee.abort();
        bridge.reset();
      },
      play: (hindrances) => hindrances,
    });
    if (hindrance) return this.pause(hindrance);

    const { physical } = bridge.robot(task.robot);
    const entries = [{ ...turn.program, robot: task.robot }, ...(task.opponents ?? [])];
    const compiled = yield* until(
      Promise.all(
        entries.map(async ({ robot, ...source }) => [robot, await this.compile(source, robot)] as const),
      ),
    );
    yield* until(Promise.resolve(bridge.prepareRestart()));
    if (bridge.robot(task.robot).physical !== physical) return this.pause(`${task.robot} has changed.`);

    // Nothing waits from here until the programs run, so no stop can come in between and go unnoticed.
    const client: Client = {
      label: `the turn of ${turn.pupil}`,
      group: GROUP,
      virtualOnly: !!turn.virtualOnly,
    };
    bridge.restart();
    if (!this.#playing) return;
    const [own, ...opponents] = compiled.map(([robot, code], at) =>
      programs.load(robot, code, at === 0 ? client : undefined),
    );
    if (!own) return;
    const attempt = (session.attempt = new Attempt(bridge, task, own, opponents));
    this.#phase = 'running';
    for (const program of [own, ...opponents]) if (attempt.isUnderWay) program.run(program.client);
    while (attempt.isUnderWay) yield;

    if (attempt.state.status === 'interrupted') return this.pause(attempt.state.reason?.text);
    this.#phase = 'waiting';
    this.#turns.shift();
    turn.onMarked(attempt.state, physical !== undefined);
  }
}

function* until<Result>(promise: Promise<Result>): Generator<void, Result> {
  const settled: PromiseSettledResult<Result>[] = [];
  void Promise.allSettled([promise]).then((outcomes) => settled.push(...outcomes));
  while (!settled[0]) yield;
  if (settled[0].status === 'rejected') throw settled[0].reason;
  return settled[0].value;
}
