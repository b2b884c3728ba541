import type english from './blocks/en.json';
import { textsOf } from './texts.js';

export const t = textsOf<typeof english>('blocks');
