import type english from './program/en.json';
import { textsOf } from './texts.js';

export const t = textsOf<typeof english>('program');
