import type { VNode } from 'preact';
import { type Stage, ZOOM_STEP } from '../stage/stage.js';

const LAYERS = { names: 'Names', rays: 'Rays', trails: 'Trails' } as const;

export function ViewTools({ stage }: { stage: Stage }): VNode {
  const { viewport, scene } = stage;
  const layers = Object.keys(LAYERS) as (keyof typeof LAYERS)[];
  return (
    <>
      <div id="layers" class="tools" role="group" aria-label="Show">
        {layers.map((layer) => (
          <button
            id={`show-${layer}`}
            aria-pressed={scene.layers[layer]}
            onClick={() => (scene.layers[layer] = !scene.layers[layer])}
          >
            {LAYERS[layer]}
          </button>
        ))}
      </div>
      <div id="zoom" class={viewport.fitted ? 'tools fitted' : 'tools'} role="group" aria-label="Zoom">
        <button aria-label="Zoom out" title="Zoom out (-)" onClick={() => stage.zoom(1 / ZOOM_STEP)}>
          −
        </button>
        <button title="Show the whole arena (0)" onClick={() => viewport.fit()}>
          Fit
        </button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick={() => stage.zoom(ZOOM_STEP)}>
          +
        </button>
      </div>
    </>
  );
}
