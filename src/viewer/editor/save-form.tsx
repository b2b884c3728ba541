import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Refused, showFailure } from '../api/requests.js';
import { showMessage } from '../messages.js';
import { Callout, submitting, textOf } from '../panels/parts.js';
import { Question } from '../panels/question.js';
import { joined, listOf } from '../panels/words.js';
import type { Editor } from './editor.js';
import type { WorldElement } from './elements.js';

/** Saves the world beside its file, or gives it up for an empty one or the file's. It asks before it loses work. */
export function SaveForm({ editor }: { editor: Editor }): VNode {
  const { document } = editor;
  const [taken, setTaken] = useState<string>();
  const [isNew, setIsNew] = useState(false);
  const [waiting, setWaiting] = useState<{ readonly run: () => unknown }>();
  const fileName = isNew ? 'new-world.json' : document.file.replace(/(\.\w+)?$/, '.json');
  const giveUp = (replace: () => Promise<boolean>, isEmpty = false): void => {
    const run = async (): Promise<void> => {
      setWaiting(undefined);
      if (await replace()) setIsNew(isEmpty);
    };
    if (document.isSaved) void run();
    else setWaiting({ run });
  };
  const save = async (name: string, overwrite: boolean): Promise<void> => {
    setTaken(undefined);
    try {
      const { file, kept } = await document.save(name, overwrite);
      setIsNew(false);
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
      {document.hasEditsAside && (
        <div id="set-aside" class="heading">
          <Callout tone="warn">The file was opened again, without the changes that were not saved.</Callout>
          <button onClick={() => giveUp(() => document.restore())}>Bring them back</button>
        </div>
      )}
      <form
        class="fields"
        onSubmit={submitting((fields) => save(textOf(fields, 'name'), false))}
        onInput={() => setTaken(undefined)}
      >
        <label>
          File{!document.isSaved && <span id="unsaved"> · not saved</span>}
          <input key={fileName} name="name" type="text" required defaultValue={fileName} />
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
        <Question
          id="overwrite"
          answers={['Replace it', 'Keep it']}
          onGo={() => void save(taken, true)}
          onStay={() => setTaken(undefined)}
        >
          {taken} exists already.
        </Question>
      )}
      <div class="buttons">
        <button onClick={() => giveUp(() => editor.empty(), true)}>New empty world</button>
        {!document.isSaved && (
          <button onClick={() => giveUp(() => document.revert())}>Back to the file</button>
        )}
      </div>
      {waiting && (
        <Question
          id="discarding"
          answers={['Discard them', 'Keep them']}
          onGo={waiting.run}
          onStay={() => setWaiting(undefined)}
        >
          The changes are not saved.
        </Question>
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
