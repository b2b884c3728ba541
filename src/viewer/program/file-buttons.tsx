import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { LONGEST_PROGRAM_FILE } from '../../aseba/compiler/program-file.js';
import { messageOf } from '../../support/errors.js';
import { decodeText } from '../../support/text.js';
import { showMessage } from '../messages.js';
import { Question } from '../panels/question.js';
import { type Draft, draftsIn, holdsWork, newDraft, textOf, toDownload } from './draft.js';
import { type LanguageName, LANGUAGES } from './languages.js';

interface FileButtonsProps {
  readonly drafts: Readonly<Record<LanguageName, Draft>>;
  readonly language: LanguageName;
  /** Each new one is opened, as if the user had picked it. */
  readonly offered: File | Draft | undefined;
  /** They stand before the file's name. */
  readonly children: ComponentChildren;
  readonly onReplace: (draft: Draft) => void;
}

async function readDrafts(file: File): Promise<ReturnType<typeof draftsIn>> {
  if (file.size > LONGEST_PROGRAM_FILE)
    throw new Error(`${file.name} has over 1 MB, which is more than any program.`);
  return draftsIn(decodeText(new Uint8Array(await file.arrayBuffer()), file.name), file.name);
}

/** Opens, downloads and starts afresh. It asks before it replaces what is in no file. */
export function FileButtons({ drafts, language, offered, onReplace, children }: FileButtonsProps): VNode {
  const draft = drafts[language];
  const picker = useRef<HTMLInputElement>(null);
  const [choices, setChoices] = useState<ReturnType<typeof draftsIn>>([]);
  const [waiting, setWaiting] = useState<Draft>();
  // A file is read, and an Undo is pressed, long after the drawing that set it up.
  const newest = useRef(drafts);
  newest.current = drafts;

  const replace = (next: Draft): void => {
    const before = newest.current[next.language];
    setWaiting(undefined);
    newest.current = { ...newest.current, [next.language]: next };
    onReplace(next);
    // The second click of a double click must leave the first one's Undo.
    if (next.fileName === before.fileName && textOf(next) === textOf(before)) return;
    const isEmpty = next.source === LANGUAGES[next.language].empty;
    showMessage(isEmpty ? 'The editor was emptied.' : `${next.fileName} was opened.`, {
      tone: 'accent',
      action: { label: 'Undo', run: () => onReplace(before) },
      isOver: () => newest.current[next.language].source !== next.source,
    });
  };
  const take = (next: Draft): void => {
    setChoices([]);
    if (holdsWork(newest.current[next.language])) setWaiting(next);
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
      download: draft.fileName.replace(/(\.\w+)?$/, LANGUAGES[language].ending),
    }).click();
    URL.revokeObjectURL(href);
    onReplace({ ...draft, isInFile: true });
  };
  useEffect(() => {
    if (offered instanceof File) open(offered);
    else if (offered) take(offered);
  }, [offered]);

  return (
    <>
      <div class="heading">
        {children}
        <h2 id="file-name">{draft.fileName}</h2>
        <button onClick={() => take(newDraft(language))}>New</button>
        <button
          title="A .blocks, .py or .aesl file. You can also drop it on the page."
          onClick={() => picker.current?.click()}
        >
          Open
        </button>
        <button title={`As a file that ends in ${LANGUAGES[language].ending}`} onClick={save}>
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
          Your changes{waiting.language !== language && ` in ${LANGUAGES[waiting.language].title}`} are
          {holdsWork(drafts[waiting.language]) && ' not'} downloaded.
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
