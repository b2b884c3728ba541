import { z } from 'zod';
import type { Lease } from '../../bridge/control.js';
import { Refusal } from '../../support/errors.js';
import { parseJsonRequest, parseRequest } from '../../support/schema.js';
import { quote } from '../../support/text.js';

/** RobWorld takes what is missing or null as 0, and true as 1. */
const speed = z.number().nullish().transform(Number).default(0);
const intensity = z.preprocess((value) => (typeof value === 'boolean' ? Number(value) : value), speed);

const CONNECT = z.object({ connect: z.string(), observe: z.boolean().default(false) });
const COMMAND = z.object({
  cmd: z.enum(['getSensors', 'getCameraImage', 'setSpeed', 'setLedRing', 'setLedsIntensity']),
});
const SET_SPEED = z.object({ leftSpeed: speed, rightSpeed: speed });
const SET_LED_RING = z.object({ estado: intensity });
const SET_LEDS = z.object({ leds: z.array(intensity).nullish() });

export type Command =
  { readonly kind: 'getSensors' | 'getCameraImage' } | { readonly kind: 'change'; apply(lease: Lease): void };

function parseObject(text: string): object {
  const request = parseJsonRequest(text);
  if (typeof request === 'object' && request !== null && !Array.isArray(request)) return request;
  throw new Refusal(`The request is ${quote(request)}. Send one JSON object, in { }.`);
}

export function parseConnect(text: string): z.output<typeof CONNECT> {
  const request = parseObject(text);
  if ('connect' in request) return parseRequest(CONNECT, request);
  throw new Refusal(`The first request is ${quote(request)}. Begin with {"connect": NAME}.`);
}

export function parseCommand(text: string): Command {
  const request = parseObject(text);
  const { cmd } = parseRequest(COMMAND, request);
  switch (cmd) {
    case 'getSensors':
    case 'getCameraImage':
      return { kind: cmd };
    case 'setSpeed': {
      const { leftSpeed: left, rightSpeed: right } = parseRequest(SET_SPEED, request);
      return { kind: 'change', apply: (lease) => lease.setSpeed({ left, right }) };
    }
    case 'setLedRing': {
      const { estado } = parseRequest(SET_LED_RING, request);
      return { kind: 'change', apply: (lease) => lease.setLeds([estado === 0 ? 0 : 1]) };
    }
    case 'setLedsIntensity': {
      const { leds } = parseRequest(SET_LEDS, request);
      return { kind: 'change', apply: (lease) => lease.setLeds(leds ?? []) };
    }
  }
}
