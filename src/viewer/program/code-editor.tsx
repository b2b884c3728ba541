import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { setDiagnostics } from '@codemirror/lint';
import { EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { ASEBA } from './language.js';

const WAY_OUT = 'Esc and then Tab leaves the editor.';

const THEME = EditorView.theme(
  {
    '&': { height: '100%', fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': {
      fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
      lineHeight: '1.5',
    },
    '.cm-gutters': { background: 'var(--stage)', color: '#8796ab', border: 'none' },
    '.cm-activeLine': { background: '#ffffff0a' },
    // Its own underline is a data: image, which the page's security policy forbids.
    '.cm-lintRange-error': { background: '#ff4d5730 none', textDecoration: 'underline wavy #ff9494' },
    '.cm-tooltip': { maxWidth: '400px' },
  },
  { dark: true },
);

/** Chromium would give what is typed over coloured text that colour, by a style that the policy forbids as well. */
const PLAIN_OVERTYPING = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

export interface Fault {
  readonly message: string;
  /** From 1. Without a column, the whole line is at fault. */
  readonly line: number;
  readonly column?: number;
}

interface CodeEditorProps {
  readonly source: string;
  readonly fault: Fault | undefined;
  readonly onChange: (source: string) => void;
  readonly onRun: () => void;
}

export function CodeEditor(props: CodeEditorProps): VNode {
  const { source, fault } = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const newest = useRef(props);
  newest.current = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      doc: source,
      // In a shadow root its styles need no <style> element, which the page's security policy forbids too.
      parent: host.current?.attachShadow({ mode: 'open' }),
      extensions: [
        keymap.of([
          { key: 'Mod-Enter', run: () => (newest.current.onRun(), true) },
          // A Tab that left the editor would make the next space an emergency stop. After Esc, it does leave.
          indentWithTab,
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        history(),
        lineNumbers(),
        EditorView.lineWrapping,
        highlightActiveLine(),
        ASEBA,
        THEME,
        PLAIN_OVERTYPING,
        EditorView.contentAttributes.of({
          'aria-label': 'Program',
          'aria-description': WAY_OUT,
          tabindex: '0',
        }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          const text = docChanged && state.doc.toString();
          if (text !== false && text !== newest.current.source) newest.current.onChange(text);
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (view && source !== view.state.doc.toString())
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: source } });
  }, [source]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    const marks = fault
      ? [{ ...rangeOf(view, fault), severity: 'error' as const, message: fault.message }]
      : [];
    view.dispatch(setDiagnostics(view.state, marks));
    if (fault && !view.hasFocus)
      view.dispatch({ effects: EditorView.scrollIntoView(rangeOf(view, fault).from) });
  }, [fault?.message, fault?.line, fault?.column]);

  return (
    <>
      <div id="code" ref={host} data-takes-text />
      <small id="way-out">{WAY_OUT}</small>
    </>
  );
}

/** The word at fault, or else the one character. */
function rangeOf({ state: { doc } }: EditorView, { line, column }: Fault): { from: number; to: number } {
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  if (column === undefined) return { from, to };
  const start = Math.min(from + column - 1, to);
  return { from: start, to: start + (/^[\p{L}\p{N}_.]+|^./u.exec(text.slice(column - 1))?.[0].length ?? 0) };
}
