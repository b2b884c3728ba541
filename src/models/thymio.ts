import { polygon, type Shape } from '../geometry/shape.js';
import { type RobotModel, sensor } from './model.js';

function thymioOutline(): Shape {
  const halfFront = Math.asin(5.5 / 8);
  const front = Array.from({ length: 11 }, (_, index) => {
    const bearing = halfFront * (index / 5 - 1);
    return { x: 8 * Math.cos(bearing), y: 8 * Math.sin(bearing) };
  });
  return polygon([...front, { x: -3, y: 5.5 }, { x: -3, y: -5.5 }]);
}

export const THYMIO_MODEL: RobotModel = {
  type: 'thymio2',
  shape: thymioOutline(),
  height: 5.1,
  mass: 200,
  axle: 9.4,
  topSpeed: 16.6,
  motorNoise: 0.027,
  color: [249, 249, 249, 255],
  ledCount: 27,
  messageRange: 50,
  proximity: {
    sensors: [
      sensor(6.2, 4.85, 40),
      sensor(7.5, 2.55, 20),
      sensor(7.95, 0, 0),
      sensor(7.5, -2.55, -20),
      sensor(6.2, -4.85, -40),
      sensor(-2.95, 2.95, 180),
      sensor(-2.95, -2.95, 180),
    ],
    height: 3.4,
    range: 14,
    m: 4505,
    x0: 0.03,
    c: 73,
    noise: 2.87,
  },
  groundSensors: [
    { x: 7.2, y: 1.15 },
    { x: 7.2, y: -1.15 },
  ],
  realistic: {
    // Published speeds of real robots differ by up to a third.
    speedGain: [0.87, 1.16],
    trim: 0.01,
    motorLag: 0.06,
    // 800 ticks at 7,812.5 Hz.
    sensorPeriod: 0.1024,
    proximity: {
      recess: 0.05,
      // The bounds of three published series. The first row, and the weakest below the threshold, are extrapolated.
      series: [
        [0, 4400, 5000],
        [1, 4250, 4996],
        [2, 3975, 4964],
        [3, 3283, 4935],
        [4, 2809, 4554],
        [5, 2495, 4018],
        [6, 2212, 3624],
        [7, 1941, 3292],
        [8, 1597, 2987],
        [9, 1195, 2800],
        [10, 900, 2580],
        [12, 400, 2039],
        [14, 0, 1127],
      ],
      threshold: 1000,
    },
  },
};
