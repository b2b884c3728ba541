import { InputError } from '../../support/errors.js';
import { didYouMean, quote } from '../../support/text.js';

const FORMS =
  'Give a webcam such as /dev/video0, an http:// address of an MJPEG stream, an rtsp:// address, or emulated.';
const WEBCAM_SETTINGS = {
  size: { usual: '1280x720', pattern: /^[1-9]\d{2,3}x[1-9]\d{2,3}$/ },
  rate: { usual: '30', pattern: /^[1-9]\d{0,2}$/ },
};
/** Cameras take passwords and keys anywhere in a path, so only one of these usual words is shown. */
const PLAIN_PATH = /^(\/(live|stream|video|cam|camera|mjpe?g|h26[45])\d?(\.mjpe?g)?)*\/?$/i;

/** A camera that ffmpeg reads. */
export interface RealSource {
  readonly kind: 'webcam' | 'mjpeg' | 'rtsp';
  /** For logs and the state: without whatever may hold a password. */
  readonly label: string;
  readonly address: string;
  /** ffmpeg's options for it. Where one list gives no frame, the next is tried. */
  readonly ways: readonly (readonly string[])[];
}

export type CameraSource = RealSource | { readonly kind: 'emulated'; readonly label: string };

export function parseCameraSource(written: string): CameraSource {
  const text = written.trim();
  if (text.toLowerCase() === 'emulated') return { kind: 'emulated', label: 'emulated' };
  if (text.startsWith('/dev/')) return parseWebcam(text);

  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^(http|rtsp)s?:$/.test(url.protocol) || url.host === '') {
    const shown = quote(
      /^[\w./-]*$/.test(text) && !/\w\.\w.*\//.test(text) ? text : `${/^\w+:\/+/.exec(text)?.[0] ?? ''}...`,
    );
    const hint = /\.(avi|mp4|mkv|mov|webm)$/i.test(text) ? ' For a film, use "robobridge track".' : '';
    throw new InputError(
      `The camera ${shown} is not understood.${didYouMean(text, ['emulated'])} ${FORMS}${hint}`,
    );
  }
  const common = { label: labelOf(url), address: url.href };
  if (url.protocol.startsWith('http')) {
    // The timeout, in microseconds, ends an ffmpeg that outlives a killed daemon while its stream is silent.
    // The second format holds each frame back until the next. It reads the many ESP32s that begin without a boundary.
    const ways = ['mpjpeg', 'mjpeg'].map((format) => ['-rw_timeout', '15000000', '-f', format]);
    return { kind: 'mjpeg', ...common, ways };
  }
  // TCP comes first, since packets that UDP loses smear the markers.
  const ways = ['tcp', 'udp'].map((way) => [
    '-rtsp_transport',
    way,
    '-fflags',
    'nobuffer',
    '-flags',
    'low_delay',
  ]);
  return { kind: 'rtsp', ...common, ways };
}

function labelOf({ protocol, host, pathname, search, hash }: URL): string {
  // A password with / ? or # in it ends the host early, so that its start is taken for the host or the port.
  if ((pathname + search + hash).includes('@')) return `${protocol}//...`;
  return `${protocol}//${host}${PLAIN_PATH.test(pathname) ? pathname : '/...'}`;
}

function parseWebcam(text: string): RealSource {
  const [address = '', query = ''] = text.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  for (const [name, value] of given) {
    if ((name === 'size' || name === 'rate') && WEBCAM_SETTINGS[name].pattern.test(value)) continue;
    throw new InputError(
      `The camera's setting ${quote(`${name}=${value}`)} is not understood. Write ${address}?size=1920x1080&rate=15.`,
    );
  }
  const setting = (name: 'size' | 'rate'): string => given.get(name) ?? WEBCAM_SETTINGS[name].usual;
  const options = ['-f', 'v4l2', '-video_size', setting('size'), '-framerate', setting('rate')];
  // Uncompressed, USB 2 carries only about ten frames of 720p a second.
  return { kind: 'webcam', label: address, address, ways: [[...options, '-input_format', 'mjpeg'], options] };
}
