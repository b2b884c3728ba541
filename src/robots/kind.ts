import type { RobotModel } from './model.js';

/** All that robobridge knows of one kind of robot. */
export interface RobotKind {
  /** As its makers write it, such as "Thymio II". */
  readonly title: string;
  /** For the middle of a sentence, such as "a Thymio". */
  readonly noun: string;
  readonly model: RobotModel;
  /** In centimetres: the side of the printed marker that fits on it, and how far above the table that lies. */
  readonly marker?: { readonly size: number; readonly height: number };
}
