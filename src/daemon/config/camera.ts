import { z } from 'zod';
import { typedNumber } from '../../support/schema.js';
import { path } from './paths.js';
import { text } from './values.js';

/** A height in metres or in millimetres falls outside these. */
const centimetres = z
  .number()
  .refine((height) => height >= 30 && height <= 1000, 'must be in centimetres, from 30 to 1000');

export const CAMERA_OPTIONS = {
  camera: text
    .optional()
    .describe(
      'An overhead camera that tracks the real robots: /dev/video0, http://..., rtsp://... or emulated',
    ),
  'camera-height': typedNumber(centimetres)
    .optional()
    .describe('Centimetres from the table up to the camera’s lens'),
  'camera-delay': typedNumber(
    z.number().refine((delay) => delay >= 0 && delay <= 1, 'must be in seconds, from 0 to 1'),
  )
    .optional()
    .describe('Seconds from a frame’s exposure to its arrival; estimated if it is not given'),
  markers: path.optional().describe('A JSON file that changes the markers’ numbers, sizes and places'),
};
