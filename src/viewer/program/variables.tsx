import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { search } from '../scene/search.js';

/** Those of the robot's own that are shown unasked. */
const USUAL = ['prox.horizontal', 'prox.ground.delta', 'motor.left.target', 'motor.right.target'];

interface VariablesProps {
  readonly variables: Readonly<Record<string, readonly number[]>>;
  /** Those that the program declares. */
  readonly own: readonly string[];
}

export function Variables({ variables, own }: VariablesProps): VNode {
  const [typed, setTyped] = useState('');
  const names = typed.trim() ? search(Object.keys(variables), typed, (name) => [name]) : [...own, ...USUAL];
  return (
    <div id="variables">
      <input
        type="search"
        placeholder="Find a variable"
        aria-label="Find a variable"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <div class="scrolling" tabIndex={0} role="group" aria-label="Variables">
        <dl>
          {names.map((name) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{variables[name]?.join(' ')}</dd>
            </div>
          ))}
        </dl>
      </div>
    </div>
  );
}
