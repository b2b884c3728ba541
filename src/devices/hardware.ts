import { EPUCK, THYMIO } from '../models/built-in.js';
import type { RobotModel } from '../models/model.js';

export interface Protocol {
  /** The one kind of link that carries it. It is then never probed for. */
  readonly onlyOver?: 'ble' | 'tcp';
  /** The robot takes only a few connections in all until it is switched off. */
  readonly hasFewConnections?: boolean;
}

/** What is needed to check a `--device`. The code that drives or emulates one is in `drivers.ts`. */
export interface Hardware {
  readonly model: Pick<RobotModel, 'type' | 'title' | 'noun'>;
  /** By their names in profiles. */
  readonly protocols: Readonly<Record<string, Protocol>>;
  /** Whether it stops once its link is gone. */
  readonly stopsByItself: boolean;
  /** Several share a link, and `?node=` tells them apart. */
  readonly hasNodeIds?: boolean;
  readonly hasBluetooth?: boolean;
  /** The words that `robobridge emulate` takes for it besides its type. */
  readonly variants?: readonly string[];
}

/** What a device can be. The first is what `--device emulated` is if nothing says otherwise. */
export const HARDWARE: Hardware[] = [
  { model: THYMIO, protocols: { aseba: {} }, stopsByItself: true, hasNodeIds: true },
  {
    model: EPUCK,
    protocols: {
      asercom: {},
      'epuck2-ble': { onlyOver: 'ble' },
      'epuck2-wifi': { onlyOver: 'tcp', hasFewConnections: true },
    },
    stopsByItself: false,
    hasBluetooth: true,
    variants: ['epuck1', 'epuck2-wifi'],
  },
];

export const deviceTypes = (): string[] => HARDWARE.map(({ model }) => model.type);

/** For a type that has been checked against `deviceTypes`. */
export function hardwareOf(type: string): Hardware {
  const hardware = HARDWARE.find(({ model }) => model.type === type);
  if (!hardware) throw new RangeError(`A robot of the type ${type} can only be virtual.`);
  return hardware;
}
