import { disc } from '../../geometry/shape.js';
import { type RobotModel, sensor } from '../model.js';

export const EPUCK_MODEL: RobotModel = {
  type: 'epuck',
  shape: disc(3.7),
  tailRadius: 3.7,
  height: 4.7,
  mass: 152,
  axle: 5.1,
  topSpeed: 12.8,
  motorNoise: 0.05,
  color: [0, 178, 0, 255],
  litColor: [255, 0, 0, 255],
  ledCount: 1,
  messageRange: 50,
  proximity: {
    sensors: [
      sensor(3.35, -1.05, -18),
      sensor(2.3, -2.6, -45),
      sensor(0, -3.3, -90),
      sensor(-3, -1.8, -142),
      sensor(-3, 1.8, 142),
      sensor(0, 3.3, 90),
      sensor(2.3, 2.6, 45),
      sensor(3.35, 1.05, 18),
    ],
    height: 2.5,
    range: 12,
    m: 3731,
    x0: 0.3,
    c: 0.7,
    noise: 10,
  },
  camera: { x: 3.7, height: 2.2 },
};
