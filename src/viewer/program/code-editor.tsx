import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { Compartment, EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers, tooltips } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { t } from '../texts/program.js';
import { translated } from '../texts/sentences.js';

const FONT = 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';

const COLORS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: '#7ab9ff' },
  { tag: tags.number, color: '#fbbf24' },
  { tag: tags.string, color: '#f5a8d0' },
  {
    tag: [tags.labelName, tags.meta, tags.function(tags.variableName), tags.function(tags.propertyName)],
    color: '#34d9bd',
  },
  { tag: tags.comment, color: '#9dabbe', fontStyle: 'italic' },
]);

const THEME = EditorView.theme(
  {
    '&': { height: '100%', fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': {
      fontFamily: FONT,
      lineHeight: '1.5',
    },
    '.cm-gutters': { background: 'var(--stage)', color: '#8796ab', border: 'none' },
    '.cm-activeLine': { background: '#ffffff0a' },
    // Its own underline is a data: image, which the page's security policy forbids.
    '.cm-lintRange-error': { background: '#ff4d5730 none', textDecoration: 'underline wavy #ff9494' },
    '.cm-line.running': { background: '#fbbf2426', boxShadow: 'inset 2px 0 #fbbf24' },
    '.cm-tooltip': {
      maxWidth: '400px',
      border: '1px solid var(--line)',
      borderRadius: '6px',
      background: 'var(--raised)',
      color: 'var(--text)',
    },
    '.cm-tooltip.cm-tooltip-autocomplete > ul': { fontFamily: FONT, '& > li': { padding: '2px 8px' } },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { background: '#2b5c96' },
    '.cm-completionDetail': { margin: 0, color: '#c3cddb', fontStyle: 'normal' },
    '.cm-tooltip.cm-completionInfo, .help': { maxWidth: '220px !important', padding: '6px 10px' },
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
  readonly syntax: Extension;
  readonly fault?: Fault | undefined;
  /** The line at which the program now stands. */
  readonly running?: number | undefined;
  /** Without it from the start, the text can only be read. */
  readonly onChange?: (source: string) => void;
  readonly onRun?: () => void;
}

/** It stands in a narrow column, where a line that is wrapped must not look less indented. */
const READ_ONLY = [
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.theme({
    '.cm-line': { fontSize: '12px', paddingLeft: 'calc(6px + 14ch)', textIndent: '-14ch' },
  }),
];

const SYNTAX = new Compartment();
const RUNNING = new Compartment();
const RUNNING_LINE = Decoration.line({ class: 'running' });

export function CodeEditor(props: CodeEditorProps): VNode {
  const { source, syntax, fault, running, onChange } = props;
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
          { key: 'Mod-Enter', run: () => (newest.current.onRun?.(), true) },
          // A Tab that left the editor would make the next space an emergency stop. After Esc, it does leave.
          ...(onChange ? [indentWithTab] : []),
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        history(),
        onChange ? [lineNumbers(), highlightActiveLine(), bracketMatching(), PLAIN_OVERTYPING] : READ_ONLY,
        EditorView.lineWrapping,
        tooltips({ tooltipSpace: ({ dom }) => dom.getBoundingClientRect() }),
        SYNTAX.of(syntax),
        RUNNING.of([]),
        syntaxHighlighting(COLORS),
        THEME,
        EditorView.contentAttributes.of({
          'aria-label': t('program'),
          ...(onChange && { 'aria-description': t('wayOut') }),
          tabindex: '0',
        }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          const text = docChanged && state.doc.toString();
          if (text !== false && text !== newest.current.source) newest.current.onChange?.(text);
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

  useLayoutEffect(() => editor.current?.dispatch({ effects: SYNTAX.reconfigure(syntax) }), [syntax]);

  useLayoutEffect(() => {
    const marks = EditorView.decorations.compute(['doc'], ({ doc }) =>
      Decoration.set(running && running <= doc.lines ? RUNNING_LINE.range(doc.line(running).from) : []),
    );
    editor.current?.dispatch({ effects: RUNNING.reconfigure(marks) });
  }, [running]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    const marks = fault
      ? [{ ...rangeOf(view, fault), severity: 'error' as const, message: translated(fault.message) }]
      : [];
    view.dispatch(setDiagnostics(view.state, marks));
    if (fault && !view.hasFocus)
      view.dispatch({ effects: EditorView.scrollIntoView(rangeOf(view, fault).from) });
  }, [fault?.message, fault?.line, fault?.column]);

  if (!onChange) return <div class="code" ref={host} />;
  return (
    <>
      <div id="code" class="code" ref={host} data-takes-text />
      <small id="way-out">{t('wayOut')}</small>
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
