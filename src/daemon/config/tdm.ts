import { z } from 'zod';
import { port, token } from './values.js';

export const TDM_OPTIONS = {
  tdm: z
    .boolean()
    .default(false)
    .describe('Be a Thymio Device Manager, for Thymio Suite, Thonny and tdmclient'),
  'tdm-port': port.default(8596).describe('The device manager’s TCP port'),
  'tdm-ws-port': port.default(8597).describe('The device manager’s WebSocket port'),
  'tdm-password': token
    .optional()
    .describe(
      'What every client of the device manager must give. Web apps that know it may move physical robots',
    ),
  'tdm-announce': z
    .boolean()
    .default(true)
    .describe('Let Thymio Suite find the device manager by zeroconf; --no-tdm-announce turns that off'),
};
