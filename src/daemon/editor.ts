import { accessSync, constants } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { editorRoutes } from '../servers/web/routes/editor.js';
import { packagePath } from '../support/files.js';
import type { DaemonContext, Service } from './service.js';
import { namedStateFolder } from './state/folder.js';

/** Saves beside the world that was opened. A shipped one's folder is not the user's, and a service's is read-only. */
export function serveEditor({ editor, config }: DaemonContext): Promise<Service> {
  const own = resolve(dirname(editor.document.files.path));
  // Nobody would find a world again in the hidden folder that is the default.
  const stateFolder = namedStateFolder(config);
  const elsewhere = stateFolder ? join(stateFolder, 'worlds') : '.';
  const folder = own !== packagePath('worlds') && isWritable(own) ? own : resolve(elsewhere);
  return Promise.resolve({ routes: editorRoutes(editor, folder) });
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
