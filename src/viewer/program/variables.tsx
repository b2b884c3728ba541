import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { search } from '../scene/search.js';
import { t } from '../texts/program.js';

/** Those of the robot's own that are shown unasked. */
const USUAL = ['prox.horizontal', 'prox.ground.delta', 'motor.left.target', 'motor.right.target'];

interface VariablesProps {
  readonly variables: Readonly<Record<string, unknown>>;
  /** Those that the program declares. */
  readonly own: readonly string[];
}

/** A list has spaces, as Aseba's tools show it, and brackets only within another. */
function shown(value: unknown, isInner = false): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => shown(item, true)).join(' ');
    return isInner || !items ? `[${items}]` : items;
  }
  if (typeof value === 'number')
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return typeof value === 'string' ? value : 'None';
}

export function Variables({ variables, own }: VariablesProps): VNode {
  const [typed, setTyped] = useState('');
  const names = typed.trim()
    ? search(Object.keys(variables), typed, (name) => [name])
    : [...own, ...USUAL.filter((name) => name in variables)];
  return (
    <div id="variables">
      <input
        type="search"
        placeholder={t('findVariable')}
        aria-label={t('findVariable')}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <div class="scrolling" tabIndex={0} role="group" aria-label={t('variables')}>
        <dl>
          {names.map((name) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{shown(variables[name])}</dd>
            </div>
          ))}
        </dl>
      </div>
    </div>
  );
}
