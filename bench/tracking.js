// The overhead camera against an independent one. Name the parts to run: detector, live, load, hour.
// `hour` runs only when it is named. It takes about twenty minutes, or with --emulated, on our own pictures, seven.
import { parseArgs } from 'node:util';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    emulated: { type: 'boolean' },
    minutes: { type: 'string', default: '60' },
    seconds: { type: 'string', default: '60' },
  },
});
const PARTS = {
  detector: async () => (await import('./tracking/detector.js')).measureDetector(),
  live: async () => (await import('./tracking/twin.js')).measureLive(Number(values.seconds)),
  load: async () => (await import('./tracking/load.js')).measureLoad(Number(values.seconds)),
  hour: async () =>
    (await import('./tracking/twin.js')).measureSimulated(60 * Number(values.minutes), values.emulated),
};
const names = positionals.length > 0 ? positionals : ['detector', 'live', 'load'];
const unknown = names.find((name) => !(name in PARTS));
if (unknown) throw new Error(`There is no part "${unknown}". There are ${Object.keys(PARTS).join(', ')}.`);
for (const name of names) await PARTS[name]();
process.exit();
