import { z } from 'zod';
import type { ArenaControls } from '../../../bridge/source.js';
import { toPose } from '../../../geometry/pose.js';
import { Refusal } from '../../../support/errors.js';
import { SEED } from '../../../support/schema.js';
import { encodePng } from '../../../world/encode-png.js';
import type { Image } from '../../../world/image.js';
import { formatMetrics } from '../metrics.js';
import { controlsOf, playbackOf, type WebOptions } from '../options.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import type { Stream } from '../stream.js';
import { viewPlayback, viewWorld } from '../views.js';
import { change, get, needs, NO_FIELDS, robotChange } from './route.js';

const bounded = z.number().min(-1e6).max(1e6);
const BODY_POSE = z.strictObject({ pos: z.tuple([bounded, bounded]), angle: bounded });
const ROBOT_POSE = BODY_POSE.extend({
  age: z.number().min(0).default(0),
  byHand: z.boolean().default(false),
});
const RESET = z.strictObject({ seed: SEED.optional() }).optional();
const GROUP = z.strictObject({ group: z.string().trim().min(1).max(60).nullable() });
const MARK = z.strictObject({ label: z.string().min(1).max(200) });
const ACTIVATION = z.strictObject({ node: z.string() });
const PLAYBACK = z
  .strictObject({ time: z.number(), paused: z.boolean(), speed: z.number().min(0.1).max(64) })
  .partial()
  .refine((fields) => Object.keys(fields).length > 0, 'must have a "time", "paused" or "speed"');

export function readingRoutes(options: WebOptions, stream: Stream): Route[] {
  const { source, controls, clientCounts } = options;
  return [
    get(/^\/api\/state$/, () => json(source.state())),
    get(/^\/api\/robots\/([^/]+)$/, (name) => {
      const readings = source.readings(name);
      const robot = source.state().robots.find((candidate) => candidate.name === name);
      return json({ ...robot, readings, camera: source.camera(name) });
    }),
    get(/^\/api\/world$/, () => json(viewWorld(source.world, stream.worldRevision))),
    get(/^\/api\/world\/ground\.png$/, async () => {
      const { ground } = source.world;
      if (!ground)
        throw new Refusal('This world has no ground image. Name one in its "ground".', 'not-found');
      return { type: 'image/png', body: await groundPng(ground) };
    }),
    get(/^\/api\/playback$/, () => json({ time: source.time, ...viewPlayback(playbackOf(options)) })),
    get(/^\/api\/stream$/, () => {
      throw new Refusal(
        'This is a WebSocket. Connect to it with ws://, or read /api/state.',
        'needs-websocket',
      );
    }),
    get(/^\/metrics$/, () => ({
      type: 'text/plain; version=0.0.4; charset=utf-8',
      body: formatMetrics(source.state(), controls?.statistics(), { ...clientCounts?.(), web: stream.size }),
    })),
  ];
}

export function changingRoutes(options: WebOptions): Route[] {
  const controls = (): ArenaControls => controlsOf(options);
  const emergencyStop: Route['handle'] = (_, __, authorize) => {
    const { role, name, address } = authorize();
    controls().stop(
      name ?? (role === 'teacher' && options.access.classroom ? 'the teacher' : `someone at ${address}`),
    );
    return json({});
  };
  return [
    // It waits for no body, so no limit on bodies can hold it up.
    { method: 'POST', path: /^\/api\/stop$/, action: 'emergencyStop', handle: emergencyStop },
    change('POST', /^\/api\/resume$/, NO_FIELDS, () => controls().resume()),
    needs(
      'reset',
      change('POST', /^\/api\/reset$/, RESET, async (body) => {
        if (body?.seed === undefined) return controls().reset();
        await controls().prepareRestart?.(body.seed);
        controls().restart(body.seed);
      }),
    ),
    change('POST', /^\/api\/mark$/, MARK, ({ label }) => controls().mark(label)),
    change('POST', /^\/api\/place$/, NO_FIELDS, () => ({ placed: controls().placeOnMark() })),
    robotChange('place', 'POST', 'place', NO_FIELDS, (_, name, __, authorize) => {
      authorize(null, controls().startMarkOf(name));
      return { placed: controls().placeOnMark(name) };
    }),
    robotChange('stop', 'POST', 'release', NO_FIELDS, (_, name) => controls().release(name)),
    robotChange('stop', 'POST', 'identify', NO_FIELDS, (_, name) => controls().identify(name)),
    robotChange('reserve', 'PUT', 'group', GROUP, ({ group }, robot, _, authorize) => {
      const { name, address } = authorize();
      // A pupil's tools are known by where she is now, and not by where she reserved.
      controls().reserve(robot, group === null ? undefined : name ? { name } : { name: group, address });
    }),
    robotChange('place', 'PUT', 'pose', ROBOT_POSE, (fix, name, _, authorize) => {
      authorize(null, toPose(fix));
      return controls().placeRobot(name, toPose(fix), fix.age, fix.byHand);
    }),
    change('PUT', /^\/api\/bodies\/(\d{1,9})\/pose$/, BODY_POSE, (pose, index) =>
      controls().placeBody(Number(index), toPose(pose)),
    ),
    change('POST', /^\/api\/railways\/(\d{1,9})\/activate$/, ACTIVATION, ({ node }, index) =>
      controls().activate(Number(index), node),
    ),
    change('PUT', /^\/api\/playback$/, PLAYBACK, async ({ time, paused, speed }) => {
      const playback = playbackOf(options);
      if (speed !== undefined) playback.setSpeed(speed);
      if (time !== undefined) await playback.seek(time);
      if (paused !== undefined) playback.setPaused(paused);
    }),
  ];
}

/** In pixels. Phones refuse larger textures. */
const LONGEST_SIDE = 2048;

const encoded = new WeakMap<Image, Promise<Buffer>>();

/** A ground image as a PNG, made once and only when asked for. */
function groundPng(image: Image): Promise<Buffer> {
  const png = encoded.get(image) ?? encodePng(image, LONGEST_SIDE);
  encoded.set(image, png);
  return png;
}
