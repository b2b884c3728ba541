import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { LONGEST_PROGRAM_FILE } from '../../aseba/compiler/program-file.js';
import { messageOf } from '../../support/errors.js';
import { showMessage } from '../messages.js';
import type { Viewer } from '../viewer.js';
import { type Draft, draftsIn, FIRST_DRAFT, toDownload } from './draft.js';

interface FileButtonsProps {
  readonly viewer: Viewer;
  readonly draft: Draft;
  readonly onReplace: (draft: Draft) => void;
}

async function readDrafts(file: File): Promise<ReturnType<typeof draftsIn>> {
  if (file.size > LONGEST_PROGRAM_FILE)
    throw new Error(`${file.name} has over 1 MB, which is more than any program.`);
  const text = await file.text();
  if (text.includes('\0'))
    throw new Error(`${file.name} is not UTF-8 text. Open an .aesl file, or plain Aseba source.`);
  return draftsIn(text, file.name);
}

/** Opens, saves and starts afresh. What was in the editor can always be had back. */
export function FileButtons({ viewer, draft, onReplace }: FileButtonsProps): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const [choices, setChoices] = useState<ReturnType<typeof draftsIn>>([]);

  const replace = (next: Draft, news: string): void => {
    setChoices([]);
    onReplace(next);
    showMessage(news, { tone: 'accent', action: { label: 'Undo', run: () => onReplace(draft) } });
  };
  const take = (next: Draft): void => replace(next, `${next.fileName} was opened.`);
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
  };
  useEffect(() => {
    open(viewer.droppedFile);
    viewer.droppedFile = undefined;
  }, [viewer.droppedFile]);

  return (
    <>
      <div class="heading">
        <h2 id="file-name">{draft.fileName}</h2>
        <button onClick={() => replace({ ...FIRST_DRAFT, source: '' }, 'The editor was emptied.')}>
          New
        </button>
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
