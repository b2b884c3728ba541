import type { Wheels } from '../../../geometry/wheels.js';
import { decodeProximity, decodeWheels, encodeWheels, type Report } from './readings.js';

// The packets of the e-puck2's WiFi firmware. Offsets count from a packet's first byte, its kind.

export const COMMAND = { kind: 0x80, length: 21, request: 1, speeds: 3, leds: 7 } as const;
export const SENSORS = { kind: 2, length: 105, proximity: 38, counters: 80, battery: 84 } as const;
export const WANT_SENSORS = 0b10;
export const RING_LEDS = 0b1111;
export const EMPTY_PACKET = 3;

/** An image comes only if an earlier client asked for images. */
const PACKET_LENGTHS = new Map<number, number>([
  [1, 1 + 160 * 120 * 2],
  [SENSORS.kind, SENSORS.length],
  [EMPTY_PACKET, 1],
]);
/** So many empty packets in a row are no part of a report. */
const SILENCE = Buffer.alloc(4, EMPTY_PACKET);
const FULL_RED = [100, 0, 0];

export function encodeWifiCommand(speeds: Wheels, ring: boolean): Uint8Array {
  const packet = new Uint8Array(COMMAND.length);
  packet.set([COMMAND.kind, WANT_SENSORS]);
  packet.set(encodeWheels(speeds), COMMAND.speeds);
  // Every second LED of the ring is a colour LED.
  if (ring) packet.set([RING_LEDS, ...FULL_RED, ...FULL_RED, ...FULL_RED, ...FULL_RED], COMMAND.leds);
  return packet;
}

/** Stops the wheels and asks for nothing, to which the robot answers with empty packets. */
export const WIFI_PAUSE = Uint8Array.from({ length: COMMAND.length }, (_, at) =>
  at === 0 ? COMMAND.kind : 0,
);

/** Cuts the robot's stream into reports. */
export class WifiDecoder {
  #pending = Buffer.alloc(0);
  #isInStep = true;

  /** No mark shows where a packet starts. While this is false, send `WIFI_PAUSE` until it is true again. */
  get isInStep(): boolean {
    return this.#isInStep;
  }

  fallOutOfStep(): void {
    this.#isInStep = false;
    this.#pending = Buffer.alloc(0);
  }

  /** Gives nothing of a piece that shows the stream to be out of step. */
  push(bytes: Buffer): Report[] {
    this.#pending = Buffer.concat([this.#pending, bytes]);
    if (!this.#isInStep) {
      this.#pending = this.#pending.subarray(-SILENCE.length);
      this.#isInStep = this.#pending.equals(SILENCE);
      return [];
    }
    const reports = this.#cut();
    if (!reports) this.fallOutOfStep();
    return reports ?? [];
  }

  #cut(): Report[] | undefined {
    const reports: Report[] = [];
    for (let kind = this.#pending[0]; kind !== undefined; kind = this.#pending[0]) {
      const length = PACKET_LENGTHS.get(kind);
      if (length === undefined) return undefined;
      if (this.#pending.length < length) break;
      if (kind === SENSORS.kind) {
        const report = decodeSensors(this.#pending);
        if (!report) return undefined;
        reports.push(report);
      }
      this.#pending = this.#pending.subarray(length);
    }
    return reports;
  }
}

function decodeSensors(packet: Buffer): Report | undefined {
  const proximity = decodeProximity(packet, SENSORS.proximity);
  if (!proximity || packet[SENSORS.length - 1] !== 0) return undefined;
  return {
    counters: decodeWheels(packet, SENSORS.counters),
    proximity,
    battery: packet.readUInt16LE(SENSORS.battery),
  };
}
