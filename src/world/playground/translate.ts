import type { XmlElement } from '@rgrove/parse-xml';
import { clamp, round } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import { SMALLEST } from '../elements.js';
import { UniqueNames } from '../unique-names.js';
import type { WrittenElement } from '../normalise.js';
import { type Scene, textOf } from './scene.js';

const GREY = '#808080';
/** Playground fixes the look of an activation. */
const ACTIVATION = { height: 6, mass: -1, color: '#c43326' };
const ROBOT_TYPES = new Map([
  ['thymio2', { type: 'thymio2', title: 'Thymio II' }],
  ['e-puck', { type: 'epuck', title: 'E-Puck' }],
]);
/** The elements that are translated, with their attributes. */
const ATTRIBUTES = new Map([
  ['color', ['name', 'r', 'g', 'b']],
  ['world', ['w', 'h', 'color', 'groundTexture', 'energyScoringSystemEnabled']],
  ['wall', ['x', 'y', 'l1', 'l2', 'h', 'color', 'mass', 'angle']],
  ['cylinder', ['x', 'y', 'r', 'h', 'color', 'mass']],
  ['robot', ['type', 'name', 'x', 'y', 'angle', 'port', 'nodeId']],
  ['door', ['name', 'closedX', 'closedY', 'openedX', 'openedY', 'l1', 'l2', 'h', 'color', 'moveDuration']],
  ['area', ['name']],
  ['point', ['x', 'y']],
  ['activation', ['area', 'door', 'x', 'y', 'l1', 'l2']],
]);
const FOR_DISPLAY = ['author', 'thanks', 'description', 'externalLink', 'camera'];
const ENERGY_GAME = 'the energy game and its feeders';
const LOSS_OF_ELEMENT = new Map([
  ['process', '<process> commands, which are never run'],
  ['feeder', ENERGY_GAME],
]);

/** A scene as the elements of a world file. */
export class Translation {
  readonly elements: WrittenElement[] = [];
  /** For each of `elements`, what it was made from. */
  readonly sources: XmlElement[] = [];
  /** What a world cannot hold. */
  readonly losses = new Set<string>();
  readonly #colors = new Set<string>();

  constructor(
    private readonly scene: Scene,
    world: XmlElement,
    ground: string,
  ) {
    this.#noteUnreadIn(scene.root);
    if (scene.all('world').length > 1) this.losses.add('every <world> but the first');
    if (textOf(world, 'energyScoringSystemEnabled').toLowerCase() === 'true') this.losses.add(ENERGY_GAME);

    for (const [name, color] of this.#byName('color')) this.#addColor(name, color);
    const [width, height] = [scene.number(world, 'w'), scene.number(world, 'h')];
    if (width <= 0 || height <= 0) throw scene.fault(world, '"w" and "h" must give its size in centimetres.');
    this.#add(world, { type: 'world', width, height, color: this.#colorOf(world), ground });
    for (const wall of scene.all('wall')) {
      this.#add(wall, { ...this.#box(wall), angle: this.#degrees(wall), ...this.#material(wall) });
    }
    for (const cylinder of scene.all('cylinder')) {
      const radius = this.#length(cylinder, 'r');
      this.#add(cylinder, {
        type: 'cylinder',
        ...this.#centre(cylinder),
        radius,
        ...this.#material(cylinder),
      });
    }
    this.#addDoors();
    this.#addRobots();
  }

  #noteUnreadIn(parent: XmlElement): void {
    for (const element of this.scene.children(parent)) {
      const { name, attributes } = element;
      if (FOR_DISPLAY.includes(name)) continue;
      const known = ATTRIBUTES.get(name);
      const isInPlace = name === 'point' ? parent.name === 'area' : parent === this.scene.root;
      if (!known) {
        this.losses.add(LOSS_OF_ELEMENT.get(name) ?? `the unknown element ${quote(name)}`);
      } else if (!isInPlace) {
        this.losses.add(`each <${name}> inside <${parent.name}>`);
      } else {
        for (const attribute of Object.keys(attributes).filter((key) => !known.includes(key)))
          this.losses.add(`the unknown attribute ${quote(attribute)} of <${name}>`);
        this.#noteUnreadIn(element);
      }
    }
  }

  #add(source: XmlElement, element: WrittenElement): void {
    this.sources.push(source);
    this.elements.push(element);
  }

  /** Of several with one name, the last counts. */
  #byName(tag: string): Map<string, XmlElement> {
    return new Map(this.scene.all(tag).map((element) => [textOf(element, 'name'), element]));
  }

  #addColor(name: string, color: XmlElement): void {
    if (name === '') return;
    const parts = ['r', 'g', 'b'].map((part) => this.scene.number(color, part));
    if (Math.max(...parts) > 1) this.losses.add(`what is above 1 in the colour ${quote(name)}`);
    const [r, g, b] = parts.map((part) => Math.round(255 * clamp(part, 0, 1)));
    this.#colors.add(name);
    this.#add(color, { type: 'color', name, r, g, b });
  }

  #addDoors(): void {
    const { scene } = this;
    const [areas, doors] = [this.#byName('area'), this.#byName('door')];
    const zonesOfDoor = new Map<XmlElement, string[]>();
    const zoneNames = new UniqueNames();
    for (const activation of scene.all('activation')) {
      const [areaName, doorName] = [textOf(activation, 'area'), textOf(activation, 'door')];
      const [area, door] = [areas.get(areaName), doors.get(doorName)];
      const corners = area ? scene.all('point', area) : [];
      if (!door || corners.length < 3) {
        const lack = door ? `area ${quote(areaName)}` : `door ${quote(doorName)}`;
        this.losses.add(`an activation whose ${lack} is not defined`);
        continue;
      }
      // An area is given from the centre of the activation that uses it.
      const points = corners.map((corner) =>
        ['x', 'y'].map((axis) => round(scene.number(activation, axis) + scene.number(corner, axis), 9)),
      );
      const name = zoneNames.claim(areaName.normalize().toLowerCase() || 'area');
      this.#add(activation, { ...this.#box(activation), ...ACTIVATION });
      this.#add(activation, { type: 'zone', name, points });
      zonesOfDoor.set(door, [...(zonesOfDoor.get(door) ?? []), name]);
    }
    for (const door of scene.all('door')) {
      const [sizex, sizey] = [this.#length(door, 'l1'), this.#length(door, 'l2')];
      const [x, y] = [scene.number(door, 'closedX'), scene.number(door, 'closedY')];
      this.#add(door, {
        type: 'door',
        ...{ x: round(x - sizex / 2, 9), y: round(y - sizey / 2, 9), sizex, sizey },
        height: this.#length(door, 'h'),
        color: this.#colorOf(door),
        slide: [round(scene.number(door, 'openedX') - x, 9), round(scene.number(door, 'openedY') - y, 9)],
        seconds: scene.number(door, 'moveDuration'),
        zones: zonesOfDoor.get(door) ?? [],
        name: textOf(door, 'name') || undefined,
      });
    }
  }

  #addRobots(): void {
    const names = new UniqueNames();
    const counts = new Map<string, number>();
    const ports = new Set<number>();
    for (const robot of this.scene.all('robot')) {
      const written = textOf(robot, 'type') || 'thymio2';
      const kind = ROBOT_TYPES.get(written.toLowerCase());
      if (!kind) {
        this.losses.add(`robots of the type ${quote(written)}`);
        continue;
      }
      const count = counts.get(kind.type) ?? 0;
      counts.set(kind.type, count + 1);
      const wanted = textOf(robot, 'name') || `${kind.title} ${count}`;
      const name = names.claim(wanted);
      if (name !== wanted) this.losses.add(`the repeated name of the robot that is now ${quote(name)}`);
      const port = this.scene.number(robot, 'port');
      const asebaPort = port === 0 || ports.has(port) ? undefined : port;
      if (port !== 0 && !asebaPort) this.losses.add(`the repeated port of ${quote(name)}`);
      ports.add(port);
      if (this.scene.number(robot, 'nodeId') > 1) this.losses.add('node ids');
      this.#add(robot, {
        type: kind.type,
        name,
        ...this.#centre(robot),
        angle: this.#degrees(robot),
        asebaPort,
      });
    }
  }

  /** In the older form of a box, which is placed by its centre as a wall is. */
  #box(element: XmlElement): WrittenElement {
    const [l1, l2] = [this.#length(element, 'l1'), this.#length(element, 'l2')];
    return { type: 'box', ...this.#centre(element), l1, l2 };
  }

  /** What lies outside is shifted inside, by Playground and by the arena alike. */
  #centre(element: XmlElement): { x: number; y: number } {
    return {
      x: Math.max(0, this.scene.number(element, 'x')),
      y: Math.max(0, this.scene.number(element, 'y')),
    };
  }

  #length(element: XmlElement, attribute: string): number {
    return this.scene.number(element, attribute) || SMALLEST;
  }

  #degrees(element: XmlElement): number {
    return round((this.scene.number(element, 'angle') * 180) / Math.PI, 9);
  }

  #material(element: XmlElement): WrittenElement {
    const mass = this.scene.number(element, 'mass');
    return { height: this.#length(element, 'h'), mass: mass > 0 ? mass : -1, color: this.#colorOf(element) };
  }

  #colorOf(element: XmlElement): string {
    const name = textOf(element, 'color');
    if (this.#colors.has(name)) return name;
    if (name !== '') this.losses.add(`the colour ${quote(name)}, which is not defined and so is grey`);
    return GREY;
  }
}
