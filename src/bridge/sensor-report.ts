import { distanceFromProximity } from '../arena/sensors/proximity.js';
import { toDegrees } from '../geometry/pose.js';
import type { ProximityModel } from '../robots/model.js';
import type { BridgeRobot } from './robot.js';
import type { SensorReport } from './state.js';

// A swarm asks for millions of these. So each list is made once, as a copy of one that already holds fractions,
// and is then filled and rounded in place.

const blanks: number[][] = [];

function blank(length: number): number[] {
  return (blanks[length] ??= Array.from({ length }, () => 0.5)).slice();
}

/** To RobWorld's six decimals. Beyond 1e15 there are none, and scaling could overflow. */
function rounded(value: number): number {
  return Math.abs(value) < 1e15 ? Math.round(value * 1e6) / 1e6 + 0 : value;
}

function roundAll(values: number[]): number[] {
  for (let index = 0; index < values.length; index++) values[index] = rounded(values[index] ?? 0);
  return values;
}

function distancesOf(model: ProximityModel, values: readonly number[]): number[] {
  const distances = blank(values.length);
  for (let index = 0; index < values.length; index++)
    distances[index] = rounded(distanceFromProximity(model, values[index] ?? 0));
  return distances;
}

/** What getSensors gives. */
export function reportSensors(robot: BridgeRobot): SensorReport {
  const { body, model, command, physical, sensors } = robot;
  const { proximity: infrared, groundSensors } = model;
  const sensed = physical && robot.sense();
  const report: SensorReport = {
    pos: [rounded(body.x), rounded(body.y)],
    angle: toDegrees(body.angle),
    speed: [rounded(command.left), rounded(command.right)],
  };
  if (infrared) {
    const values = sensed ? [...sensed.proximity] : sensors.proximity(body, blank(infrared.sensors.length));
    const distances = distancesOf(infrared, values);
    report.proximitySensorValues = roundAll(values);
    report.proximitySensorDistances = distances;
  }
  if (groundSensors)
    report.groundSensorValues = roundAll(
      sensed ? [...sensed.ground] : sensors.ground(body, blank(groundSensors.length)),
    );
  if (model.bumpers) report.virtualBumpers = roundAll(sensors.bumpers(body));
  if (!physical) return report;
  report.device = { state: physical.device.connection.state };
  if (physical.twin.poseUncertain) report.poseUncertain = true;
  if (sensed?.stale) report.sensorsStale = true;
  return report;
}
