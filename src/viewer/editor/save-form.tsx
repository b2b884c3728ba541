import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Refused, showFailure } from '../api/requests.js';
import { showMessage } from '../messages.js';
import { Callout, submitting, takeFocus, textOf } from '../panels/parts.js';
import { joined, listOf } from '../panels/words.js';
import type { WorldElement } from './elements.js';
import type { WorldDocument } from './world-document.js';

/** Saves the world beside its file, and asks before it replaces one. */
export function SaveForm({ document }: { document: WorldDocument }): VNode {
  const [taken, setTaken] = useState<string>();
  const fileName = document.file.replace(/(\.\w+)?$/, '.json');
  const save = async (name: string, overwrite: boolean): Promise<void> => {
    setTaken(undefined);
    try {
      const { file, kept } = await document.save(name, overwrite);
      showMessage(joined('\n', `Saved as ${file}`, kept && `The file before is kept as ${kept}`), {
        tone: 'good',
      });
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
          File{!document.isSaved && <span id="unsaved"> · not saved</span>}
          <input name="name" type="text" required defaultValue={fileName} />
        </label>
        <button>Save</button>
        <a
          href="api/world/file"
          download={fileName}
          title="To this computer"
          onClick={() => warnOfOtherFiles(document.elements)}
        >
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

function warnOfOtherFiles(elements: readonly WorldElement[]): void {
  const paths = elements
    .flatMap(({ ground, level, program }) => [ground, level, program])
    .filter((path) => typeof path === 'string');
  const names = listOf([...new Set(paths.filter(Boolean))]);
  if (names) showMessage(`This world also needs ${names}, which the download does not hold.`);
}
