import { distanceFromProximity } from '../arena/sensors/proximity.js';
import { toDegrees } from '../geometry/pose.js';
import type { ProximityModel } from '../robots/model.js';
import { sixDecimals } from '../support/numbers.js';
import type { BridgeRobot } from './robot.js';
import type { SensorReport } from './state.js';

// A swarm asks for millions of reports. So the sensors fill a list that is used again, and plain loops copy it.
const readings: number[] = [];

function addProximity(report: SensorReport, model: ProximityModel, read: readonly number[]): void {
  const count = model.sensors.length;
  const values = (report.proximitySensorValues = new Array<number>(count));
  const distances = (report.proximitySensorDistances = new Array<number>(count));
  for (let index = 0; index < count; index++) {
    const value = read[index] ?? 0;
    values[index] = sixDecimals(value);
    distances[index] = sixDecimals(distanceFromProximity(model, value));
  }
}

function addGround(report: SensorReport, count: number, read: readonly number[]): void {
  const values = (report.groundSensorValues = new Array<number>(count));
  for (let index = 0; index < count; index++) values[index] = sixDecimals(read[index] ?? 0);
}

/** What getSensors gives. */
export function reportSensors(robot: BridgeRobot): SensorReport {
  const { body, model, command, physical, sensors } = robot;
  const { proximity: infrared, groundSensors } = model;
  const sensed = physical && robot.sense();
  const report: SensorReport = {
    pos: [sixDecimals(body.x), sixDecimals(body.y)],
    angle: toDegrees(body.angle),
    speed: [sixDecimals(command.left), sixDecimals(command.right)],
  };
  if (infrared) addProximity(report, infrared, sensed?.proximity ?? sensors.proximity(body, readings));
  if (groundSensors)
    addGround(report, groundSensors.length, sensed?.ground ?? sensors.ground(body, readings));
  if (model.bumpers) report.virtualBumpers = sensors.bumpers(body).map(sixDecimals);
  if (!physical) return report;
  report.device = { state: physical.device.connection.state };
  if (physical.twin.poseUncertain) report.poseUncertain = true;
  if (sensed?.stale) report.sensorsStale = true;
  return report;
}
