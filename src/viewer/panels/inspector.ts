import type { CameraImage, DeviceState } from '../../bridge/state.js';
import { toDegrees } from '../../geometry/pose.js';
import { round } from '../../support/numbers.js';
import { command } from '../commands.js';
import { byId, contextOf, create, onClick, setText } from '../dom.js';
import type { Piece, RobotPiece } from '../pieces.js';
import type { Scene } from '../scene.js';
import { SensorBars, SpeedRow } from './gauges.js';
import { joined } from './words.js';

const HIGHEST_GROUND = 1023;
const HIGHEST_BUMPER = 3000;

/** All about the selected robot or body. */
export class Inspector {
  readonly #commanded = new SpeedRow('Commanded', 'accent');
  readonly #sent = new SpeedRow('Sent', 'warn');
  readonly #measured = new SpeedRow('Measured', 'good');
  readonly #proximity = new SensorBars('Proximity');
  readonly #ground = new SensorBars('Ground');
  readonly #bumpers = new SensorBars('Bumpers');
  readonly #form = byId('pose');
  readonly #fields = ['x', 'y', 'angle'].map((name) => byId(`pose-${name}`, HTMLInputElement));
  #shown: Piece | undefined;
  /** The pose in the form is the user's own, and not to be overwritten. */
  #edited = false;

  constructor(readonly scene: Scene) {
    const heading = create('div', '', ...['', 'Left', 'Right'].map((text) => create('small', '', text)));
    byId('speeds').append(heading, this.#commanded.element, this.#sent.element, this.#measured.element);
    byId('sensors').append(this.#proximity.element, this.#ground.element, this.#bumpers.element);
    for (const action of ['identify', 'release']) {
      onClick(action, () => this.#shown && command('POST', `${this.#shown.path}/${action}`));
    }
    onClick('deselect', () => (scene.selected = undefined));
    this.#form.addEventListener('input', () => (this.#edited = true));
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      const [x, y, angle] = this.#fields.map((field) => field.valueAsNumber);
      if (this.#shown) void command('PUT', `${this.#shown.path}/pose`, { pos: [x, y], angle });
      this.#edited = false;
    });
  }

  update(): void {
    const { selected, selectedRobot } = this.scene;
    if (selected !== this.#shown) this.#edited = false;
    this.#shown = selected;
    byId('inspector').hidden = !selected;
    if (!selected) return;
    setText(byId('selected-name'), selected.name);
    for (const id of ['identify', 'release', 'robot-details']) byId(id).hidden = !selectedRobot;
    if (selectedRobot) this.#showRobot(selectedRobot);

    const { x, y, angle } = selected.pose;
    const values = [round(x, 1), round(y, 1), round(toDegrees(angle), 0) % 360];
    this.#fields.forEach((field, index) => {
      field.readOnly = !this.scene.isLive;
      if (!this.#edited && (field !== document.activeElement || field.readOnly))
        field.value = String(values[index]);
    });
  }

  #showRobot({ state, model }: RobotPiece): void {
    const { device } = state;
    setText(byId('device-facts'), device ? describeDevice(device) : `A virtual ${model.title}`);
    setText(byId('warnings'), device ? warningsAbout(device) : '');
    setText(byId('limit'), state.limit ?? '');
    byId('release', HTMLButtonElement).disabled = state.controller === null;
    this.#commanded.show(state.command, model.topSpeed);
    this.#sent.show(device?.sent, model.topSpeed);
    this.#measured.show(state.speed, model.topSpeed);

    const readings = this.scene.frame.details.selected;
    if (readings?.name !== state.name) return;
    const { world, camera } = readings;
    const real = device ? (readings.real ?? { proximity: [], ground: [] }) : undefined;
    byId('real-key').hidden = !device;
    setText(byId('real-key'), readings.real ? 'real' : 'real: none fresh');
    this.#proximity.show(model.proximity?.highest ?? 1, world.proximity, real?.proximity);
    this.#ground.show(HIGHEST_GROUND, world.ground, real?.ground);
    this.#bumpers.show(HIGHEST_BUMPER, world.bumpers);
    showCamera(camera);
  }
}

function describeDevice({ address, sensors, odometry, sinceFix }: DeviceState): string {
  return joined(
    ' · ',
    address,
    `reports ${sensors} sensors`,
    odometry === 'commanded' && 'no odometry',
    `${sinceFix.distance.toFixed(0)} cm and ${sinceFix.seconds.toFixed(0)} s since it was placed`,
  );
}

function warningsAbout({ fault, mayBeMoving, poseUncertain }: DeviceState): string {
  return joined(
    '\n',
    mayBeMoving && 'It may still be moving, and cannot stop by itself. Pick it up.',
    fault,
    poseUncertain && 'It may have moved unseen. Drag it to its true place.',
  );
}

function showCamera(pixels: CameraImage): void {
  byId('camera-figure').hidden = pixels.length === 0;
  if (pixels.length === 0) return;
  // The camera's first pixel is the rightmost.
  const bytes = pixels.toReversed().flatMap(([red, green, blue]) => [red, green, blue, 255]);
  const image = new ImageData(Uint8ClampedArray.from(bytes), pixels.length);
  contextOf(byId('camera', HTMLCanvasElement)).putImageData(image, 0, 0);
}
