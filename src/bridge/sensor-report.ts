import { distanceFromProximity } from '../arena/sensors/proximity.js';
import { toDegrees } from '../geometry/pose.js';
import { round } from '../support/numbers.js';
import { pairOf, positionOf } from './describe.js';
import type { BridgeRobot } from './robot.js';
import type { SensorReport } from './state.js';

/** RobWorld's precision. */
const rounded = (value: number): number => round(value, 6);

/** What getSensors gives. A swarm asks for millions, so it is built field by field and not from spread parts. */
export function reportSensors(robot: BridgeRobot): SensorReport {
  const { body, model, physical } = robot;
  const { proximity, ground, bumpers, stale } = robot.sense();
  const infrared = model.proximity;
  const report: SensorReport = {
    pos: positionOf(body),
    angle: toDegrees(body.angle),
    speed: pairOf(robot.command),
  };
  if (infrared) {
    report.proximitySensorValues = proximity.map(rounded);
    report.proximitySensorDistances = proximity.map((value) =>
      rounded(distanceFromProximity(infrared, value)),
    );
  }
  if (model.groundSensors) report.groundSensorValues = ground.map(rounded);
  if (model.bumpers) report.virtualBumpers = bumpers.map(rounded);
  if (physical) report.device = { state: physical.device.connection.state };
  if (physical?.twin.poseUncertain) report.poseUncertain = true;
  if (stale) report.sensorsStale = true;
  return report;
}
