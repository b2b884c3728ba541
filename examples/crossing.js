// Waits at the level crossing until the train has come and gone, and then crosses the track.
//   node examples/crossing.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';

/** In cm/s. */
const SPEED = 10;
/** A cart at the crossing reads about 3,000. */
const NEAR = 1000;
/** Readings in a row with nothing ahead. The gaps between carts pass in fewer. */
const CLEAR_READINGS = 15;
/** Centimetres to the far side. */
const DISTANCE = 36;

export function createController() {
  let start;
  let hasSeenTrain = false;
  let clearReadings = 0;

  return ({ pos: [x, y], proximitySensorValues: proximity }) => {
    start ??= { x, y };
    const isBlocked = Math.max(...proximity.slice(0, 5)) > NEAR;
    hasSeenTrain ||= isBlocked;
    clearReadings = isBlocked ? 0 : clearReadings + 1;
    const isAcross = Math.hypot(x - start.x, y - start.y) > DISTANCE;
    return hasSeenTrain && clearReadings >= CLEAR_READINGS && !isAcross ? [SPEED, SPEED] : [0, 0];
  };
}

if (isMain(import.meta)) await run(createController());
