import * as Blockly from 'blockly/core';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { blocksText, parseBlocks } from '../../programs/blocks/file.js';
import type { Parts } from '../../programs/blocks/parts.js';
import { messageOf } from '../../support/errors.js';
import { clamp } from '../../support/numbers.js';
import { Callout, submitting, takeFocus, textOf } from '../panels/parts.js';
import { t } from '../texts/blocks.js';
import { toolboxFor } from './toolbox.js';
import { createWorkspace, loadBlockTexts, USUAL_SCALE } from './workspace.js';

/** Pixels round the blocks of a file that is opened. */
const MARGIN = 16;
/** They are shrunk to fit the width, but stay legible. */
const LEAST_SCALE = 0.6;

export interface BlocksEditorProps {
  /** The text of a .blocks file. */
  readonly source: string;
  /** Of the robot that it is for. */
  readonly parts: Parts | undefined;
  /** The ids of blocks. */
  readonly running: string | undefined;
  readonly faulty: string | undefined;
  readonly onChange: (source: string) => void;
}

interface Prompt {
  readonly message: string;
  /** Undefined if it asks for no text. */
  readonly text?: string;
  readonly answer: (text: string | null) => void;
  /** The one that was open, and opens again. */
  readonly category: Blockly.IToolboxItem | null | undefined;
}

export async function loadBlocksEditor(): Promise<typeof BlocksEditor> {
  await loadBlockTexts();
  return BlocksEditor;
}

function BlocksEditor(props: BlocksEditorProps): VNode {
  const { source, parts, running, faulty } = props;
  const host = useRef<HTMLDivElement>(null);
  const [workspace, setWorkspace] = useState<Blockly.WorkspaceSvg>();
  const [prompt, setPrompt] = useState<Prompt>();
  const [failure, setFailure] = useState<string>();
  const newest = useRef(props);
  newest.current = props;
  /** The source that the workspace shows, and how Blockly writes that. Undefined while it shows only a part of it. */
  const shown = useRef<{ source: string; written: string }>(undefined);

  useLayoutEffect(() => {
    if (!host.current) return;
    const made = createWorkspace(host.current, parts);
    made.addChangeListener(() => {
      const written = made.isDragging() ? undefined : textOfWorkspace(made);
      if (!shown.current || !written || written === shown.current.written) return;
      shown.current = { source: written, written };
      newest.current.onChange(written);
    });
    // Blockly's own dialogues are modal, and so would disable the emergency stop.
    const ask = (asked: Omit<Prompt, 'category'>): void =>
      setPrompt({ ...asked, category: made.getToolbox()?.getSelectedItem() });
    Blockly.dialog.setPrompt((message, text, answer) => ask({ message, text, answer }));
    Blockly.dialog.setConfirm((message, answer) => ask({ message, answer: (text) => answer(text !== null) }));
    Blockly.dialog.setAlert((message, answer) => ask({ message, answer: () => answer?.() }));
    const observer = new ResizeObserver(() => Blockly.svgResize(made));
    observer.observe(host.current);
    setWorkspace(made);
    return () => {
      observer.disconnect();
      shown.current = undefined;
      made.hideChaff();
      made.dispose();
    };
  }, []);

  useLayoutEffect(() => workspace?.updateToolbox(toolboxFor(parts)), [workspace, parts]);

  useLayoutEffect(() => {
    if (!workspace || source === shown.current?.source) return;
    shown.current = undefined;
    try {
      load(workspace, source);
      shown.current = { source, written: textOfWorkspace(workspace) };
      setFailure(undefined);
    } catch (error) {
      workspace.clear();
      setFailure(messageOf(error));
    }
  }, [workspace, source]);

  useMark(workspace, running, 'running', source);
  useMark(workspace, faulty, 'faulty', source);

  const answer = (text: string | null): void => {
    setPrompt(undefined);
    if (prompt?.category) Blockly.getFocusManager().focusNode(prompt.category);
    else if (workspace) Blockly.getFocusManager().focusTree(workspace);
    prompt?.answer(text);
  };
  const tool = (label: string, sign: string, act: () => void): VNode => (
    <button title={label} aria-label={label} onClick={act}>
      {sign}
    </button>
  );
  return (
    <div id="blocks">
      <div ref={host} class="workspace" />
      <div class="tools">
        {tool(t('undo'), '↶', () => workspace?.undo(false))}
        {tool(t('redo'), '↷', () => workspace?.undo(true))}
        {tool(t('zoomOut'), '−', () => workspace?.zoomCenter(-1))}
        {tool(t('zoomIn'), '+', () => workspace?.zoomCenter(1))}
      </div>
      <small>{t('keys')}</small>
      {failure && <Callout tone="bad">{`${t('unshown')} ${failure}`}</Callout>}
      {prompt && (
        <form
          key={prompt.message}
          class="fields"
          onSubmit={submitting((fields) => answer(textOf(fields, 'answer')))}
          onKeyDown={({ key }) => key === 'Escape' && answer(null)}
        >
          <label>
            {prompt.message}
            {prompt.text !== undefined && (
              <input
                ref={takeFocus}
                type="text"
                name="answer"
                autocomplete="off"
                defaultValue={prompt.text}
              />
            )}
          </label>
          <button ref={prompt.text === undefined ? takeFocus : null} class="primary">
            {t('ok')}
          </button>
          <button type="button" onClick={() => answer(null)}>
            {t('cancel')}
          </button>
        </form>
      )}
    </div>
  );
}

const textOfWorkspace = (workspace: Blockly.Workspace): string =>
  blocksText(Blockly.serialization.workspaces.save(workspace));

function load(workspace: Blockly.WorkspaceSvg, source: string): void {
  workspace.hideChaff();
  Blockly.Events.disable();
  try {
    Blockly.serialization.workspaces.load(parseBlocks(source).workspace, workspace);
  } finally {
    Blockly.Events.enable();
  }
  workspace.clearUndo();
  Blockly.renderManagement.triggerQueuedRenders(workspace);
  const { left, right, top } = workspace.getBlocksBoundingBox();
  const room = workspace.getMetricsManager().getViewMetrics().width - 2 * MARGIN;
  workspace.setScale(clamp(room / (right - left), LEAST_SCALE, USUAL_SCALE));
  workspace.scroll(MARGIN - left * workspace.scale, MARGIN - top * workspace.scale);
}

function useMark(
  workspace: Blockly.WorkspaceSvg | undefined,
  id: string | undefined,
  name: string,
  source: string,
): void {
  useLayoutEffect(() => {
    // By its id, Blockly would also give a block that it has failed to make.
    const block = workspace?.getAllBlocks().find((each) => each.id === id);
    block?.addClass(name);
    return () => block?.removeClass(name);
  }, [workspace, id, source]);
}
