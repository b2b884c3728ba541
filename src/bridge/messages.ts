import { EventEmitter } from 'eventemitter3';
import type { Arena } from '../arena/arena.js';
import { type Reception, receptionsOf } from '../arena/messages.js';
import type { Robot } from '../arena/robot.js';

export interface Heard extends Reception {
  readonly sender: Robot;
  readonly value: number;
}

/** The one medium for messages between robots, whether a script sends them or a program's `prox.comm`. */
export class Messages extends EventEmitter<{ heard: [heard: Heard] }> {
  constructor(private readonly host: { readonly arena: Arena }) {
    super();
  }

  send(sender: Robot, value: number): void {
    for (const reception of receptionsOf(this.host.arena, sender))
      this.emit('heard', { ...reception, sender, value });
  }
}
