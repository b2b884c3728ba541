import 'blockly/blocks';
import * as Blockly from 'blockly/core';
import type { Parts } from '../../programs/blocks/parts.js';
import { ARROWS } from '../keys.js';
import { loadTexts, type Locale, locale } from '../texts/texts.js';
import { defineBlocks, STYLES, toolboxFor } from './toolbox.js';

// Sets Blockly up for this page, whose security policy forbids <style> elements and data: images. It needs no media.

/** Beyond this, the Python may be longer than its interpreter takes. */
const MOST_BLOCKS = 1000;

export const USUAL_SCALE = 0.75;

const adopted = new Set<string>();

function adopt(css: string): void {
  if (adopted.has(css)) return;
  adopted.add(css);
  const sheet = new CSSStyleSheet();
  // Its pictures are cursors and icons, which the page does without.
  sheet.replaceSync(css.replace(/[\w-]+: url\("?media[^;]*;/g, ''));
  document.adoptedStyleSheets.push(sheet);
}

class Constants extends Blockly.zelos.ConstantProvider {
  override FIELD_DROPDOWN_SVG_ARROW = false;

  protected override injectCSS_(_: unknown, selector: string): void {
    adopt(this.getCSS_(selector).join('\n'));
  }
}

class Renderer extends Blockly.zelos.Renderer {
  protected override makeConstants_(): Constants {
    return new Constants();
  }
}

const THEME = Blockly.Theme.defineTheme('page', {
  name: 'page',
  blockStyles: Object.fromEntries(
    Object.values(STYLES).map(([style, colourPrimary]) => [style, { colourPrimary }]),
  ),
  componentStyles: {
    workspaceBackgroundColour: 'var(--stage)',
    toolboxBackgroundColour: 'var(--panel)',
    toolboxForegroundColour: 'var(--text)',
    flyoutBackgroundColour: 'var(--raised)',
    flyoutForegroundColour: 'var(--text)',
    flyoutOpacity: 1,
    scrollbarColour: '#55657d',
    scrollbarOpacity: 0.6,
    insertionMarkerColour: '#ffffff',
  },
  fontStyle: { family: 'system-ui, sans-serif', weight: '600', size: 13 },
});

Blockly.blockRendering.register('page', Renderer);
Blockly.Scrollbar.scrollbarThickness = 12;
// Help is on the internet, and the space bar is the emergency stop.
for (const item of ['blockHelp', 'blockInline']) Blockly.ContextMenuRegistry.registry.unregister(item);
Blockly.ShortcutRegistry.registry.removeKeyMapping(
  String(Blockly.utils.KeyCodes.SPACE),
  Blockly.ShortcutItems.names.PERFORM_ACTION,
);
// An arrow that Blockly has no use for must not go on to drive a robot.
document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  const isInBlockly =
    target instanceof Element && target.closest('#blocks, .blocklyDropDownDiv, .blocklyWidgetDiv');
  if (key in ARROWS && isInBlockly) event.stopPropagation();
});
// Blockly gives its style sheet only by writing it. Outside the document, that breaks no policy.
const outside = document.createElement('div').attachShadow({ mode: 'open' });
Blockly.Css.inject(outside.appendChild(document.createElement('div')), true, 'media');
adopt(outside.textContent);

const MESSAGES: Record<Locale, () => Promise<object>> = {
  en: () => import('blockly/msg/en'),
  fr: () => import('blockly/msg/fr'),
  de: () => import('blockly/msg/de'),
  es: () => import('blockly/msg/es'),
};

/** Blockly's own words and ours, in the page's language alone. Blocks take theirs as they are defined. */
export async function loadBlockTexts(): Promise<void> {
  const [messages] = await Promise.all([MESSAGES[locale](), loadTexts(locale)]);
  Blockly.setLocale(messages as Record<string, string>);
  if (!Blockly.Blocks.start) defineBlocks();
}

export function createWorkspace(host: HTMLElement, parts: Parts | undefined): Blockly.WorkspaceSvg {
  const workspace = Blockly.inject(host, {
    toolbox: toolboxFor(parts),
    renderer: 'page',
    theme: THEME,
    css: false,
    media: 'media/',
    sounds: false,
    trashcan: false,
    comments: false,
    collapse: false,
    // Its dialogue would cover the emergency stop.
    modalInputs: false,
    maxBlocks: MOST_BLOCKS,
    grid: { spacing: 32, length: 2, colour: '#2d3a4e' },
    move: { scrollbars: true, drag: true, wheel: true },
    zoom: { startScale: USUAL_SCALE, minScale: 0.4, maxScale: 1.5, wheel: true, pinch: true },
  });
  workspace.addChangeListener(Blockly.Events.disableOrphans);
  return workspace;
}
