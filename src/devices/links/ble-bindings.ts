import type { EventEmitter } from 'node:events';

// noble has no setting for any of this, so these are its inner parts, and its version is held.

interface Hci extends EventEmitter {
  readonly _socket: { reset?: () => void; waitForReset?: (reply: Buffer) => void };
  isUserChannel(): boolean;
  reset(): void;
}

interface Bindings extends EventEmitter {
  onStateChange(state: string): void;
}

/** The states that noble explains on standard output, which is for results. */
const PRINTED_STATES = ['unauthorized', 'unsupported'];
const RESET_COMPLETE = Buffer.from('040e0401030c00', 'hex');

export async function loadFromNoble<Exported>(file: string): Promise<Exported> {
  return ((await import(`noble/${file}`)) as { default: Exported }).default;
}

/**
 * noble's HCI bindings, but silent and without HCI_Reset. noble sends that as it starts and before each first
 * connection, and it drops all of the adapter's links: rfcomm e-pucks, which roll on, and the user's keyboard.
 *
 * An adapter that the user has set aside for this process alone (on a UART, or on a user channel) carries no
 * other link. It is still reset as it opens, which frees robots from a killed daemon, unless `onlyToListen`.
 */
export async function hciBindings(onlyToListen: boolean): Promise<object> {
  const Base = await loadFromNoble<new (options: object) => Bindings>('lib/hci-socket/bindings.js');
  class SilentBindings extends Base {
    override onStateChange(state: string): void {
      if (PRINTED_STATES.includes(state)) this.emit('stateChange', state);
      else super.onStateChange(state);
    }
  }

  // The bindings make their `Hci` and start it in one call, so this is the only moment in between.
  let hci: Hci | undefined;
  return Object.defineProperty(new SilentBindings({}), '_hci', {
    get: () => hci,
    set: (made: Hci) => removeResets((hci = made), onlyToListen),
  });
}

function removeResets(hci: Hci, onlyToListen: boolean): void {
  if (hci.isUserChannel() && !onlyToListen) return;
  hci.reset = () => void hci.emit('reset');
  const socket = hci._socket;
  // The UART driver counts as up once it has seen the answer to a reset.
  if (onlyToListen && socket.waitForReset)
    socket.reset = () => void setImmediate(() => socket.waitForReset?.(RESET_COMPLETE));
}
