import { didYouMean, quote } from '../support/text.js';
import { LevelElement } from './level-element.js';
import { readEach } from './level-errors.js';
import type { Level, LevelNode, LevelPart, LevelTrain } from './level.js';
import type { NodeType, PartType } from './snapshot.js';

export const LARGEST_LEVEL_FILE = 2 * 2 ** 20;
const MOST_NODES = 10_000;
const MOST_NEIGHBOURS = 100;
/** In all trains together. */
const MOST_PARTS = 500;
const FARTHEST = 1e6;
const LATEST_START = 1e9;
const [SLOWEST, FASTEST] = [0.001, 10_000];

const NODE_TYPES: NodeType[] = ['node', 'switch', 'station', 'loaderStation', 'specialPlace'];
const PART_TYPES: PartType[] = ['engine', 'cart', 'coalWagon'];

/** Reads the XML of a level, or throws a `LevelError` that lists its faults. `file` goes into messages. */
export function parseLevel(text: string, file: string): Level {
  const [nodeList, trainList] = LevelElement.parse(text, file).pair('nodes', 'trains');
  const nodeElements = nodeList.list('node', MOST_NODES);
  const names = readNames(nodeElements);
  let nodes: LevelNode[] = [];
  let trains: LevelTrain[] = [];
  const sections = [
    () => (nodes = readEach(nodeElements, (element) => readNode(element, names))),
    () => (trains = readEach(trainList.list('train', MOST_PARTS), (element) => readTrain(element, names))),
  ];
  readEach(sections, (read) => read());
  const parts = trains.reduce((sum, train) => sum + train.parts.length, 0);
  if (parts > MOST_PARTS) throw trainList.fault(`${parts} parts are more than the limit of ${MOST_PARTS}.`);
  return { nodes, trains };
}

/** These come first and alone, since a wrong name would make a fault of each reference to it. */
function readNames(nodes: LevelElement[]): Set<string> {
  const names = new Set<string>();
  readEach(nodes, (node) => {
    const name = node.text('name');
    if (names.has(name)) {
      throw node.fault(`the name ${quote(name)} is repeated. Give each node a name of its own.`);
    }
    names.add(name);
  });
  return names;
}

function readReference(element: LevelElement, attribute: string, names: Set<string>): string {
  const name = element.text(attribute);
  if (names.has(name)) return name;
  throw element.fault(
    `"${attribute}" is ${quote(name)}, but no node has that name.${didYouMean(name, names)}`,
  );
}

function readNode(element: LevelElement, names: Set<string>): LevelNode {
  const name = element.text('name');
  const type = element.choice('type', NODE_TYPES);
  const color = type === 'station' || type === 'loaderStation' ? element.text('color') : null;
  const [position, neighbourList] = element.pair('position', 'neighbours');
  const x = position.number('x', -FARTHEST, FARTHEST);
  const y = position.number('y', -FARTHEST, FARTHEST);
  const neighbours = neighbourList.list('neighbour', MOST_NEIGHBOURS).map((neighbour) => {
    const other = readReference(neighbour, 'name', names);
    if (other === name)
      throw neighbour.fault(`${quote(name)} cannot be its own neighbour. Name another node.`);
    return other;
  });
  return { name, type, color, x, y, neighbours };
}

function readTrain(element: LevelElement, names: Set<string>): LevelTrain {
  const startNode = readReference(element, 'start_node', names);
  const startTime = element.wholeNumber('start_time', LATEST_START);
  const partElements = element.list('trainPart', MOST_PARTS);
  const parts = partElements.map(readPart);
  const [engine] = partElements;
  if (!engine || parts[0]?.type !== 'engine') {
    throw (engine ?? element).fault('a train must begin with <trainPart type="engine" speed="1"/>.');
  }
  return { startNode, startTime, speed: engine.number('speed', SLOWEST, FASTEST), parts };
}

function readPart(element: LevelElement): LevelPart {
  const type = element.choice('type', PART_TYPES);
  return { type, color: type === 'cart' ? element.text('color') : null };
}
