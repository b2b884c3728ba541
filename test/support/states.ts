// Entries of the arena's state, for tests that stage one.

export const deviceState = (changes = {}) => ({
  address: '/dev/ttyACM0',
  state: 'online',
  fault: null,
  sensors: 'world',
  odometry: 'measured',
  roundTrip: 0.012,
  batteryVolts: 3.9,
  sent: [0, 0],
  poseUncertain: false,
  mayBeMoving: false,
  sinceFix: { distance: 0, seconds: 0 },
  reconnects: 2,
  droppedBytes: 7,
  ...changes,
});

export const robotState = (name, changes = {}) => ({
  name,
  type: 'thymio2',
  pos: [20, 20],
  angle: 0,
  controller: null,
  free: true,
  command: [0, 0],
  speed: [0, 0],
  limit: null,
  leds: [],
  device: null,
  ...changes,
});
