import { explainAdapterState } from '../../devices/links/ble-noble.js';
import { formatEndpoint } from '../../servers/listen.js';
import { MEGABYTE } from '../../support/files.js';
import type { DeviceFile, Facts, FolderFacts } from './facts.js';

const SERVICE_FOLDER = '/var/lib/robobridge';
const INSTALL = 'sudo robobridge install-service';
/** A few hours of recording. */
const LITTLE_ROOM = 500 * MEGABYTE;

/** A note is about something that these settings do not need, or that may be as it should. */
export type Verdict = 'ok' | 'note' | 'problem';

export interface Finding {
  readonly subject: string;
  readonly verdict: Verdict;
  /** What was found and, unless all is well, its cure. */
  readonly text: string;
}

type Judgement = [Verdict, string];

export function diagnose(facts: Facts): Finding[] {
  const subjects: Record<string, Judgement[]> = {
    Settings: (facts.settingsFaults ?? []).map((fault) => ['problem', fault]),
    Groups: [judgeGroups(facts)],
    'Serial ports': judgeSerialPorts(facts),
    ModemManager: [judgeModemManager(facts)],
    'Bluetooth LE': [judgeBluetooth(facts)],
    'Network ports': judgeListeners(facts),
    ffmpeg: [
      facts.ffmpegFault ? [facts.camera ? 'problem' : 'note', facts.ffmpegFault] : ['ok', 'It is installed.'],
    ],
    Camera: judgeCamera(facts),
    Folders: facts.folders.map((folder) => judgeFolder(folder, facts)),
  };
  return Object.entries(subjects).flatMap(([subject, judgements]) =>
    judgements.map(([verdict, text]) => ({ subject, verdict, text })),
  );
}

function judgeGroups({ user, service, isForService }: Facts): Judgement {
  if (isForService && service) {
    const missing = ['dialout', 'video'].filter((group) => !service.groups.includes(group));
    if (missing.length === 0) return ['ok', 'The service is in dialout and video.'];
    return ['note', `The service is not in ${missing.join(' or ')}. Bring it up to date: ${INSTALL}`];
  }
  if (user.name === 'root')
    return ['note', 'root may open everything. Run this as the user who will run robobridge.'];
  if (user.groups.includes('dialout')) return ['ok', `${user.name} is in dialout.`];
  return [
    'note',
    `${user.name} is not in dialout, which serial ports usually need. ${joining('dialout', user)}`,
  ];
}

function joining(group: string, { name, grantedGroups }: Facts['user']): string {
  return grantedGroups.includes(group)
    ? `The group ${group} was given after this login: log out and in again.`
    : `Run "sudo usermod -aG ${group} ${name}", then log out and in again.`;
}

function judgeSerialPorts(facts: Facts): Judgement[] {
  const judgements = facts.serialPorts.map((port) => judgeDeviceFile(port, facts));
  if (judgements.length === 0)
    judgements.push(['note', 'No robot is plugged in. Plug one in and switch it on, and run this again.']);
  if (!facts.hasPerl)
    judgements.push([
      'note',
      'Without perl, other programs can open a port that is in use. Run: sudo apt install perl-base',
    ]);
  return judgements;
}

function judgeDeviceFile({ path, access }: DeviceFile, { user, service, isForService }: Facts): Judgement {
  if (!access)
    return ['problem', `${path} does not exist. Plug it in and switch it on, or correct the path.`];
  const { isOpenToUser, group, holders } = access;
  if (isForService && service) {
    if (!group || !service.groups.includes(group)) {
      return ['problem', `The service may not open ${path}. Run "${INSTALL}", and plug it in again.`];
    }
  } else if (!isOpenToUser) {
    // Joining the group root would cure this too, and open far more.
    const cure = group && group !== 'root' ? joining(group, user) : `Install the udev rules: ${INSTALL}`;
    return ['problem', `${user.name} may not open ${path}. ${cure}`];
  }
  if (holders.length === 0) return ['ok', `${path} may be opened.`];
  const verdict = holders.every((holder) => holder.startsWith('robobridge ')) ? 'note' : 'problem';
  return [
    verdict,
    `${path} is held by ${holders.join(' and ')}. Only one program can use it: end the other first.`,
  ];
}

function judgeModemManager({ modemManager, serialPorts }: Facts): Judgement {
  if (!modemManager.isRunning) return ['ok', 'It is not running.'];
  if (modemManager.hasOurRules) return ['ok', 'The udev rules keep it off the robots.'];
  return [
    serialPorts.length > 0 ? 'problem' : 'note',
    `It takes each new serial port for a modem, which jams a Thymio. Install the udev rules with "${INSTALL}", ` +
      'or run "sudo systemctl disable --now ModemManager".',
  ];
}

function judgeBluetooth({ bluetooth, isForService }: Facts): Judgement {
  const { isNeeded, hasAdapter, isBlocked, hasRawSockets } = bluetooth;
  // The unit gives the service its right.
  const lacksRight = !hasRawSockets && !isForService;
  const state = !hasAdapter
    ? 'unsupported'
    : isBlocked
      ? 'poweredOff'
      : lacksRight
        ? 'unauthorized'
        : undefined;
  if (!state) return ['ok', 'There is an adapter, and it may be used.'];
  const explanation = explainAdapterState(state);
  return isNeeded
    ? ['problem', `A ble: device is named, but ${explanation}`]
    : ['note', `Only for ble: devices: ${explanation}`];
}

function judgeListeners({ listeners, service, isForService }: Facts): Judgement[] {
  const free = listeners.filter(({ fault }) => !fault).map(formatEndpoint);
  const faults = listeners.flatMap(({ fault, name }): Judgement[] => {
    if (!fault) return [];
    if (!service?.isRunning) return [['problem', `For ${name}: ${fault}`]];
    return [
      [
        isForService ? 'note' : 'problem',
        `For ${name}: ${fault} The service is running, and may be the one.`,
      ],
    ];
  });
  return free.length > 0 ? [['ok', `Free: ${free.join(', ')}.`], ...faults] : faults;
}

function judgeCamera(facts: Facts): Judgement[] {
  if (!facts.camera) return [];
  const { label, file, frame } = facts.camera;
  const access = file && judgeDeviceFile(file, facts);
  if (access && (access[0] !== 'ok' || !frame)) return [access];
  if (!frame) return [];
  if ('size' in frame) return [['ok', `${label} gives frames of ${frame.size} pixels.`]];
  const cure = file
    ? 'A webcam often has two paths, of which only the lower gives pictures.'
    : 'Check its address and password.';
  return [['problem', `${label} gives no frame: ${frame.fault}. ${cure}`]];
}

function judgeFolder(
  { option, path, obstacle, isWritable, freeBytes }: FolderFacts,
  { user, service, isForService }: Facts,
): Judgement {
  if (obstacle) return ['problem', `${obstacle}. Choose another folder for ${option}.`];
  const allowed = [SERVICE_FOLDER, ...(service?.writableFolders ?? [])];
  if (isForService && !allowed.some((folder) => `${path}/`.startsWith(`${folder}/`))) {
    return [
      'problem',
      `The service may not write in ${path}. Move ${option} into ${SERVICE_FOLDER}, or add ` +
        `ReadWritePaths=${path} with "systemctl edit robobridge".`,
    ];
  }
  if (!isForService && !isWritable) {
    return ['problem', `${user.name} may not write in ${path}. Choose another folder for ${option}.`];
  }
  const room = `${path} has ${Math.floor(freeBytes / MEGABYTE)} MB free.`;
  return freeBytes < LITTLE_ROOM
    ? ['note', `${room} Make room, or choose another disk for ${option}.`]
    : ['ok', room];
}
