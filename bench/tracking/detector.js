import {
  compareInRegions,
  filmHardScene,
  percentile,
  score,
  trackFilm,
} from '../../test/peers/overhead-camera.js';
import { verdict } from '../daemon.js';
import { scratchFolder } from './scratch.js';

const SEEDS = [1, 2, 3, 4, 5];
const percent = (share) => `${(100 * share).toFixed(1)}%`;

export async function measureDetector() {
  console.log('The hard scene at 720p: 100 frames of six 7 cm markers for each seed');
  const folder = scratchFolder();
  for (const seed of SEEDS) {
    const film = filmHardScene(folder, seed, 25);
    const { found, centimetres, degrees } = score(await trackFilm(film.video), film.truth);
    const { falseIds, ours, apriltag } = await compareInRegions(folder, film);
    const [distance, angle] = [centimetres, degrees].map((errors) => percentile(errors, 0.95));
    const isMet = found >= 0.97 && falseIds.length === 0 && distance <= 0.5 && angle <= 2;
    const ratio = ours.secondsPerFrame / apriltag.secondsPerFrame;
    console.log(
      `seed ${seed}: ${percent(found)} found, ${falseIds.length} false ids, ` +
        `95% within ${distance.toFixed(2)} cm and ${angle.toFixed(2)}° (${verdict(isMet)})\n` +
        `  in regions: ${percent(ours.found)} in ${(1000 * ours.secondsPerFrame).toFixed(2)} ms a frame; apriltag ` +
        `${percent(apriltag.found)} in ${(1000 * apriltag.secondsPerFrame).toFixed(2)} ms; ` +
        `${ratio.toFixed(2)}x its time (${verdict(ratio <= 1)})`,
    );
  }
}
