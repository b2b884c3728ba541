import { ReadlineParser } from '@serialport/parser-readline';
import { COUNTER_DRIFT } from '../asercom/batch.js';
import {
  encodeCommand,
  type Firmware,
  parseCounters,
  parseVersion,
  REPLY_END,
  RESYNCHRONISE,
} from '../asercom/text.js';
import { difference } from '../asercom/readings.js';
import { fasterWheel, type Wheels } from '../../../geometry/wheels.js';
import type { Link } from '../../links/link.js';
import type { Clock } from '../../../support/clock.js';
import { listen } from '../../listening.js';
import type { Count } from './odometer.js';

/** Seconds to wait for one reply. Bluetooth can be this slow. */
const REPLY_TIMEOUT = 0.7;
/** Seconds for which older replies are thrown away. Any that come later are no answer to Q. */
const DRAIN = 0.1;
/** A stray camera request gives 3203 bytes. More than this without a line ending is no e-puck. */
const LONGEST_LINE = 8192;

export interface Identity {
  readonly firmware: Firmware;
  readonly hasBattery: boolean;
  readonly count: Count;
}

/** An exchange in asercom's text mode. Each method gives undefined if the robot does not answer in time. */
export class Dialogue {
  constructor(
    readonly link: Link,
    readonly clock: Clock,
  ) {}

  async identify(): Promise<Identity | undefined> {
    const count = await this.resynchronise();
    const firmware = count && (await this.#ask(encodeCommand('V'), parseVersion));
    if (!firmware) return undefined;
    const battery = firmware.byGctronic
      ? await this.#ask(encodeCommand('b'), (line) => (/^[bz]/.test(line) ? line : undefined))
      : '';
    return battery === undefined ? undefined : { firmware, hasBattery: battery.startsWith('b,'), count };
  }

  /** Stops the wheels, brings both ends into step, and reads the counters. */
  async resynchronise(): Promise<Count | undefined> {
    if (!(await this.stop())) return undefined;
    await listen(this.link, this.clock, DRAIN, () => undefined);
    // A line of text has no check either, so the counters must read the same twice.
    const time = this.clock.now();
    const readings: Wheels[] = [];
    const counters = await this.#ask(encodeCommand('Q\rQ'), (line) => {
      const counters = parseCounters(line);
      if (counters) readings.push(counters);
      return readings[1];
    });
    const [first] = readings;
    if (!first || !counters) return undefined;
    const drift = fasterWheel(difference(counters, first));
    return drift <= COUNTER_DRIFT ? { counters, time } : undefined;
  }

  /** The rest of a binary reply may come before the answer, on the same line. */
  stop(seconds = REPLY_TIMEOUT): Promise<true | undefined> {
    return this.#ask(RESYNCHRONISE, (line) => line.endsWith('d') || undefined, seconds);
  }

  #ask<Reply>(
    request: Uint8Array,
    parse: (line: string) => Reply | undefined,
    seconds = REPLY_TIMEOUT,
  ): Promise<Reply | undefined> {
    const lines = new ReadlineParser({ delimiter: REPLY_END, encoding: 'latin1', readableObjectMode: true });
    const reply = listen(this.link, this.clock, seconds, (bytes) => {
      if (lines.buffer.length > LONGEST_LINE) lines.buffer = Buffer.alloc(0);
      lines.write(bytes);
      for (let line: unknown = lines.read(); typeof line === 'string'; line = lines.read()) {
        const parsed = parse(line);
        if (parsed !== undefined) return parsed;
      }
      return undefined;
    });
    this.link.write(request);
    return reply;
  }
}
