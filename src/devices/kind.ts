import type { Address } from './address.js';
import type { DriverModule } from './driver-module.js';
import type { Emulate } from './emulation/emulator.js';
import type { RobotModel } from '../models/model.js';

/** All that robobridge knows of one kind of robot. */
export interface RobotKind {
  /** As its makers write it, such as "Thymio II". */
  readonly title: string;
  /** For the middle of a sentence, such as "a Thymio". */
  readonly noun: string;
  readonly model: RobotModel;
  /** In centimetres: the side of the printed marker that fits on it, and how far above the table that lies. */
  readonly marker?: { readonly size: number; readonly height: number };
  readonly runsAseba?: boolean;
  /** Missing for a kind that can only be virtual. */
  readonly hardware?: Hardware;
}

/** What is needed to check a `--device`. The code that drives or emulates one is loaded on demand. */
export interface Hardware {
  /** By their names in profiles. */
  readonly protocols: Readonly<Record<string, Protocol>>;
  /** Whether it stops once its link is gone. */
  readonly stopsByItself: boolean;
  /** Several share a link, and `?node=` tells them apart. */
  readonly hasNodeIds?: boolean;
  readonly hasBluetooth?: boolean;
  /** The words that `robobridge emulate` takes for it besides its type. */
  readonly variants?: readonly string[];
  readonly loadDriver: () => Promise<DriverModule>;
  readonly loadEmulator: () => Promise<Emulate>;
}

export interface Protocol {
  /** The one kind of link that carries it. It is then never probed for. */
  readonly onlyOver?: Address['kind'];
  /** The robot takes only a few connections in all until it is switched off. */
  readonly hasFewConnections?: boolean;
}

export type PhysicalKind = RobotKind & { readonly hardware: Hardware };

/** Loads at the first call. Later calls wait for no file. */
export function onDemand<Loaded>(load: () => Promise<Loaded>): () => Promise<Loaded> {
  let loading: Promise<Loaded> | undefined;
  return () => (loading ??= load());
}
