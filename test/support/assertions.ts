import assert from 'node:assert/strict';

/** Numbers, or lists of them, that agree within a tolerance. */
export function assertNear(actual, expected, tolerance, label = 'value') {
  if (Array.isArray(expected)) {
    assert.equal(actual.length, expected.length, `${label}: length`);
    expected.forEach((item, index) => assertNear(actual[index], item, tolerance, `${label}[${index}]`));
    return;
  }
  assert.ok(
    Math.abs(actual - expected) <= tolerance,
    `${label} is ${actual}, not ${expected} ± ${tolerance}`,
  );
}

/** Degrees that agree within a tolerance, whole turns aside. */
export function assertNearAngle(actual, expected, tolerance, label = 'angle') {
  assertNear(actual - 360 * Math.round((actual - expected) / 360), expected, tolerance, label);
}
