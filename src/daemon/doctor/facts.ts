import type { Listener } from '../plan.js';

// What the doctor has found out about a machine. It is plain data, so that any machine can be judged in a test.

export interface Account {
  readonly name: string;
  /** Those of this login. */
  readonly groups: readonly string[];
  /** Those that the next login would have. */
  readonly grantedGroups: readonly string[];
}

/** A serial port or a webcam. */
export interface DeviceFile {
  readonly path: string;
  /** Undefined if there is no such file. */
  readonly access?: {
    readonly isOpenToUser: boolean;
    /** The group that may read and write it, if one may. */
    readonly group: string | undefined;
    /** The programs that have it open, as far as this user can see. */
    readonly holders: readonly string[];
  };
}

export interface CameraFacts {
  readonly label: string;
  /** Only for a webcam. */
  readonly file?: DeviceFile;
  /** The size of the frame that came, or why none did. Undefined if it could not be tried. */
  readonly frame?: { readonly size: string } | { readonly fault: string };
}

export interface FolderFacts {
  readonly option: string;
  readonly path: string;
  /** What would keep the daemon from using it, whoever runs that. */
  readonly obstacle?: string;
  readonly isWritable: boolean;
  readonly freeBytes: number;
}

export interface Facts {
  readonly user: Account;
  /** Undefined unless the systemd service is installed. */
  readonly service?: {
    readonly groups: readonly string[];
    readonly isRunning: boolean;
    /** Those that its unit lets it write in, besides its own. */
    readonly writableFolders: readonly string[];
  };
  /** Whether the settings are those of the service, whose own user must then be able to follow them. */
  readonly isForService: boolean;
  /** Why a daemon would refuse them. */
  readonly settingsFaults?: readonly string[];
  /** Those that the settings name, and those that look like a robot's. */
  readonly serialPorts: readonly DeviceFile[];
  /** The daemon needs it to take a serial port for itself alone. */
  readonly hasPerl: boolean;
  readonly modemManager: { readonly isRunning: boolean; readonly hasOurRules: boolean };
  readonly bluetooth: {
    readonly isNeeded: boolean;
    readonly hasAdapter: boolean;
    readonly isBlocked: boolean;
    readonly hasRawSockets: boolean;
  };
  readonly listeners: readonly (Listener & { readonly fault?: string })[];
  /** Why ffmpeg does not start, and what to do. */
  readonly ffmpegFault?: string;
  /** Undefined unless the settings name a real one. */
  readonly camera?: CameraFacts;
  readonly folders: readonly FolderFacts[];
}
