import { disc } from '../geometry/shape.js';
import type { RobotModel } from './model.js';

export const MARXBOT_MODEL: RobotModel = {
  type: 'marxbot',
  shape: disc(8.5),
  height: 12,
  mass: 1000,
  axle: 15,
  topSpeed: 30,
  motorNoise: 0.02,
  color: [178, 178, 178, 255],
  ledCount: 0,
  messageRange: 100,
  bumpers: { height: 11 },
  // No real one was measured, so these are the e-puck's.
  realistic: { speedGain: [0.98, 1.02], trim: 0.005, motorLag: 0.06 },
};
