/** What a physical robot reports: the world model's readings, its own, or the more urgent of the two. */
export const SENSOR_MODES = ['world', 'merged', 'real'] as const;
export type SensorMode = (typeof SENSOR_MODES)[number];
