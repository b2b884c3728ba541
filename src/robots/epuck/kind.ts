import type { RobotKind } from '../kind.js';
import { EPUCK_MODEL } from './model.js';

export const EPUCK: RobotKind = {
  title: 'e-puck',
  noun: 'an e-puck',
  model: EPUCK_MODEL,
  marker: { size: 6, height: 5 },
};
