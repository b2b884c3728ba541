// Seeded runs of random faults against the five rules. `npm test` runs the first few.
import { runWithFaults } from '../test/support/fault-run.js';

const [runs = 1000, first = 1] = process.argv.slice(2).map(Number);
let broken = 0;
for (let seed = first; seed < first + runs; seed++) {
  await runWithFaults(seed).catch((error) => {
    broken++;
    console.log(error.message);
  });
}
console.log(`${broken} of ${runs} runs broke a rule`);
process.exitCode = broken === 0 ? 0 : 1;
