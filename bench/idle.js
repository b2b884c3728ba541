// What the daemon costs while 36 robots stand still:   node bench/idle.js [SECONDS]
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon, verdict, watch } from './daemon.js';

const daemon = await startDaemon(36);
await sleep(5000);
const { core, megabytes } = await watch(daemon, Number(process.argv[2] ?? 30));
await daemon.stop();
console.log(`36 idle robots: ${(100 * core).toFixed(1)}% of a core (under 1%: ${verdict(core < 0.01)})`);
console.log(
  `                ${megabytes.toFixed(0)} MB resident (under 120 MB: ${verdict(megabytes < 120)})`,
);
