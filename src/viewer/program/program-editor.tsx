import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Parts } from '../../programs/blocks/parts.js';
import type { Inspection } from '../../programs/language.js';
import { onDemand } from '../panels/on-demand.js';
import { t } from '../texts/program.js';
import { ASEBA } from './aseba-syntax.js';
import { CodeEditor, type Fault } from './code-editor.js';
import type { LanguageName } from './languages.js';
import { pythonSyntax } from './python-syntax.js';

const BlocksEditor = onDemand(async () => (await import('../blocks/blocks-editor.js')).loadBlocksEditor());

interface ProgramEditorProps {
  readonly language: LanguageName;
  readonly source: string;
  readonly parts: Parts | undefined;
  /** In a text, and among blocks. */
  readonly fault: Fault | undefined;
  readonly faultyBlock: string | undefined;
  /** Where this very program stands while it runs. */
  readonly running: Inspection | undefined;
  readonly onChange: (source: string) => void;
  readonly onRun: () => void;
}

/** The editor for any language. Blockly is fetched only once blocks are shown. */
export function ProgramEditor(props: ProgramEditorProps): VNode {
  const { language, source, parts, fault, faultyBlock, running, onChange, onRun } = props;
  const python = useMemo(() => pythonSyntax(parts), [parts]);
  if (language === 'blocks')
    return <BlocksEditor {...{ source, parts, onChange }} running={running?.block} faulty={faultyBlock} />;
  const syntax = language === 'python' ? python : ASEBA;
  // With a key, Undo cannot bring back a text in another language.
  return (
    <CodeEditor key={language} {...{ source, syntax, fault, onChange, onRun }} running={running?.line} />
  );
}

interface BlocksPythonProps {
  readonly text: string;
  readonly running: number | undefined;
  readonly onCarryOn: () => void;
}

/** What the blocks mean, to be read beside them. */
export function BlocksPython({ text, running, onCarryOn }: BlocksPythonProps): VNode {
  const syntax = useMemo(() => pythonSyntax(undefined), []);
  return (
    <div id="blocks-python">
      <div class="heading">
        <small>{t('inPython')}</small>
        <button title={t('asTextHint')} onClick={onCarryOn}>
          {t('asText')}
        </button>
      </div>
      <CodeEditor source={text} syntax={syntax} running={running} />
    </div>
  );
}
