import type { VNode } from 'preact';
import { t } from '../texts/program.js';
import type { Series } from './series.js';

const COLORS = ['#7ab9ff', '#fbbf24', '#34d9bd', '#f5a8d0', '#b9a3ff', '#e9eef5'];

const short = (value: number): number => Number(value.toPrecision(4));

/** The least and the most, which differ. */
function spanOf(values: readonly number[]): [number, number] {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  return [least, most > least ? most : least + Math.max(1, Math.abs(least))];
}

/** Values over time, on one scale that includes 0. */
export function Plot({ series, whileEmpty }: { series: readonly Series[]; whileEmpty: string }): VNode {
  const all = series.flatMap(({ points }) => points);
  if (all.length === 0) return <small>{whileEmpty}</small>;
  const [start, end] = spanOf(all.map(([time]) => time));
  const [low, high] = spanOf([0, ...all.map(([, value]) => value)]);
  const spot = ([time, value]: Series['points'][number]): string =>
    `${short((time - start) / (end - start))},${short((high - value) / (high - low))}`;
  return (
    <figure id="plot">
      <div class="scale">
        <small>{short(high)}</small>
        <small>{short(low)}</small>
      </div>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label={t('overTime')}>
        <path d={`M${spot([start, 0])}H1`} stroke="var(--line)" />
        {series.map(({ points }, at) => (
          // The last step, of no length, shows a single point too.
          <path d={points.length > 0 ? `M${points.map(spot).join(' ')}h0` : ''} stroke={COLORS[at]} />
        ))}
      </svg>
      <figcaption>
        <span>{start.toFixed(1)} s</span>
        <span class="legend">
          {series.map(({ name, points }, at) => (
            <span style={{ color: COLORS[at] }}>
              {name}: {short(points.at(-1)?.[1] ?? NaN)}
            </span>
          ))}
        </span>
        <span>{end.toFixed(1)} s</span>
      </figcaption>
    </figure>
  );
}
