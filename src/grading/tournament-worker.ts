import { serve } from '../trials/pool.js';
import type { Plan } from './grade.js';
import { playPairing } from './tournament.js';

await serve((plan: Plan) => (pairing) => playPairing(plan, pairing));
