import type { ModelName } from '../../arena/model-names.js';
import type { Controller, Lease } from '../../bridge/control.js';
import { reportSensors } from '../../bridge/sensor-report.js';
import { toAsciiJson } from '../../servers/robworld/replies.js';
import { loadModelProfiles } from '../../devices/model-profiles.js';
import { Session } from '../../session/session.js';
import { giveStartPrograms } from '../../program-files/start.js';
import { systemClock } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import { createLog } from '../../support/log.js';
import { HIGHEST_SEED } from '../../support/schema.js';
import { loadWorld } from '../../world/load.js';
import type { ContactLaw } from '../../world/world.js';
import {
  type Commands,
  numberFrom,
  type Remark,
  required,
  splitFirst,
  splitLast,
  UsageError,
} from './command.js';

const LONGEST_ADVANCE = 24 * 3600;
const CONSOLE: Controller = { label: 'console', kind: 'console' };

export interface ArenaSettings {
  readonly seed: number;
  readonly noise: boolean;
  readonly model: ModelName;
  readonly contacts?: ContactLaw | undefined;
  readonly 'model-profile'?: readonly string[];
}

/** Drives a session in lockstep, so that the console prints what the daemon would. */
export class ArenaCommands {
  #loaded: Session | undefined;
  readonly #leases = new Map<string, Lease>();

  readonly commands: Commands = {
    world: {
      usage: '<file>',
      describe: 'Load a world, as --world does',
      run: (file) => this.load(required(file)),
    },
    setSpeed: {
      usage: '<robot> <left> <right>',
      describe: 'Set wheel speeds in cm/s',
      run: (rest) => this.#setSpeed(rest),
    },
    advance: {
      usage: '<seconds>',
      describe: 'Move the arena’s clock on',
      run: (seconds) => this.#advance(numberFrom(seconds, 0, LONGEST_ADVANCE)),
    },
    reset: {
      usage: '[seed]',
      describe: 'Start afresh at time 0, with this seed or the last one',
      run: (seed) => this.#reset(seed),
    },
    getSensors: {
      usage: '<robot>',
      describe: 'Print a robot’s pose and readings',
      run: (name) => [toAsciiJson(reportSensors(this.#session.bridge.robot(required(name))))],
    },
    getCameraImage: {
      usage: '<robot>',
      describe: 'Print an e-puck’s 60 pixels',
      run: (name) => [toAsciiJson(this.#session.bridge.camera(required(name)))],
    },
    getState: {
      usage: '',
      describe: 'Print the state of the whole arena',
      run: () => [toAsciiJson(this.#session.bridge.state())],
    },
    activateRailway: {
      usage: '<index> <node>',
      describe: 'Throw a switch or toggle a mouth of a railway in the world',
      run: (rest) => this.#activate(rest),
    },
  };

  constructor(
    private readonly settings: ArenaSettings,
    private readonly remark: Remark,
  ) {}

  get hasWorld(): boolean {
    return this.#loaded !== undefined;
  }

  get #session(): Session {
    if (this.#loaded) return this.#loaded;
    throw new Refusal('There is no world. Load one with "world <file>", or start with --world FILE.');
  }

  async load(file: string): Promise<[]> {
    const { world, warnings } = loadWorld(file);
    for (const warning of warnings) this.remark(`warning: ${warning}`);
    const log = createLog({ level: 'warn', clock: systemClock, write: (_level, line) => this.remark(line) });
    const { seed, noise, model, contacts } = this.settings;
    const profiles = loadModelProfiles(this.settings['model-profile'] ?? [], world, model);
    const session = new Session(world, { seed, noise, model, contacts, profiles, log, lockstep: true });
    await giveStartPrograms(session, []);
    this.#loaded = session;
    this.#leases.clear();
    return [];
  }

  #setSpeed(rest: string): [] {
    const [nameAndLeft, right] = splitLast(rest);
    const [name, left] = splitLast(nameAndLeft);
    required(name);
    const speeds = { left: numberFrom(left), right: numberFrom(right) };
    const lease = this.#leases.get(name) ?? this.#session.bridge.take(name, CONSOLE);
    this.#leases.set(name, lease);
    lease.setSpeed(speeds);
    return [];
  }

  #advance(seconds: number): [] {
    this.#session.advance(seconds);
    return [];
  }

  #reset(written: string): [] {
    const seed = written === '' ? undefined : numberFrom(written, 0, HIGHEST_SEED);
    if (seed !== undefined && !Number.isInteger(seed)) throw new UsageError(`${seed} is not a whole number.`);
    this.#session.bridge.restart(seed);
    return [];
  }

  #activate(rest: string): [] {
    const [index, nodeName] = splitFirst(rest);
    this.#session.bridge.activate(numberFrom(index), required(nodeName));
    return [];
  }
}
