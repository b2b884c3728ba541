import { clamp } from '../../support/numbers.js';

/** The most centimetres that one twin's uncertainty adds to the margin. */
const MOST_EXTRA_MARGIN = 5;
/** Centimetres of uncertainty that `--margin` already allows each of two robots. */
const ALLOWED = 1;
/** Without a camera, uncertainty grows for ever, and keeping all of it clear would soon leave no room to drive. */
const UNSEEN = { allowed: 10, share: 0.1, most: 2 };

/** The centimetres that a twin with this uncertainty adds to the margin between real robots. */
export function extraMargin(uncertainty: number, isSighted: boolean): number {
  if (isSighted) return clamp(uncertainty - ALLOWED, 0, MOST_EXTRA_MARGIN);
  return clamp((uncertainty - UNSEEN.allowed) * UNSEEN.share, 0, UNSEEN.most);
}
