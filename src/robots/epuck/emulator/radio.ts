import { decodeWheels, encodeWheels, encodeWords } from '../../../asercom/readings.js';
import { COMMAND, EMPTY_PACKET, RING_LEDS, SENSORS, WANT_SENSORS } from '../../../asercom/wifi.js';
import type { EpuckBoard, EpuckFirmware, Send } from './board.js';

// The two firmwares that can be flashed onto an e-puck2's radio. Periods are in emulator steps.

const WIFI_PERIOD = 4;
const BLE_PERIOD = 7;

/** Silent until the first command. From then on it streams, and applies that command again and again. */
export class WifiFirmware implements EpuckFirmware {
  #arriving: number[] = [];
  #request: number | undefined;
  #steps = 0;

  constructor(
    readonly board: EpuckBoard,
    readonly send: Send,
  ) {}

  receive(bytes: Uint8Array): void {
    for (const byte of bytes) {
      if (this.#arriving.length === 0 && byte !== COMMAND.kind) continue;
      if (this.#arriving.push(byte) < COMMAND.length) continue;
      const command = Buffer.from(this.#arriving.splice(0));
      this.#request = command[COMMAND.request];
      this.board.speeds = decodeWheels(command, COMMAND.speeds);
      this.board.ring = (command.readUInt8(COMMAND.leds) & RING_LEDS) !== 0;
    }
  }

  step(): void {
    if (this.#request === undefined || ++this.#steps % WIFI_PERIOD !== 0) return;
    if ((this.#request & WANT_SENSORS) === 0) return this.send(Uint8Array.of(EMPTY_PACKET));
    const packet = new Uint8Array(SENSORS.length);
    packet[0] = SENSORS.kind;
    packet.set(encodeWords(this.board.proximity), SENSORS.proximity);
    packet.set(encodeWheels(this.board.counters), SENSORS.counters);
    packet.set(encodeWords([this.board.battery]), SENSORS.battery);
    this.send(packet);
  }

  hangUp(): void {
    this.#arriving = [];
    this.#request = undefined;
  }
}

/** Notifies its proximity readings unasked, and takes the first four bytes of any write as speeds. */
export class BleFirmware implements EpuckFirmware {
  #steps = 0;

  constructor(
    readonly board: EpuckBoard,
    readonly send: Send,
  ) {}

  receive(bytes: Uint8Array): void {
    if (bytes.length >= 4) this.board.speeds = decodeWheels(Buffer.from(bytes), 0);
  }

  step(): void {
    if (++this.#steps % BLE_PERIOD === 0) this.send(Uint8Array.from(encodeWords(this.board.proximity)));
  }
}
