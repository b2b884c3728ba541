import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Refused, showFailure } from '../api/requests.js';
import { showMessage } from '../messages.js';
import { Callout, submitting, takeFocus, textOf } from '../panels/parts.js';
import type { WorldDocument } from './world-document.js';

/** Saves the world beside its file, and asks before it replaces one. */
export function SaveForm({ document }: { document: WorldDocument }): VNode {
  const [taken, setTaken] = useState<string>();
  const fileName = document.file.replace(/(\.\w+)?$/, '.json');
  const save = async (name: string, overwrite: boolean): Promise<void> => {
    setTaken(undefined);
    try {
      showMessage(`Saved as ${await document.save(name, overwrite)}`, { tone: 'good' });
    } catch (error) {
      if (error instanceof Refused && error.status === 409 && !overwrite) setTaken(name);
      else showFailure(error);
    }
  };
  return (
    <section id="saving">
      <form
        class="fields"
        onSubmit={submitting((fields) => save(textOf(fields, 'name'), false))}
        onInput={() => setTaken(undefined)}
      >
        <label>
          File{!document.isUnchanged && <span id="unsaved"> · not saved</span>}
          <input name="name" type="text" required defaultValue={fileName} />
        </label>
        <button>Save</button>
        <a href="api/world/file" download={fileName} title="To this computer">
          Download
        </a>
      </form>
      {taken !== undefined && (
        <div id="overwrite" class="heading" role="alert">
          <Callout tone="warn">{taken} exists already.</Callout>
          <button onClick={() => void save(taken, true)}>Replace it</button>
          <button ref={takeFocus} onClick={() => setTaken(undefined)}>
            Keep it
          </button>
        </div>
      )}
    </section>
  );
}
