import { END_OF_BATCH, OPCODES, WHOLE_RING } from '../asercom/batch.js';
import { decodeWheels, encodeWheels, encodeWords } from '../asercom/readings.js';
import { GREETING, REPLY_END, UNKNOWN_COMMAND } from '../asercom/text.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import type { EpuckBoard, EpuckFirmware, Send } from './board.js';

const LINE_ENDINGS = [0x0a, 0x0d];
const LONGEST_LINE = 4096;
const SELECTOR = 3;
/** The number of the whole ring in a text command. In a batch, 8 is the body LED. */
const WHOLE_RING_IN_TEXT = 8;
const TOGGLE = 2;
const AMBIENT = new Array<number>(8).fill(4000);
const IMAGE = [1, 40, 40, ...new Array<number>(40 * 40 * 2).fill(0)];
const VERSIONS = {
  1: ['v,Version 1.2.2 August 2008 GCtronic', 'HW version: FFF3'],
  2: ['v,Version 2.0 January 2018 GCtronic', 'HW version: FFF7'],
};
const ARGUMENT_BYTES = new Map<number, number>([
  [OPCODES.setSpeeds, 4],
  [OPCODES.setCounters, 4],
  [OPCODES.setLed, 2],
]);

type Parser<Result = void> = Generator<void, Result, number>;

/** The factory firmware's command loop. Like the real one it has no timeout, and never sees a link drop. */
export class AsercomFirmware implements EpuckFirmware {
  readonly #parser = this.#commandLoop();

  constructor(
    readonly board: EpuckBoard,
    readonly send: Send,
    readonly reboot: () => void,
  ) {
    if (board.model === 1) this.#print(`Selector pos ${SELECTOR}`);
    this.#print(`\f\x07${GREETING} on e-Puck`, 'the EPFL education robot type "H" for help');
    this.#parser.next();
  }

  receive(bytes: Uint8Array): void {
    for (const byte of bytes) this.#parser.next(byte);
  }

  /** Each `yield` waits for a byte. */
  *#commandLoop(): Parser {
    while (true) {
      const first = yield;
      if (first >= 0x80) yield* this.#readBatch(first);
      else if (first !== 0) this.#runLine(yield* this.#readLine(first));
    }
  }

  *#readBatch(opcode: number): Parser {
    const reply: number[] = [];
    for (; opcode !== END_OF_BATCH; opcode = yield) {
      const values: number[] = [];
      while (values.length < (ARGUMENT_BYTES.get(opcode) ?? 0)) values.push(yield);
      if (values.length > 0) this.#set(opcode, Buffer.from(values));
      else if (reply.length < IMAGE.length) reply.push(...this.#get(opcode));
    }
    if (reply.length > 0) this.send(Uint8Array.from(reply));
  }

  /** Whatever follows a spare line ending is text, a batch too. */
  *#readLine(byte: number): Parser<string> {
    while (LINE_ENDINGS.includes(byte)) byte = yield;
    let line = '';
    for (; !LINE_ENDINGS.includes(byte); byte = yield) {
      if (line.length < LONGEST_LINE) line += String.fromCharCode(byte);
    }
    return line;
  }

  #set(opcode: number, values: Buffer): void {
    if (opcode === OPCODES.setSpeeds) this.board.speeds = decodeWheels(values, 0);
    else if (opcode === OPCODES.setCounters) this.board.counters = decodeWheels(values, 0);
    else if (values[0] === WHOLE_RING) this.#setRing(values[1]);
  }

  #get(opcode: number): number[] {
    const { board } = this;
    switch (opcode) {
      case OPCODES.speeds:
        return encodeWheels(board.speeds);
      case OPCODES.counters:
        return encodeWheels(board.counters);
      case OPCODES.proximity:
        return encodeWords(board.proximity);
      case OPCODES.ambient:
        return encodeWords(AMBIENT);
      case OPCODES.ground:
        return encodeWords([...board.ground, ...(board.model === 1 ? [0, 0] : [0])]);
      case OPCODES.battery:
        return encodeWords([board.battery]);
      case OPCODES.camera:
        return IMAGE;
      default:
        return [];
    }
  }

  #runLine(line: string): void {
    const { board } = this;
    const letter = line.charAt(0);
    const [first, second] = (/^.,(-?\d+)(?:,(-?\d+))?/.exec(line) ?? [])
      .slice(1)
      .map((digits: string | undefined) => (digits === undefined ? undefined : Number(digits) | 0));
    // An argument that cannot be read keeps its last value.
    const orElse = ({ left, right }: Wheels): Wheels => ({ left: first ?? left, right: second ?? right });
    switch (letter === 'b' ? letter : letter.toUpperCase()) {
      case 'V':
        return this.#print(...VERSIONS[board.model]);
      case 'D':
        board.speeds = orElse(board.speeds);
        return this.#print('d');
      case 'E':
        return this.#print(`e,${board.speeds.left},${board.speeds.right}`);
      case 'S':
        // E goes on reporting the old speeds.
        board.setMotors(AT_REST);
        board.ring = false;
        return this.#print('s');
      case 'P':
        board.counters = orElse(board.counters);
        return this.#print('p');
      case 'Q':
        return this.#print(`q,${board.counters.left},${board.counters.right}`);
      case 'N':
        return this.#print(`n,${board.proximity.join()}`);
      case 'O':
        return this.#print(`o,${AMBIENT.join()}`);
      case 'M':
        return this.#print(`m,${board.ground.join()},0,0`);
      case 'L':
        if (first === WHOLE_RING_IN_TEXT) this.#setRing(second);
        return this.#print('l');
      case 'B':
      case 'F':
        return this.#print(letter.toLowerCase());
      case 'b':
        return this.#print(`b,${board.battery} (75%)`);
      case 'C':
        return this.#print(`c,${SELECTOR}`);
      case 'R':
        if (board.model === 2) return;
        this.#print('r');
        return this.reboot();
      default:
        return this.#print(UNKNOWN_COMMAND);
    }
  }

  #setRing(action: number | undefined): void {
    this.board.ring = action === TOGGLE ? !this.board.ring : action === 1;
  }

  #print(...lines: string[]): void {
    this.send(Buffer.from(lines.join(REPLY_END) + REPLY_END, 'latin1'));
  }
}
