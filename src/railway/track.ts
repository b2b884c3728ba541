import { Refusal } from '../support/errors.js';
import { didYouMean, quote } from '../support/text.js';
import { canBeActivated, isMouth, type LevelNode, type LevelTrain } from './level.js';

/** What play has changed. */
export interface Settings {
  /** The active neighbour of each switch that has been thrown. */
  readonly thrown: ReadonlyMap<LevelNode, LevelNode>;
  /** Two mouths at most. */
  readonly built: readonly LevelNode[];
  /** The loader stations whose passengers have gone. */
  readonly boarded: Set<LevelNode>;
  /** The last train to reach each switch and mouth. */
  readonly visitors: Map<LevelNode, LevelTrain>;
}

/** A node, and how a train gets there. */
export interface Leg {
  readonly node: LevelNode;
  readonly underground: boolean;
}

/** The nodes of a level, and where each leads. It knows nothing of trains. */
export class Track {
  settings: Settings = { thrown: new Map(), built: [], boarded: new Set(), visitors: new Map() };
  readonly #byName: Map<string, LevelNode>;
  readonly #neighbours: Map<LevelNode, LevelNode[]>;
  /** During `tryChanges`, what takes back each change so far. */
  #undo: (() => void)[] | undefined;

  constructor(readonly nodes: readonly LevelNode[]) {
    this.#byName = new Map(nodes.map((node) => [node.name, node]));
    this.#neighbours = new Map(nodes.map((node) => [node, node.neighbours.map((name) => this.node(name))]));
  }

  node(name: string): LevelNode {
    const node = this.#byName.get(name);
    if (node) return node;
    throw new Refusal(
      `The level has no node ${quote(name)}.${didYouMean(name, this.#byName.keys())}`,
      'not-found',
    );
  }

  /** A negative position counts from the end. */
  neighbour(node: LevelNode, position: number): LevelNode | undefined {
    return this.#neighbours.get(node)?.at(position);
  }

  /** Where a switch leads from its root. */
  activeBranch(node: LevelNode): LevelNode | undefined {
    return this.settings.thrown.get(node) ?? this.neighbour(node, -1);
  }

  isBuilt(mouth: LevelNode): boolean {
    return this.settings.built.includes(mouth);
  }

  hasPassengers(node: LevelNode): boolean {
    return node.type === 'loaderStation' && !this.settings.boarded.has(node);
  }

  /** Where a train goes on from the end of a leg that began at `from`. Undefined if it can go nowhere. */
  onwardFrom({ node, underground }: Leg, from: LevelNode | undefined): Leg | undefined {
    const dives = isMouth(node) && !underground;
    const onward = dives
      ? this.#partnerOf(node)
      : underground
        ? this.#exitFrom(node)
        : this.#beyond(node, from);
    return onward && { node: onward, underground: dives };
  }

  throwSwitch(node: LevelNode): void {
    const [second, third] = [this.neighbour(node, 1), this.neighbour(node, 2)];
    if (!second || !third) {
      throw new Refusal(
        `The switch ${quote(node.name)} has no second branch. Give it three neighbours.`,
        'conflict',
      );
    }
    const thrown = new Map(this.settings.thrown).set(
      node,
      this.activeBranch(node) === third ? second : third,
    );
    this.settings = { ...this.settings, thrown };
  }

  toggleMouth(mouth: LevelNode): void {
    const others = this.settings.built.filter((other) => other !== mouth);
    if (others.length === 2) {
      const names = others.map(({ name }) => quote(name)).join(' and ');
      throw new Refusal(
        `Only two mouths can stand at once, and ${names} do. Take one down first.`,
        'conflict',
      );
    }
    this.settings = { ...this.settings, built: this.isBuilt(mouth) ? others : [...others, mouth] };
  }

  board(station: LevelNode): void {
    const { boarded } = this.settings;
    boarded.add(station);
    this.#undo?.push(() => boarded.delete(station));
  }

  noteVisit(node: LevelNode, train: LevelTrain): void {
    if (!canBeActivated(node)) return;
    const { visitors } = this.settings;
    const before = visitors.get(node);
    visitors.set(node, train);
    this.#undo?.push(() => (before ? visitors.set(node, before) : visitors.delete(node)));
  }

  /** Takes back the visits and boardings that happen in `attempt`, unless that gives true. */
  tryChanges(attempt: () => boolean): boolean {
    const undo: (() => void)[] = (this.#undo = []);
    const isKept = attempt();
    this.#undo = undefined;
    if (!isKept) for (const takeBack of undo.reverse()) takeBack();
    return isKept;
  }

  #partnerOf(mouth: LevelNode): LevelNode | undefined {
    return this.isBuilt(mouth) ? this.settings.built.find((other) => other !== mouth) : undefined;
  }

  /** Levels also list mouths as each other's neighbours, and to go there would be to dive again. */
  #exitFrom(mouth: LevelNode): LevelNode | undefined {
    const neighbours = this.#neighbours.get(mouth) ?? [];
    return neighbours.find((node) => !isMouth(node)) ?? neighbours[0];
  }

  /** A switch with one neighbour is set to its root, so it sends a train back. */
  #beyond(node: LevelNode, from: LevelNode | undefined): LevelNode | undefined {
    const first = this.neighbour(node, 0);
    if (from !== first) return first;
    return node.type === 'switch' ? this.activeBranch(node) : this.neighbour(node, 1);
  }
}
