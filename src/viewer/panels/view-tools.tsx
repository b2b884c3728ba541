import type { VNode } from 'preact';
import { type Stage, ZOOM_STEP } from '../stage/stage.js';
import { t } from '../texts/viewer.js';

const LAYERS = ['names', 'rays', 'trails'] as const;

export function ViewTools({ stage }: { stage: Stage }): VNode {
  const { viewport, scene } = stage;

  return (
    <>
      <div id="layers" class="tools" role="group" aria-label={t('show')}>
        {LAYERS.map((layer) => (
          <button
            id={`show-${layer}`}
            aria-pressed={scene.layers[layer]}
            onClick={() => (scene.layers[layer] = !scene.layers[layer])}
          >
            {t(`layer.${layer}`)}
          </button>
        ))}
      </div>
      <div id="zoom" class={viewport.fitted ? 'tools fitted' : 'tools'} role="group" aria-label="Zoom">
        <button
          aria-label={t('zoomOut')}
          title={`${t('zoomOut')} (-)`}
          onClick={() => stage.zoom(1 / ZOOM_STEP)}
        >
          −
        </button>
        <button title={t('fitHint')} onClick={() => viewport.fit()}>
          {t('fit')}
        </button>
        <button aria-label={t('zoomIn')} title={`${t('zoomIn')} (+)`} onClick={() => stage.zoom(ZOOM_STEP)}>
          +
        </button>
      </div>
    </>
  );
}
