import type { CommandModule } from 'yargs';
import { toDegrees } from '../../geometry/pose.js';
import { formatCell } from '../../recording/cell.js';
import { Failure, InputError } from '../../support/errors.js';
import { round } from '../../support/numbers.js';
import { readFilm } from '../../tracking/capture/film.js';
import { type FilmedPose, FilmPoses } from '../../tracking/film-poses.js';
import { loadPlan } from '../../tracking/plan-file.js';
import { endWhenOutputCloses, printLines, printWarnings } from '../console/streams.js';
import { readWorld } from '../../daemon/config/configuration.js';
import { flags } from '../flags.js';
import { openLog } from '../../daemon/log.js';
import { readSettings } from '../../daemon/config/settings.js';

const HEADER = 'frame,time_s,robot,x_cm,y_cm,angle_deg';

export const trackCommand: CommandModule<object, { video: string }> = {
  command: 'track <video>',
  describe: 'Print the robots’ poses in a film from an overhead camera, as CSV',
  builder: (parser) =>
    parser
      .options(flags(['world', 'camera-height', 'markers']))
      .positional('video', { describe: 'A film that ffmpeg reads', type: 'string', demandOption: true })
      .example(
        '$0 track run.mp4 --world lab.json --camera-height 180 > run.csv',
        'A row for each robot and frame',
      ),
  async handler(given) {
    const settings = readSettings(given);
    const height = settings['camera-height'];
    if (height === undefined) {
      throw new InputError('--camera-height is missing. Give the centimetres from the table up to the lens.');
    }
    const film = new FilmPoses(loadPlan(readWorld(settings, openLog()).world, settings.markers), height);
    endWhenOutputCloses();
    let header = [HEADER];
    for await (const { picture, time } of readFilm(given.video, (damage) => printWarnings([damage]))) {
      const rows = film.add(picture, time).map(formatRow);
      if (rows.length === 0) continue;
      await printLines([...header, ...rows]);
      header = [];
    }
    if (header.length > 0) throw new Failure([`${given.video} gives no pose.`, ...film.remarks()].join('\n'));
    printWarnings(film.remarks());
  },
};

function formatRow({ frame, time, marker, pose }: FilmedPose): string {
  const angle = round(toDegrees(pose.angle), 2) % 360;
  return [frame, round(time, 4), formatCell(marker.name), round(pose.x, 2), round(pose.y, 2), angle].join();
}
