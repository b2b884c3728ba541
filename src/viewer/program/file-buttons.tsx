import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { LONGEST_PROGRAM_FILE } from '../../aseba/compiler/program-file.js';
import { messageOf } from '../../support/errors.js';
import { decodeText } from '../../support/text.js';
import { showMessage } from '../messages.js';
import { Question } from '../panels/question.js';
import { t } from '../texts/program.js';
import { type Draft, draftsIn, holdsWork, newDraft, textOf, toDownload } from './draft.js';
import { type LanguageName, LANGUAGES, titleOf } from './languages.js';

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
  if (file.size > LONGEST_PROGRAM_FILE) throw new Error(t('tooLarge', { name: file.name }));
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
    showMessage(isEmpty ? t('emptied') : t('opened', { name: next.fileName }), {
      tone: 'accent',
      action: { label: t('undo'), run: () => onReplace(before) },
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
    if (hasOldBlocks) showMessage(t('oldBlocks'));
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
        <button onClick={() => take(newDraft(language))}>{t('new')}</button>
        <button title={t('openHint')} onClick={() => picker.current?.click()}>
          {t('open')}
        </button>
        <button title={t('downloadHint', { ending: LANGUAGES[language].ending })} onClick={save}>
          {t('download')}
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
          answers={[t('replace'), t('keep')]}
          onGo={() => replace(waiting)}
          onStay={() => setWaiting(undefined)}
        >
          {t('changes', {
            language: waiting.language === language ? 'same' : titleOf(waiting.language),
            kept: String(!holdsWork(drafts[waiting.language])),
          })}
        </Question>
      )}
      {choices.length > 0 && (
        <div id="nodes" class="buttons">
          <small>{t('several')}</small>
          {choices.map((choice) => (
            <button onClick={() => take(choice.draft)}>{choice.nodeName}</button>
          ))}
        </div>
      )}
    </>
  );
}
