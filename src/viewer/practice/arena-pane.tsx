import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ProgramText } from '../../world/world.js';
import { ArenaPainter } from '../draw/arena.js';
import { Brush } from '../draw/brush.js';
import { Viewport } from '../stage/viewport.js';
import { FASTEST, isSameProgram, type Runner, SPEEDS } from './runner.js';
import { t } from './words.js';

const ICONS = {
  run: 'M4 2l10 6-10 6z',
  pause: 'M3 2h4v12H3zM9 2h4v12H9z',
  step: 'M2 2l9 6-9 6zM11 2h3v12h-3z',
  reset: 'M14 2L5 8l9 6zM2 2h3v12H2z',
};

/** Draws whatever has changed, until the function that it gives is called. */
function keepDrawing(canvas: HTMLCanvasElement, runner: Runner): () => void {
  const viewport = new Viewport();
  const brush = new Brush(canvas, viewport);
  let painter: ArenaPainter | undefined;
  let drawn = '';
  const draw = (): void => {
    request = requestAnimationFrame(draw);
    const { scene } = runner;
    if (!scene || !canvas.clientHeight) return;
    viewport.layOut({ width: canvas.clientWidth, height: canvas.clientHeight }, scene.frame.world, false);
    const view = JSON.stringify([viewport, devicePixelRatio]);
    const hasChanged = scene.advance() || view !== drawn || painter?.scene !== scene;
    if (painter?.scene !== scene) painter = new ArenaPainter(brush, scene);
    if (hasChanged) painter.paint(scene.robots, false, () => undefined);
    drawn = view;
  };
  let request = requestAnimationFrame(draw);
  return () => cancelAnimationFrame(request);
}

export function ArenaPane({ runner, program }: { runner: Runner; program: ProgramText }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => (canvas.current ? keepDrawing(canvas.current, runner) : undefined), []);
  const button = (name: keyof typeof ICONS, act: () => void, main = false): VNode => (
    <button id={`${name}-arena`} class={main ? 'primary' : undefined} title={t(`${name}Hint`)} onClick={act}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[name]} />
      </svg>
      <span>{t(name)}</span>
    </button>
  );
  return (
    <section id="arena-pane" aria-label={t('arena')}>
      <div id="controls">
        {runner.isPlaying && (!runner.started || isSameProgram(runner.started, program))
          ? button('pause', () => runner.pause(), true)
          : button('run', () => runner.run(program), true)}
        {button('step', () => runner.step(program))}
        {button('reset', () => runner.reset())}
        <select
          id="speed"
          aria-label={t('speed')}
          title={t('speed')}
          onChange={({ currentTarget }) => (runner.speed = Number(currentTarget.value))}
        >
          {SPEEDS.map((speed) => (
            <option key={speed} value={speed} selected={speed === runner.speed}>
              {speed === FASTEST ? t('fastest') : t('times', { speed })}
            </option>
          ))}
        </select>
        <span id="time">{t('seconds', { seconds: runner.snapshot?.state.time ?? 0 })}</span>
      </div>
      <canvas id="practice-arena" ref={canvas} role="img" aria-label={t('arena')} />
    </section>
  );
}
