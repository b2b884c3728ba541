import type { RobotState } from '../../bridge/state.js';
import { compose, distanceBetween, type Pose, relativeTo, toDegrees, toPose } from '../../geometry/pose.js';
import { request, showFailure } from '../api/requests.js';
import { showMessage } from '../messages.js';
import { isPhysical, type Piece } from '../scene/pieces.js';
import type { Scene } from '../scene/scene.js';
import { t } from '../texts/viewer.js';

const MOST_UNDONE = 50;
/** In centimetres: what has moved less than this was not shoved. */
const STILL = 0.01;
/** The state rounds a fix's age. */
const ROUNDING_MILLISECONDS = 2;

interface Move {
  readonly piece: Piece;
  readonly from: Pose;
  readonly to: Pose;
  /** Where the other virtual pieces stood, since it may have shoved some aside. */
  readonly others: ReadonlyMap<Piece, Pose>;
  /** By the page's clock. */
  readonly confirmedAt: number;
}

/** Puts pieces somewhere, and back again. */
export class Moves {
  #history: Move[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(readonly scene: Scene) {}

  /** Says whether the arena took the move. */
  make(piece: Piece, to: Pose): Promise<boolean> {
    return this.#inTurn(async () => {
      const from = piece.target;
      const virtual = this.scene.pieces.filter((other) => other !== piece && !isPhysical(other));
      const others = new Map(virtual.map((other) => [other, other.target]));
      await put(piece, to);
      // A twin's earlier move is overruled by this one, as by any other fix.
      const earlier = this.#history.filter((move) => move.piece !== piece || !isPhysical(piece));
      const move = { piece, from, to, others, confirmedAt: performance.now() };
      this.#history = [...earlier.slice(1 - MOST_UNDONE), move];
      showMessage(
        isPhysical(piece) ? `The twin of ${piece.name} was moved.` : t('moved', { name: piece.name }),
        {
          tone: 'accent',
          action: { label: t('undo'), run: () => void this.undo() },
          isOver: () => !this.#history.includes(move),
        },
      );
    });
  }

  /** A move whose undoing fails can be undone again. */
  undo(): Promise<boolean> {
    return this.#inTurn(async () => {
      const move = this.#history.at(-1);
      if (!move) return showMessage(t('nothingToUndo'), { tone: 'accent' });
      const { piece, from } = move;
      const pose = isPhysical(piece) ? await poseOfTwinWithout(move) : from;
      if (pose) for (const [each, back] of [[piece, pose] as const, ...shovedBy(move)]) await put(each, back);
      this.#history.pop();
      const overruled = `The twin of ${piece.name} stays: its place has been corrected since you moved it.`;
      showMessage(pose ? t('wasPutBack', { name: piece.name }) : overruled, { tone: 'accent' });
    });
  }

  /** After a reset, a restart or a change of the world, earlier poses mean nothing. */
  forget(): void {
    this.#history = [];
  }

  #inTurn(work: () => Promise<void>): Promise<boolean> {
    const outcome = this.#queue.then(work).then(
      () => true,
      (error: unknown) => (showFailure(error), false),
    );
    this.#queue = outcome;
    return outcome;
  }
}

/** By hand, which stops a real robot: its controller has steered by the old pose. */
function put(piece: Piece, { x, y, angle }: Pose): Promise<unknown> {
  const pose = { pos: [x, y], angle: toDegrees(angle) };
  return request('PUT', `${piece.path}/pose`, isPhysical(piece) ? { ...pose, byHand: true } : pose);
}

/** What the real robot has driven since stays driven. Undefined if a newer fix or a sighting has said where it is. */
async function poseOfTwinWithout({ piece, from, to, confirmedAt }: Move): Promise<Pose | undefined> {
  const askedAt = performance.now();
  const robot = await request<RobotState>('GET', piece.path);
  const { poseFrom, sinceFix } = robot.device ?? {};
  const fixedAt = askedAt - 1000 * (sinceFix?.seconds ?? 0);
  if (poseFrom !== 'fix' || fixedAt > confirmedAt + ROUNDING_MILLISECONDS) return undefined;
  return compose(from, relativeTo(to, toPose(robot)));
}

/** Those that stood where the piece was put, and those that stood where these have gone, with their old poses. */
function shovedBy({ piece, to, others }: Move): Map<Piece, Pose> {
  const moved = [...others].filter(([other, pose]) => distanceBetween(pose, other.target) > STILL);
  const shoved = new Map<Piece, Pose>();
  const shovers = [{ target: to, radius: piece.radius }];
  for (const { target, radius } of shovers) {
    for (const [other, pose] of moved) {
      if (shoved.has(other) || distanceBetween(pose, target) > radius + other.radius) continue;
      shoved.set(other, pose);
      shovers.push(other);
    }
  }
  return shoved;
}
