import { z } from 'zod';
import type { Body } from '../arena/body.js';
import { Robot as RobotBody } from '../arena/robot.js';
import { BUTTONS } from '../aseba/thymio/firmware.js';
import type { Controller, Lease } from '../bridge/control.js';
import type { BridgeRobot } from '../bridge/robot.js';
import { reportSensors } from '../bridge/sensor-report.js';
import type { CameraImage, ReceivedMessage, SensorReport } from '../bridge/state.js';
import { type Pose, toRadians } from '../geometry/pose.js';
import type { AsebaTarget } from '../programs/aseba/target.js';
import type { Session as Core } from '../session/session.js';
import { Refusal } from '../support/errors.js';
import { readText } from '../support/files.js';
import { parseRequest } from '../support/schema.js';
import { quote } from '../support/text.js';
import type { Contact, Placement, Robot } from './types.js';

const SCRIPT: Controller = { label: 'script', yields: false, timesOut: true };
const PLACEMENT = z.strictObject({ pos: z.tuple([z.number(), z.number()]), angle: z.number().optional() });

export interface RobotHost {
  readonly core: Core;
  checkOpen(): void;
  messagesOf(robotName: string): readonly ReceivedMessage[];
}

export function poseFor(placement: Placement, now: Pose): Pose {
  const { pos, angle } = parseRequest(PLACEMENT, placement, 'The placement');
  return { x: pos[0], y: pos[1], angle: angle === undefined ? now.angle : toRadians(angle) };
}

export class LibraryRobot implements Robot {
  readonly name: string;
  readonly type: string;
  readonly #robot: BridgeRobot;
  readonly #host: RobotHost;
  #lease: Lease | undefined;
  #runsProgram = false;

  constructor(robot: BridgeRobot, host: RobotHost) {
    this.name = robot.name;
    this.type = robot.model.type;
    this.#robot = robot;
    this.#host = host;
  }

  setSpeed(left: number, right: number): void {
    if (!Number.isFinite(left) || !Number.isFinite(right))
      throw new Refusal(
        `The speeds are ${quote(left)} and ${quote(right)}, but they must be numbers in cm/s.`,
      );
    this.#held().setSpeed({ left, right });
  }

  setLeds(intensities: readonly number[]): void {
    this.#held().setLeds(parseRequest(z.array(z.number()), intensities, 'The argument of setLeds'));
  }

  sensors(): SensorReport {
    return reportSensors(this.#robot);
  }

  camera(): CameraImage {
    return structuredClone(this.#robot.camera());
  }

  send(value: number): void {
    this.#host.checkOpen();
    if (!Number.isFinite(value))
      throw new Refusal(`The message is ${quote(value)}, but it must be a number.`);
    this.#host.core.bridge.messages.send(this.#robot.body, value);
  }

  messages(): readonly ReceivedMessage[] {
    return this.#host.messagesOf(this.name);
  }

  contacts(): Contact[] {
    const touched = this.#host.core.bridge.arena.touching(this.#robot.body);
    return touched.map((other) => (other === 'edge' ? { kind: 'edge' } : this.#describe(other)));
  }

  distance(): number {
    return this.#robot.body.distance;
  }

  place(placement: Placement): void {
    this.#host.checkOpen();
    this.#host.core.bridge.placeRobot(this.name, poseFor(placement, this.#robot.body), 0);
  }

  async loadProgram(program: string | { readonly source: string }): Promise<void> {
    const { compileFile, LONGEST_PROGRAM_FILE } = await import('../aseba/compiler/program-file.js');
    const target = this.#target();
    const file = typeof program === 'string' ? program : undefined;
    const text =
      file === undefined
        ? parseRequest(z.object({ source: z.string() }), program, 'The program').source
        : readText(file, LONGEST_PROGRAM_FILE);
    const compiled = compileFile(text, target.description, {
      file,
      robot: { name: this.name, nodeId: target.nodeId },
    });
    this.#lease?.release();
    target.load(compiled);
    target.run();
    this.#runsProgram = true;
  }

  stopProgram(): void {
    this.#target().stop();
    this.#runsProgram = false;
  }

  variable(name: string): number[] {
    return this.#target().read(name);
  }

  press(button: (typeof BUTTONS)[number]): void {
    this.#target().press(parseRequest(z.enum(BUTTONS), button, 'The button'));
  }

  /** Puts the command timeout off while the script waits in a step. */
  keepAlive(): void {
    this.#lease?.renew();
  }

  /** A reset ends a real robot's program. The script that asked for it expects what a virtual robot does. */
  restartProgram(): void {
    if (this.#runsProgram && this.#robot.physical) this.#target().run();
  }

  /** The world's program for a real robot waits for a go, which in a script is its first step. */
  startWaitingProgram(): void {
    const { programs, bridge } = this.#host.core;
    if (!this.#robot.physical || bridge.stalls.requestsAreStale) return;
    const target = programs.all.find(({ robot }) => robot === this.#robot);
    if (target?.state !== 'paused') return;
    target.run();
    this.#runsProgram = true;
  }

  #held(): Lease {
    this.#host.checkOpen();
    if (this.#lease?.held) return this.#lease;
    this.#lease = this.#robot.take(SCRIPT);
    this.#runsProgram = false;
    return this.#lease;
  }

  #target(): AsebaTarget {
    this.#host.checkOpen();
    return this.#host.core.programs.of(this.name);
  }

  #describe(body: Body): Contact {
    if (body instanceof RobotBody) return { kind: 'robot', name: body.name };
    const { arena, world } = this.#host.core.bridge;
    const described = world.bodies.find(({ index }) => arena.passiveBodies.get(index) === body);
    if (!described) return { kind: 'train' };
    const { index, name } = described;
    return { kind: 'body', index, ...(name !== undefined && { name }) };
  }
}
