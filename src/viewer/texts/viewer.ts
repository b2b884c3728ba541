import { textsOf } from './texts.js';
import type english from './viewer/en.json';

export const t = textsOf<typeof english>('viewer');
