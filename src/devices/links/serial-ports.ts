import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Failure, messageOf } from '../../support/errors.js';

const BY_PATH = '/dev/serial/by-path';

export interface UsbId {
  readonly vendor: string;
  readonly product: string;
}

export interface SerialPortInfo {
  readonly path: string;
  /** A name that follows the USB socket, and so outlasts a restart. Else the same as `path`. */
  readonly stablePath: string;
  readonly usb: UsbId | undefined;
}

/** Where a path leads, so that two names of one port count as one. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

export function isBluetoothSerial(path: string): boolean {
  return /^\/dev\/rfcomm\d+$/.test(path);
}

/** Opens none of them. Fails on a Linux without udev. */
export async function listSerialPorts(): Promise<SerialPortInfo[]> {
  const { SerialPort } = await import('serialport');
  const aliases = existsSync(BY_PATH) ? readdirSync(BY_PATH).map((name) => join(BY_PATH, name)) : [];
  const ports = await SerialPort.list().catch((error: unknown) => {
    throw new Failure(`${messageOf(error)}. Install udev, or look for the port under /dev.`);
  });
  return ports.map(({ path, vendorId, productId }) => ({
    path,
    stablePath: aliases.find((alias) => realPath(alias) === path) ?? path,
    usb:
      vendorId && productId
        ? { vendor: vendorId.toLowerCase(), product: productId.toLowerCase() }
        : undefined,
  }));
}

/** Undefined for a port that is not on USB, or of which the system says nothing. */
export async function usbIdOf(path: string): Promise<UsbId | undefined> {
  // Windows' ports have names that are no files.
  if (isAbsolute(path) && !existsSync(path)) return undefined;
  const ports = await listSerialPorts().catch(() => []);
  return ports.find((port) => realPath(port.path) === realPath(path))?.usb;
}
