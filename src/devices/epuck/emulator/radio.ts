import { decodeWheels, encodeWheels, encodeWords } from '../asercom/readings.js';
import { COMMAND, EMPTY_PACKET, RING_LEDS, SENSORS, WANT_SENSORS } from '../asercom/wifi.js';
import type { EpuckBoard, EpuckFirmware, Send } from './board.js';

// The two firmwares that can be flashed onto an e-puck2's radio. Periods are in emulator steps.

const WIFI_PERIOD = 4;
const BLE_PERIOD = 7;
/** The WiFi firmware never closes a client's socket, and has this many. */
const SOCKETS = 10;

/** Silent until the first command. From then on it streams, and applies that command again and again. */
export class WifiFirmware implements EpuckFirmware {
  #arriving: number[] = [];
  #request: number | undefined;
  #steps = 0;
  #socketsUsed = 0;
  /** Read when the last client had its last report, or at the start. The next client gets it first. */
  #buffered: Uint8Array;
  #isFirstReport = true;

  constructor(
    readonly board: EpuckBoard,
    readonly send: Send,
  ) {
    this.#buffered = this.#readSensors();
  }

  accept(): void {
    this.#socketsUsed++;
    this.#isFirstReport = true;
  }

  receive(bytes: Uint8Array): void {
    if (this.#socketsUsed > SOCKETS) return;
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
    if (!this.#isFirstReport) this.#buffered = this.#readSensors();
    this.#isFirstReport = false;
    this.send(this.#buffered);
  }

  #readSensors(): Uint8Array {
    const packet = new Uint8Array(SENSORS.length);
    packet[0] = SENSORS.kind;
    packet.set(encodeWords(this.board.proximity), SENSORS.proximity);
    packet.set(encodeWheels(this.board.counters), SENSORS.counters);
    packet.set(encodeWords([this.board.battery]), SENSORS.battery);
    return packet;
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
