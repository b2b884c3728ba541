import type { ServerContext } from '../servers/context.js';
import type { Route } from '../servers/web/router.js';
import type { WorldEditor } from '../background/world-editor.js';
import type { Configuration } from './config/configuration.js';

export interface DaemonContext extends ServerContext {
  readonly config: Configuration;
  readonly editor: WorldEditor;
  /** Where the listeners for robots' clients go. */
  readonly host: string;
  /** Where what outlives a restart is kept, if anywhere. */
  readonly stateFolder: string | undefined;
}

/** A part of the daemon that has been started, such as a server. */
export interface Service {
  /** Lines for the log, which tell users where to connect. */
  readonly announcements?: readonly string[];
  /** What it adds to the web API. */
  readonly routes?: readonly Route[];
  /** Its clients by protocol, for the metrics. */
  clientCounts?(): Record<string, number>;
  /** Awaited once the devices have been tried, before the daemon says that it is ready. It must end by itself. */
  ready?(): Promise<void>;
  close?(): unknown;
}

/** Gives nothing if the configuration does not ask for it. */
export type StartService = (context: DaemonContext) => Promise<Service | undefined>;
