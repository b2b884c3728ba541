import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { toPose } from '../../geometry/pose.js';
import { Refusal } from '../../support/errors.js';
import { parseRequest } from '../../support/schema.js';
import { groundPng } from './ground.js';
import { formatMetrics } from './metrics.js';
import { controlsOf, playbackOf, type WebOptions } from './options.js';
import { json, readJsonBody } from './replies.js';
import type { Route } from './router.js';
import type { Stream } from './stream.js';
import { viewPlayback, viewWorld } from './views.js';

const bounded = z.number().min(-1e6).max(1e6);
const BODY_POSE = z.strictObject({ pos: z.tuple([bounded, bounded]), angle: bounded });
const ROBOT_POSE = BODY_POSE.extend({ age: z.number().min(0).default(0) });
const MARK = z.strictObject({ label: z.string().min(1).max(200) });
const ACTIVATION = z.strictObject({ node: z.string() });
const PLAYBACK = z
  .strictObject({ time: z.number(), paused: z.boolean(), speed: z.number().min(0.1).max(64) })
  .partial();

async function bodyOf<Schema extends z.ZodType>(
  request: IncomingMessage,
  schema: Schema,
): Promise<z.output<Schema>> {
  return parseRequest(schema, await readJsonBody(request));
}

function get(path: RegExp, handle: Route['handle']): Route {
  return { method: 'GET', path, handle };
}

function change(
  method: 'POST' | 'PUT',
  path: RegExp,
  act: (parameter: string, request: IncomingMessage) => void | Promise<void>,
): Route {
  return {
    method,
    path,
    async handle(parameter, request) {
      await act(parameter, request);
      return json({});
    },
  };
}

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
  return [
    // It waits for no body, so no limit on bodies can hold it up.
    { ...change('POST', /^\/api\/stop$/, () => controlsOf(options).stop()), open: true },
    change('POST', /^\/api\/resume$/, () => controlsOf(options).resume()),
    change('POST', /^\/api\/reset$/, () => controlsOf(options).reset()),
    change('POST', /^\/api\/mark$/, async (_, request) =>
      controlsOf(options).mark((await bodyOf(request, MARK)).label),
    ),
    change('POST', /^\/api\/robots\/([^/]+)\/release$/, (name) => controlsOf(options).release(name)),
    change('POST', /^\/api\/robots\/([^/]+)\/identify$/, (name) => controlsOf(options).identify(name)),
    change('PUT', /^\/api\/robots\/([^/]+)\/pose$/, async (name, request) => {
      const fix = await bodyOf(request, ROBOT_POSE);
      controlsOf(options).placeRobot(name, toPose(fix), fix.age);
    }),
    change('PUT', /^\/api\/bodies\/(\d{1,9})\/pose$/, async (index, request) => {
      controlsOf(options).placeBody(Number(index), toPose(await bodyOf(request, BODY_POSE)));
    }),
    change('POST', /^\/api\/railways\/(\d{1,9})\/activate$/, async (index, request) => {
      controlsOf(options).activate(Number(index), (await bodyOf(request, ACTIVATION)).node);
    }),
    change('PUT', /^\/api\/playback$/, async (_, request) => {
      const playback = playbackOf(options);
      const { time, paused, speed } = await bodyOf(request, PLAYBACK);
      if (speed !== undefined) playback.setSpeed(speed);
      if (time !== undefined) await playback.seek(time);
      if (paused !== undefined) playback.setPaused(paused);
    }),
  ];
}
