// The library: all that the package exports. Whatever stands here has to keep working in every later release.

export type { MatchState } from './bridge/match-state.js';
export type { ArenaState, CameraImage, ReceivedMessage, SensorReport } from './bridge/state.js';
export { openSession } from './library/open.js';
export type { Contact, Placement, Robot, Session, SessionOptions } from './library/types.js';
