import { join } from 'node:path';
import type { BridgeSettings } from '../bridge/settings.js';
import { Failure } from '../support/errors.js';
import type { Log } from '../support/log.js';
import type { World } from '../world/world.js';
import { record } from '../recording/record.js';
import { Session } from '../session/session.js';
import type { Entry } from './entries.js';
import { TrialPlayer, type TrialResult } from './trial.js';

/** Seconds, for a world without a match. */
export const USUAL_DURATION = 60;

/** All that decides a trial beside its seed. It is plain data, for a thread. */
export interface TrialPlan {
  readonly world: World;
  readonly entries: readonly Entry[];
  /** In place of the match's own time. */
  readonly duration: number | undefined;
  readonly settings: Pick<BridgeSettings, 'noise' | 'model' | 'contacts' | 'profiles'>;
  /** Gets a recording for each seed. */
  readonly folder?: string | undefined;
}

export const TRIAL_WORKER = new URL('trial-worker.js', import.meta.url);

export function withDuration(world: World, duration: number | undefined): World {
  return world.match && duration !== undefined
    ? { ...world, match: { ...world.match, seconds: duration } }
    : world;
}

/** Trials among virtual robots. Each has a session of its own, so none depends on which came before. */
export class Simulation {
  readonly #player: TrialPlayer;

  constructor(
    private readonly plan: TrialPlan,
    private readonly log: Log,
  ) {
    this.#player = new TrialPlayer(plan.entries, plan.duration ?? USUAL_DURATION);
  }

  /** Refuses a program that does not compile. */
  async check(): Promise<void> {
    await this.#player.compile(this.#open(0));
  }

  async play(seed: number): Promise<TrialResult> {
    const { folder } = this.plan;
    const session = this.#open(seed);
    const path = folder && join(folder, `seed-${seed}.mcap`);
    const recording = path ? await record(session, path, { unattended: true }) : undefined;
    // So that each exported row says which trial it is from.
    if (recording?.status.state === 'recording') session.bridge.mark(`seed ${seed}`);
    const result = await this.#player.play(session).finally(() => session.close());
    const fault = recording?.status.fault;
    if (fault) throw new Failure(`${path} could not be written: ${fault}. Record into another folder.`);
    return result;
  }

  #open(seed: number): Session {
    const { world, duration, settings } = this.plan;
    return new Session(withDuration(world, duration), { ...settings, seed, lockstep: true, log: this.log });
  }
}
