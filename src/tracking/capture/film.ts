import { createInterface } from 'node:readline';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../../support/errors.js';
import { sizeOfFile, unreadable } from '../../support/files.js';
import type { Picture } from '../picture.js';
import { LIST_TIMES, requireFfmpeg, startFfmpeg, timeIn } from './ffmpeg.js';
import { Y4mReader } from './y4m.js';

/** A film may be a playlist, which must not lead to the network. */
const LOCAL_ONLY = ['-protocol_whitelist', 'file'];

/** Every frame of a film, with its seconds since the first. A picture is good until the next is asked for. */
export async function* readFilm(
  path: string,
  warn?: (message: string) => void,
): AsyncGenerator<{ picture: Picture; time: number }> {
  try {
    sizeOfFile(path);
  } catch (error) {
    throw unreadable(path, error);
  }
  requireFfmpeg();
  const ffmpeg = startFfmpeg(LOCAL_ONLY, `file:${resolve(path)}`, LIST_TIMES);
  const notes = createInterface({ input: ffmpeg.notes })[Symbol.asyncIterator]();
  async function nextTime(): Promise<number> {
    for (let note = await notes.next(); !note.done; note = await notes.next()) {
      const time = timeIn(note.value);
      if (time !== undefined) return time;
    }
    throw new Error('its frames have no times');
  }

  const reader = new Y4mReader();
  let start: number | undefined;
  try {
    for await (const chunk of ffmpeg.pictures) {
      for (const picture of reader.read(chunk as Buffer)) {
        const time = await nextTime();
        yield { picture, time: time - (start ??= time) };
      }
    }
    const lastWords = await ffmpeg.ended;
    if (lastWords !== undefined || start === undefined) throw new Error(lastWords ?? 'it has no frames');
    const complaint = ffmpeg.complaint();
    if (complaint)
      warn?.(`${path} may be damaged or cut short, so frames may be missing. ffmpeg says: ${complaint}.`);
  } catch (error) {
    throw new InputError(`${path}: cannot be read as a film: ${messageOf(error)}.`);
  } finally {
    ffmpeg.kill();
  }
}
