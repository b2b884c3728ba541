import type { RobotKind } from '../kind.js';
import { THYMIO_MODEL } from './model.js';

export const THYMIO: RobotKind = {
  title: 'Thymio II',
  noun: 'a Thymio',
  model: THYMIO_MODEL,
  marker: { size: 7, height: 5.3 },
};
