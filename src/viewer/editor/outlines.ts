import { distanceBetween, type Pose } from '../../geometry/pose.js';
import { type Brush, COLORS } from '../draw/brush.js';
import { drawKnob, drawStartMark } from '../draw/overlays.js';
import { traceHull } from '../draw/robot.js';
import type { Viewport } from '../stage/viewport.js';
import type { Editor } from './editor.js';
import type { WorldElement } from './elements.js';
import { cornersOf, type Handle, handlesOf, isOpenPath, poseOf } from './figures.js';

/** A handle that lies closer than this to the one before, in pixels, could not be told from it. */
const HANDLE_SPACING = 14;
const MOST_HANDLES = 400;

/** Those in view that have room. Zooming in brings the others. */
export function usableHandles(element: WorldElement, viewport: Viewport): Handle[] {
  const usable: Handle[] = [];
  for (const handle of handlesOf(element)) {
    if (usable.length >= MOST_HANDLES) break;
    const crowds = (other: Handle): boolean =>
      distanceBetween(handle, other) * viewport.scale < HANDLE_SPACING;
    if (viewport.shows(handle, 0) && !(element.points && usable.some(crowds))) usable.push(handle);
  }
  return usable;
}

/** What its knob turns, if it can be turned. */
export function turningCircleOf(
  element: WorldElement,
  editor: Editor,
): { pose: Pose; radius: number } | undefined {
  const radius = editor.modelOf(element)?.radius ?? (element.sizex && element.sizex / 2);
  return radius ? { pose: poseOf(element), radius } : undefined;
}

export function drawEditing(brush: Brush, editor: Editor): void {
  const { document, scene, preview, path, template } = editor;
  for (const element of document.elements) {
    const model = editor.modelOf(element);
    const pose = poseOf(element);
    const robot = model && scene.robot(element.name ?? '');
    if (robot && distanceBetween(robot.pose, pose) > 1 && brush.viewport.shows(pose, 0))
      drawStartMark(brush, pose, model, 1.25);
  }
  brush.at();
  brush.line(path).stroke(COLORS.ink, (template?.element.width ?? 0) / brush.pixel, { opacity: 0.5 });
  for (const { x, y } of path) drawHandle(brush, { x, y });

  const shown = preview ?? editor.selected;
  if (!shown || !editor.hasShape(shown)) return;
  trace(brush, shown, editor);
  if (preview && shown.type !== 'line') brush.fill(COLORS.accent, 0.25);
  brush.stroke(COLORS.paper, 4).stroke(COLORS.accent, 2);
  const circle = turningCircleOf(shown, editor);
  if (circle && !template) drawKnob(brush, circle, 0);
  brush.at();
  for (const handle of usableHandles(shown, brush.viewport)) drawHandle(brush, handle);
}

function trace(brush: Brush, element: WorldElement, editor: Editor): void {
  const model = editor.modelOf(element);
  if (model || element.radius !== undefined) brush.at(poseOf(element));
  if (model) traceHull(brush, model);
  else if (element.radius !== undefined) brush.disc(0, 0, element.radius);
  else if (isOpenPath(element)) brush.line(cornersOf(element));
  else brush.polygon(cornersOf(element));
}

function drawHandle(brush: Brush, { x, y, adds }: Pick<Handle, 'x' | 'y' | 'adds'>): void {
  if (adds)
    brush
      .disc(x, y, 3.5 * brush.pixel)
      .fill(COLORS.accent)
      .stroke(COLORS.paper, 1);
  else
    brush
      .box(x, y, 9 * brush.pixel, 9 * brush.pixel)
      .fill(COLORS.paper)
      .stroke(COLORS.accent, 2);
}
