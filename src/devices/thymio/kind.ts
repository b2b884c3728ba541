import { onDemand, type RobotKind } from '../kind.js';
import { THYMIO_MODEL } from '../../models/thymio.js';

export const THYMIO: RobotKind = {
  title: 'Thymio II',
  noun: 'a Thymio',
  model: THYMIO_MODEL,
  marker: { size: 7, height: 5.3 },
  runsAseba: true,
  hardware: {
    protocols: { aseba: {} },
    stopsByItself: true,
    hasNodeIds: true,
    loadDriver: onDemand(async () => (await import('./driver-module.js')).THYMIO_DRIVER),
    loadEmulator: onDemand(async () => {
      const { EmulatedThymio } = await import('./emulator/thymio.js');
      return ({ nodeId, seed }) => new EmulatedThymio({ nodeId, seed });
    }),
  },
};
