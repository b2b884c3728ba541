import { EventEmitter, once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { Access } from '../../../src/servers/access.js';
import { startWebServer } from '../../../src/servers/web/server.js';
import { Refusal } from '../../../src/support/errors.js';
import { ManualClock } from '../../support/manual-clock.js';
import { afterTest, eventually } from '../../support/processes.js';
import { deviceState, robotState } from '../../support/states.js';

/** A source and its controls that stand still, show what a test puts in them, and note what is asked. */
export class StagedArena extends EventEmitter {
  time = 1.5;
  stopped = false;
  world = {
    width: 100,
    height: 80,
    color: [255, 255, 255, 255],
    robots: [],
    bodies: [{ index: 3, type: 'box', sizeX: 10, sizeY: 6, mass: 50, color: [255, 0, 0, 255] }],
  };
  robots = [robotState('virtual'), robotState('real', { pos: [70, 20], device: deviceState() })];
  bodies = [{ index: 3, pos: [50, 60], angle: 0 }];
  stalls = { requestsAreStale: false };
  loop = { wake: () => undefined };
  calls = [];
  statesMade = 0;
  holders = new Map();

  constructor() {
    super();
    const plain = [
      'stop',
      'resume',
      'reset',
      'restart',
      'reserve',
      'mark',
      'release',
      'identify',
      'placeRobot',
      'placeBody',
      'activate',
    ];
    for (const name of plain) this[name] = (...args) => void this.calls.push([name, ...args]);
  }

  robot(name) {
    const robot = this.robots.find((candidate) => candidate.name === name);
    if (!robot) throw new Refusal(`There is no robot ${name}.`, 'not-found');
    return Object.defineProperty(robot, 'physical', { value: robot.device, configurable: true });
  }

  state() {
    this.statesMade++;
    const { time, stopped, robots, bodies, railways } = this;
    return { time, stopped, robots, bodies, ...(railways && { railways }) };
  }

  readings(name) {
    const world = { proximity: [0, 5, 2252.5, 0, 0, 0, 0], ground: [900, 80], bumpers: [] };
    return { world, real: this.robot(name).device && { proximity: [1, 2, 3, 4, 5, 6, 7], ground: [8, 9] } };
  }

  camera(name) {
    return this.robot(name).type === 'epuck' ? Array(60).fill([0, 0, 255, 255]) : [];
  }

  startMarkOf() {
    return { x: 0, y: 0, angle: 0 };
  }

  take(name, controller) {
    const robot = this.robot(name);
    if (!robot.free) throw new Refusal(`${name} is held by ${robot.controller}.`, 'busy');
    const lease = {
      held: true,
      setSpeed: ({ left, right }) => lease.held && (robot.command = [left, right]),
      renew: () => undefined,
      release: () => {
        if (lease.held) Object.assign(robot, { command: [0, 0], controller: null, free: true });
        lease.held = false;
      },
    };
    Object.assign(robot, { controller: controller.label, free: false });
    this.holders.set(name, { controller, lease });
    return lease;
  }

  statistics() {
    const safetyStops = new Map([['command timeout', 3]]);
    return { steps: 150, stepSeconds: 0.25, overruns: 1, lostSeconds: 0, safetyStops };
  }
}

export function stagedPlayback(arena) {
  const playback = {
    start: 0,
    end: 60,
    marks: [{ time: 20, label: 'trial 1' }],
    stops: [],
    events: [],
    notes: [],
    paused: false,
    speed: 1,
    seek: async (time) => void (arena.time = time),
    setPaused: (paused) => void (playback.paused = paused),
    setSpeed: (speed) => void (playback.speed = speed),
  };
  return playback;
}

/** A web server on a staged arena, which ends with the test. */
export async function serve({ arena = new StagedArena(), clock = new ManualClock(), ...options } = {}) {
  const errors = [];
  const ignore = () => undefined;
  const server = await startWebServer({
    source: arena,
    controls: arena,
    host: '127.0.0.1',
    port: 0,
    access: new Access(),
    clock,
    log: { error: (line) => errors.push(line), warn: ignore, info: ignore, debug: ignore },
    ...options,
  });
  afterTest(() => server.close());
  const { port } = server;

  async function ask(method, path, { body, headers } = {}) {
    const request = httpRequest({ host: '127.0.0.1', port, method, path, headers, agent: false });
    request.end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(request, 'response');
    const content = await text(response);
    const isJson = content && response.headers['content-type'].startsWith('application/json');
    return {
      status: response.statusCode,
      headers: response.headers,
      body: isJson ? JSON.parse(content) : content,
    };
  }

  async function connect(socketOptions = {}) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/api/stream`, socketOptions);
    const messages = [];
    socket.on('message', (data, isBinary) => messages.push(isBinary ? data : JSON.parse(data)));
    await once(socket, 'open');
    afterTest(() => socket.terminate());
    /** Resolves once the server has read all that was sent, and all that it sent before has come. */
    const roundTrip = () => (socket.ping(), once(socket, 'pong'));
    return {
      socket,
      messages,
      roundTrip,
      say: (message) => (socket.send(JSON.stringify(message)), roundTrip()),
      refusal: () => eventually(() => messages.find((message) => message.error)),
    };
  }

  return { arena, clock, errors, server, port, ask, connect };
}
