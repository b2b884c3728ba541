/**
 * Wheel speeds, [left, right] in cm/s, that turn a robot towards a point. It drives the faster the better it
 * points there. `sensors` is a getSensors reply.
 */
export function steerTowards({ pos: [x, y], angle }, [goalX, goalY], speed) {
  const bearing = Math.atan2(goalY - y, goalX - x) - (angle * Math.PI) / 180;
  const forward = speed * Math.max(0, Math.cos(bearing));
  const turning = 5 * Math.atan2(Math.sin(bearing), Math.cos(bearing));
  return [forward - turning, forward + turning];
}
