import { distanceFromProximity } from '../../arena/sensors/proximity.js';
import { pairOf, positionOf } from '../../bridge/describe.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { toDegrees } from '../../geometry/pose.js';
import { round } from '../../support/numbers.js';
import { unicodeEscape } from '../../support/text.js';

const rounded = (values: readonly number[]): number[] => values.map((value) => round(value, 6));

/** The reply to getSensors. */
export function sensorsReply(robot: BridgeRobot): object {
  const { body, model, physical } = robot;
  const { proximity, ground, bumpers, stale } = robot.sense();
  const infrared = model.proximity;
  return {
    pos: positionOf(body),
    angle: toDegrees(body.angle),
    speed: pairOf(robot.command),
    ...(infrared && {
      proximitySensorValues: rounded(proximity),
      proximitySensorDistances: rounded(proximity.map((value) => distanceFromProximity(infrared, value))),
    }),
    ...(model.groundSensors && { groundSensorValues: rounded(ground) }),
    ...(model.bumpers && { virtualBumpers: rounded(bumpers) }),
    ...(physical && { device: { state: physical.device.connection.state } }),
    ...(physical?.twin.poseUncertain && { poseUncertain: true }),
    ...(stale && { sensorsStale: true }),
  };
}

/** RobWorld's clients decode replies as Latin-1. */
export function toAsciiJson(reply: unknown): string {
  return JSON.stringify(reply).replace(/[\u007f-\uffff]/g, unicodeEscape);
}

/** The Python client's buffer holds 1,536 bytes, and an escaped character takes six. */
export function errorReply(message: string): { error: string } {
  let error = message;
  while (toAsciiJson(error).length > 1400) error = `${error.slice(0, -20)}...`;
  return { error };
}
