import type { RobotKind } from '../kind.js';
import { MARXBOT_MODEL } from '../../models/marxbot.js';

export const MARXBOT: RobotKind = { title: 'marXbot', noun: 'a marXbot', model: MARXBOT_MODEL };
