import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { LONGEST_PROGRAM_FILE } from '../../aseba/compiler/program-file.js';
import { messageOf } from '../../support/errors.js';
import { decodeText } from '../../support/text.js';
import { showMessage } from '../messages.js';
import { Question } from '../panels/question.js';
import type { Viewer } from '../viewer.js';
import { type Draft, draftsIn, EMPTY_DRAFT, holdsWork, toAesl, toDownload } from './draft.js';

interface FileButtonsProps {
  readonly viewer: Viewer;
  readonly draft: Draft;
  readonly onReplace: (draft: Draft) => void;
}

async function readDrafts(file: File): Promise<ReturnType<typeof draftsIn>> {
  if (file.size > LONGEST_PROGRAM_FILE)
    throw new Error(`${file.name} has over 1 MB, which is more than any program.`);
  return draftsIn(decodeText(new Uint8Array(await file.arrayBuffer()), file.name), file.name);
}

/** Opens, downloads and starts afresh. It asks before it replaces what is in no file. */
export function FileButtons({ viewer, draft, onReplace }: FileButtonsProps): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const [choices, setChoices] = useState<ReturnType<typeof draftsIn>>([]);
  const [waiting, setWaiting] = useState<Draft>();
  // A file is read, and an Undo is pressed, long after the drawing that set it up.
  const newest = useRef(draft);
  newest.current = draft;

  const replace = (next: Draft): void => {
    const before = newest.current;
    setWaiting(undefined);
    onReplace((newest.current = next));
    // The second click of a double click must leave the first one's Undo.
    if (next.fileName === before.fileName && toAesl(next) === toAesl(before)) return;
    showMessage(next === EMPTY_DRAFT ? 'The editor was emptied.' : `${next.fileName} was opened.`, {
      tone: 'accent',
      action: { label: 'Undo', run: () => onReplace(before) },
      isOver: () => newest.current !== next,
    });
  };
  const take = (next: Draft): void => {
    setChoices([]);
    if (holdsWork(newest.current)) setWaiting(next);
    else replace(next);
  };
  const open = (file: File | undefined): void => {
    if (!file) return;
    readDrafts(file).then(
      (found) => (found.length === 1 && found[0] ? take(found[0].draft) : setChoices(found)),
      (error: unknown) => showMessage(messageOf(error)),
    );
  };
  const save = (): void => {
    const { text, hasOldBlocks } = toDownload(draft);
    if (hasOldBlocks)
      showMessage(
        'The file keeps its blocks as they were. VPL and Blockly will not show what you have typed.',
      );
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement('a'), {
      href,
      download: draft.fileName.replace(/(\.\w+)?$/, '.aesl'),
    }).click();
    URL.revokeObjectURL(href);
    onReplace({ ...draft, isInFile: true });
  };
  useEffect(() => {
    open(viewer.droppedFile);
    viewer.droppedFile = undefined;
  }, [viewer.droppedFile]);

  return (
    <>
      <div class="heading">
        <h2 id="file-name">{draft.fileName}</h2>
        <button onClick={() => take(EMPTY_DRAFT)}>New</button>
        <button
          title="An .aesl file. You can also drop it on the page."
          onClick={() => picker.current?.click()}
        >
          Open
        </button>
        <button title="As an .aesl file" onClick={save}>
          Download
        </button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ currentTarget }) => {
            open(currentTarget.files?.[0]);
            currentTarget.value = '';
          }}
        />
      </div>
      {waiting && (
        <Question
          id="replacing"
          answers={['Replace them', 'Keep them']}
          onGo={() => replace(waiting)}
          onStay={() => setWaiting(undefined)}
        >
          {holdsWork(draft) ? 'Your changes are not downloaded.' : 'Your changes are downloaded.'}
        </Question>
      )}
      {choices.length > 0 && (
        <div id="nodes" class="buttons">
          <small>The file has several programs. Which one?</small>
          {choices.map((choice) => (
            <button onClick={() => take(choice.draft)}>{choice.nodeName}</button>
          ))}
        </div>
      )}
    </>
  );
}
