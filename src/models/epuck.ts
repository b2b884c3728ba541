import { disc } from '../geometry/shape.js';
import { type RobotModel, sensor } from './model.js';

export const EPUCK_MODEL: RobotModel = {
  type: 'epuck',
  shape: disc(3.7),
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
  realistic: {
    // Stepper motors keep their rate, so only the tyres differ.
    speedGain: [0.98, 1.02],
    trim: 0.005,
    motorLag: 0.06,
    proximity: {
      recess: 0.35,
      // A tenth either side of the one published series, which is Cyberbotics'. A reading has 12 bits.
      series: [
        [0, 3350, 4095],
        [1, 1319, 1613],
        [2, 346, 422],
        [3, 212, 259],
        [4, 142, 174],
        [5, 108, 132],
        [6, 94, 114],
        [7, 60, 74],
        [8, 0, 0],
      ],
      threshold: 40,
    },
  },
};
