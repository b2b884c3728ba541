import type { Arena } from '../arena/arena.js';
import type { RobotModel } from '../robots/model.js';
import type { Robot } from '../arena/robot.js';
import type { Sensors } from '../arena/sensors/sensors.js';
import type { Device } from '../robots/devices/device.js';
import { AT_REST, isAtRest, type Wheels } from '../geometry/wheels.js';
import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { Controller, Lease } from './control.js';
import type { Journal } from './journal.js';
import { Lights } from './lights.js';
import { PhysicalRobot } from './physical/physical.js';
import { combineReadings } from './readings.js';
import type { ContactReason, HaltReason } from './reasons.js';
import type { BridgeOptions } from './settings.js';
import { Speedometer } from './speedometer.js';
import type { CameraImage, Readings, RobotReadings, RobotState } from './state.js';

/** What a robot needs of the bridge. */
export interface RobotHost {
  readonly options: BridgeOptions;
  readonly arena: Arena;
  readonly sensors: Sensors;
  readonly stopped: boolean;
  readonly journal: Journal;
}

/** A robot as controllers know it, virtual or physical: who holds it, what it was told, and why it stands. */
export class BridgeRobot {
  readonly name: string;
  readonly model: RobotModel;
  readonly lights: Lights;
  readonly speedometer = new Speedometer();
  physical: PhysicalRobot | undefined;
  controller: Controller | undefined;
  /** The last command in cm/s, neither clamped nor measured. A halt clears it. */
  command: Wheels = AT_REST;
  /** Only a new command clears this, and until then not even a push moves the robot. */
  haltReason: HaltReason | undefined;
  topColor: RobotState['topColor'];

  readonly #host: RobotHost;
  #body: Robot;
  #lease: Lease | undefined;
  #heardAt = 0;
  /** Whether the halt met a controller. If not, there is nobody to whom it explains anything. */
  #wasInterrupted = false;

  constructor(body: Robot, host: RobotHost) {
    this.name = body.name;
    this.model = body.model;
    this.#body = body;
    this.#host = host;
    this.lights = new Lights(body.model.ledCount, (intensities) => {
      this.#body.setLeds(intensities);
      this.physical?.device.driver?.setLeds(intensities);
    });
  }

  get body(): Robot {
    return this.#body;
  }

  get isFree(): boolean {
    return this.controller?.yields ?? true;
  }

  /** Why the wheels do not do as commanded. */
  get limit(): HaltReason | ContactReason | 'waiting for a new command' | undefined {
    if (this.#host.stopped) return 'emergency stop';
    if (!this.#wasInterrupted) return this.physical?.contact;
    return this.haltReason === 'emergency stop' ? 'waiting for a new command' : this.haltReason;
  }

  /** Refuses while a controller that does not yield holds the robot. */
  checkFree(): void {
    if (!this.controller || this.controller.yields) return;
    const first = this.controller.isProgram ? 'Stop the program' : 'Wait until it lets go';
    const cure = `${first}, or free the robot with "robobridge release".`;
    throw new Refusal(`${quote(this.name)} is busy: ${this.controller.label} holds it. ${cure}`, 'busy');
  }

  take(controller: Controller): Lease {
    if (controller.virtualOnly && this.physical) {
      throw new Refusal(
        `${quote(this.name)} is a physical robot, which ${controller.label} may not move.`,
        'forbidden',
      );
    }
    this.checkFree();
    const inherited = this.controller?.handsOverSpeed && !this.physical ? this.command : AT_REST;
    this.release(`${controller.label} took it over`);

    const isHeld = (): boolean => this.#lease === lease;
    const renew = (): boolean => {
      if (isHeld()) this.#heardAt = this.#host.options.clock.now();
      return isHeld();
    };
    const lease: Lease = {
      get held() {
        return isHeld();
      },
      setSpeed: (speeds) => renew() && this.#obey(speeds),
      setLeds: (intensities) => renew() && this.lights.set(intensities),
      renew,
      release: () => isHeld() && this.#letGo(),
    };
    this.controller = controller;
    this.#lease = lease;
    renew();
    if (!isAtRest(inherited)) this.#obey(inherited);
    return lease;
  }

  /** Stops the robot and takes it from its controller, who is told why. */
  release(reason: string): void {
    const { controller } = this;
    if (!controller) return;
    this.#letGo();
    controller.onLost?.(reason);
  }

  /** A stop for safety. */
  halt(reason: HaltReason, detail?: string): void {
    const wasDriven = this.#isDriven;
    const isNews = this.controller !== undefined && reason !== this.haltReason;
    this.haltReason = reason;
    this.#wasInterrupted ||= this.controller !== undefined;
    this.#stop();
    // A reset is how one gives a program on a virtual robot another try.
    if (this.controller?.isProgram && (this.physical || reason !== 'arena reset'))
      this.release(detail ?? reason);
    // A virtual robot endangers nothing.
    if (!this.physical) return;
    if (wasDriven) this.#host.journal.noteHalt(this.name, reason, detail);
    else if (isNews) this.#host.journal.noteHindrance(this.name, reason);
  }

  /** Blinks its LEDs, or refuses if nobody would see that on the real robot. */
  identify(): void {
    const name = quote(this.name);
    if (this.physical && !this.physical.device.driver)
      throw new Refusal(`${name} is not online, so it cannot blink. See "robobridge status".`, 'conflict');
    if (this.physical && this.controller?.isProgram)
      throw new Refusal(
        `An Aseba program has the LEDs of ${name}. Stop it, or release the robot.`,
        'conflict',
      );
    this.lights.blink(this.#host.options.clock.now());
  }

  /** Makes it physical, for good. */
  bind(device: Device): PhysicalRobot {
    this.#stop();
    this.physical = new PhysicalRobot(device, this.#host.arena, this.#body, this.#host.options);
    if (this.controller?.virtualOnly) this.release('it is a physical robot now');
    device.on('online', () => this.lights.refresh());
    device.on('offline', () => this.halt('link lost'));
    device.on('halted', (detail) => this.halt('robot halted', detail));
    this.lights.refresh();
    return this.physical;
  }

  /** Goes on as this body of the host's new arena. A twin keeps its pose. */
  inhabit(body: Robot): void {
    this.#body = body;
    this.physical?.twin.inhabit(this.#host.arena, body);
    this.lights.refresh();
  }

  /** Enforces the command timeout, and keeps a real robot's wheels in step with the arena. */
  tick(now: number): void {
    this.lights.tick(now);
    const { physical, controller } = this;
    if (!physical) return;
    const { commandTimeout } = this.#host.options;
    const isSilent = controller?.timesOut && commandTimeout > 0 && now - this.#heardAt > commandTimeout;
    if (controller && !isSilent && !this.haltReason && !this.#host.stopped)
      this.#steer(physical, this.command, false);
    else if (isSilent && this.#isDriven) this.halt('command timeout');
    else physical.twin.foresee(now);
  }

  readings(): RobotReadings {
    const { sensors } = this.#host;
    const body = this.#body;
    return {
      world: {
        proximity: sensors.proximity(body),
        ground: sensors.ground(body),
        bumpers: sensors.bumpers(body),
      },
      real: this.physical?.realReadings ?? null,
    };
  }

  /** What its controller is told, which for a physical robot follows the sensor mode. */
  sense(): Readings & { readonly bumpers: readonly number[]; readonly stale: boolean } {
    const { world, real } = this.readings();
    const mode = this.physical?.sensorMode ?? 'world';
    return { ...world, ...combineReadings(mode, world, real ?? undefined), stale: mode !== 'world' && !real };
  }

  camera(): CameraImage {
    return this.#host.sensors.camera(this.#body);
  }

  get #isDriven(): boolean {
    return !isAtRest(this.command) || !isAtRest(this.physical?.twin.sent.current ?? AT_REST);
  }

  #obey(speeds: Wheels): void {
    if (this.#host.stopped || (this.physical && !this.#steer(this.physical, speeds, true))) return;
    this.haltReason = undefined;
    this.#wasInterrupted = false;
    this.#keep(speeds);
  }

  /** False if the robot had to halt instead. */
  #steer(physical: PhysicalRobot, command: Wheels, isNew: boolean): boolean {
    const hazard =
      physical.hazard ??
      (this.controller?.isProgram ? physical.limitProgram(command) : physical.drive(command, isNew));
    if (hazard) this.halt(hazard);
    return !hazard;
  }

  #keep(command: Wheels): void {
    this.command = command;
    if (!this.physical) [this.#body.leftSpeed, this.#body.rightSpeed] = [command.left, command.right];
    this.#host.journal.noteCommand(this.name, command);
  }

  #letGo(): void {
    this.controller = this.#lease = undefined;
    this.#stop();
  }

  #stop(): void {
    this.physical?.stop();
    if (!isAtRest(this.command)) this.#keep(AT_REST);
  }
}
