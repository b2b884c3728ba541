/** The firmware codes a value as the time between two pulses, and its timer reaches no further than this. */
const HIGHEST_PAYLOAD = 2056;

/** What a robot sends for this `prox.comm.tx`. With a negative one it only listens. */
export function payloadOf(tx: number): number | undefined {
  return tx < 0 ? undefined : Math.min(tx, HIGHEST_PAYLOAD);
}

/** `prox.comm.rx._payloads`, for a value that the sensors saw this strongly. */
export function payloadsBySensor(value: number, intensities: readonly number[]): number[] {
  return intensities.map((intensity) => (intensity > 0 ? value : 0));
}
