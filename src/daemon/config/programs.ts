import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { StartProgram } from '../../program-files/assignment.js';
import { list } from './values.js';

export const PROGRAM_OPTIONS = {
  program: list
    .default([])
    .describe(
      '[ROBOT=]FILE of an Aseba program to run at the start; without ROBOT, on every other Thymio. Repeatable',
    ),
};

export type { StartProgram };

/** A file's own name may hold "=". */
export function parseStartProgram(text: string, folder = '.'): StartProgram {
  const [, robot, file] = (existsSync(resolve(folder, text)) ? null : /^([^=]+)=(.+)$/s.exec(text)) ?? [];
  return { robot: robot?.trim(), path: resolve(folder, file?.trim() ?? text) };
}
