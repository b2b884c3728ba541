import { constants, existsSync, statfsSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, resolve } from 'node:path';
import { listSerialPorts, realPath } from '../../devices/links/serial-ports.js';
import { destinationOf } from '../../recording/destination.js';
import { profileByUsbId } from '../../devices/profile.js';
import { listen } from '../../servers/listen.js';
import { systemClock, within } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import { secondPictureOf } from '../../tracking/capture/capture.js';
import { requireFfmpeg, startFfmpeg } from '../../tracking/capture/ffmpeg.js';
import { parseCameraSource, type RealSource } from '../../tracking/capture/source.js';
import type { Configuration } from '../config/configuration.js';
import type { Listener, Plan } from '../plan.js';
import type { CameraFacts, DeviceFile, Facts, FolderFacts } from './facts.js';
import { isRunning, lookAtDeviceFile, mayAccess, namesIn, textOf, wordsOf } from './system.js';

const CAP_NET_RAW = 1n << 13n;
const UDEV_FOLDERS = ['/etc/udev/rules.d', '/usr/lib/udev/rules.d'];
/** Seconds. */
const WAIT_FOR_FRAME = 5;

/** Looks at this machine. It opens no robot's port, starts no Bluetooth adapter, and writes nothing. */
export async function examine({ config, listeners, faults }: Plan, isForService: boolean): Promise<Facts> {
  const [name = 'This user'] = wordsOf('id', '-un') ?? [];
  const serviceGroups = wordsOf('id', '-Gn', 'robobridge');
  const ffmpegFault = await faultOf(requireFfmpeg);
  return {
    user: { name, groups: wordsOf('id', '-Gn') ?? [], grantedGroups: wordsOf('id', '-Gn', name) ?? [] },
    service: serviceGroups && {
      groups: serviceGroups,
      isRunning: wordsOf('systemctl', 'is-active', 'robobridge') !== undefined,
      // A leading "-" or "+" says how systemd is to treat the path.
      writableFolders: (wordsOf('systemctl', 'show', '--value', '-p', 'ReadWritePaths', 'robobridge') ?? [])
        .filter(Boolean)
        .map((path) => resolve(path.replace(/^[-+]+/, ''))),
    },
    isForService,
    // Without a world, the settings are not meant to be whole.
    settingsFaults: config.world === undefined ? [] : faults.map(({ message }) => message),
    serialPorts: await lookAtSerialPorts(config),
    hasPerl: wordsOf('perl', '-e', '1') !== undefined,
    modemManager: {
      isRunning: isRunning('ModemManager'),
      hasOurRules: UDEV_FOLDERS.some((folder) => existsSync(`${folder}/70-robobridge.rules`)),
    },
    bluetooth: lookAtBluetooth(config),
    listeners: await Promise.all(listeners.map(tryListening)),
    ffmpegFault,
    camera: await lookAtCamera(config, ffmpegFault === undefined),
    folders: lookAtFolders(config),
  };
}

async function faultOf(action: () => unknown): Promise<string | undefined> {
  try {
    await action();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function lookAtSerialPorts({ devices }: Configuration): Promise<DeviceFile[]> {
  const named = devices.flatMap(({ address }) => (address.kind === 'serial' ? address.path : []));
  const listed = await listSerialPorts().catch(() => []);
  const robots = listed.filter(({ usb }) => usb && profileByUsbId(usb)).map(({ path }) => path);
  const byRealPath = new Map([...robots, ...named].map((path) => [realPath(path), path]));
  return Array.from(byRealPath.values(), lookAtDeviceFile);
}

function lookAtBluetooth({ devices }: Configuration): Facts['bluetooth'] {
  // An adapter on a serial port is none of the kernel's business.
  const isOnSerialPort = Boolean(process.env.BLUETOOTH_HCI_SOCKET_UART_PORT);
  const switches = namesIn('/sys/class/rfkill')
    .map((name) => `/sys/class/rfkill/${name}`)
    .filter((folder) => textOf(`${folder}/type`) === 'bluetooth');
  const capabilities = /^CapEff:\s*(\w+)/m.exec(textOf('/proc/self/status'))?.[1] ?? '0';
  return {
    isNeeded: devices.some(({ address }) => address.kind === 'ble'),
    hasAdapter: isOnSerialPort || namesIn('/sys/class/bluetooth').length > 0,
    isBlocked:
      !isOnSerialPort && switches.length > 0 && switches.every((folder) => textOf(`${folder}/state`) !== '1'),
    hasRawSockets: isOnSerialPort || (BigInt(`0x${capabilities}`) & CAP_NET_RAW) !== 0n,
  };
}

async function tryListening(listener: Listener): Promise<Facts['listeners'][number]> {
  const server = createServer((socket) => socket.destroy());
  const fault = await faultOf(() => listen(server, listener, `--${listener.option}`));
  server.close();
  return { ...listener, fault };
}

async function lookAtCamera({ camera }: Configuration, hasFfmpeg: boolean): Promise<CameraFacts | undefined> {
  const source = camera === undefined ? undefined : parseCameraSource(camera);
  if (!source || source.kind === 'emulated') return undefined;
  const file = source.kind === 'webcam' ? lookAtDeviceFile(source.address) : undefined;
  const isFree = !file || (file.access?.isOpenToUser === true && file.access.holders.length === 0);
  return { label: source.label, file, frame: hasFfmpeg && isFree ? await takeFrame(source) : undefined };
}

async function takeFrame({ ways, address }: RealSource): Promise<CameraFacts['frame']> {
  let fault = '';
  for (const options of ways) {
    const ffmpeg = startFfmpeg(options, address);
    const outcome = await within(systemClock, WAIT_FOR_FRAME, secondPictureOf(ffmpeg));
    ffmpeg.kill();
    if (typeof outcome === 'object') return { size: `${outcome.width} x ${outcome.height}` };
    fault = outcome ?? `none came within ${WAIT_FOR_FRAME} s`;
  }
  return { fault };
}

function lookAtFolders({ record, 'state-dir': stateFolder }: Configuration): FolderFacts[] {
  const destination = record === undefined ? undefined : destinationOf(record, {});
  const recordFolder = destination?.kind === 'file' ? dirname(destination.path) : destination?.path;
  return Object.entries({ record: recordFolder, 'state-dir': stateFolder }).flatMap(([option, folder]) => {
    if (folder === undefined) return [];
    const path = resolve(folder);
    let existing = path;
    while (!existsSync(existing)) existing = dirname(existing);
    const { bavail, bsize } = statfsSync(existing);
    const facts = {
      option,
      path,
      isWritable: mayAccess(existing, constants.W_OK),
      freeBytes: bavail * bsize,
    };
    if (!statSync(existing).isDirectory()) return { ...facts, obstacle: `${existing} is a file` };
    // A folder that is missing is made at the start, but not for a single recording.
    const mustExist = option === 'record' && destination?.kind === 'file';
    return mustExist && existing !== path ? { ...facts, obstacle: `${path} does not exist` } : facts;
  });
}
