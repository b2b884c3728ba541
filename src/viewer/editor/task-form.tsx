import type { VNode } from 'preact';
import { inLanguage, type Localised } from '../../world/world.js';
import { command } from '../api/requests.js';
import { showMessage } from '../messages.js';
import { locale } from '../texts/texts.js';
import { Choice, type ElementProps } from './choices.js';
import { type Check, zoneNamesIn } from './elements.js';
import { Field } from './properties.js';

const KINDS = {
  stopIn: 'Stop in',
  visit: 'Visit in turn',
  stayIn: 'Stay in',
  stayOut: 'Stay out of',
  bring: 'Bring',
  noContact: 'Touch nothing',
  win: 'Win the match',
};
type Kind = keyof typeof KINDS;

const optionsOf = (names: readonly string[]): [string, string][] => names.map((name) => [name, name]);

/** The other languages stay as they are. */
const reworded = (old: Localised | undefined, text: string): Localised | undefined =>
  typeof old === 'object' && text ? { ...old, [locale]: text } : text || undefined;

/** A task's words, its robot and its checks. */
export function TaskForm({ editor, element }: ElementProps): VNode {
  const { checks = [], robot = '' } = element;
  const { elements } = editor.document;
  const zones = zoneNamesIn(elements);
  const bodies = elements.flatMap((each) => {
    const { name, mass = 0 } = each.element ?? each;
    return name && mass > 0 ? name : [];
  });
  const textOf = (field: 'title' | 'text'): string => inLanguage(element[field] ?? '', locale);
  const reword = (field: 'title' | 'text', text: string): Promise<void> =>
    editor.change(element, (old) => ({ ...old, [field]: reworded(old[field], text.trim()) }));
  const setChecks = (change: (old: readonly Check[]) => Check[]): Promise<void> =>
    editor.change(element, (old) => ({ ...old, checks: change(old.checks ?? []) }));
  const handOut = async (): Promise<void> => {
    await editor.document.refresh();
    if (await command('POST', 'lesson/tasks')) showMessage('The class has the task.', { tone: 'good' });
  };
  return (
    <div id="task-form">
      <div class="fields">
        <Field label="Title" type="text" value={textOf('title')} onCommit={(text) => reword('title', text)} />
        <Choice
          label="Robot"
          value={robot}
          options={[['', 'The first'], ...optionsOf(editor.scene.robots.map(({ name }) => name))]}
          onChoose={(name) => editor.change(element, (old) => ({ ...old, robot: name || undefined }))}
        />
      </div>
      <textarea
        key={textOf('text')}
        aria-label="What pupils are to do"
        placeholder="What pupils are to do"
        rows={3}
        defaultValue={textOf('text')}
        onChange={({ currentTarget }) => void reword('text', currentTarget.value)}
      />
      {checks.map((check, at) => (
        <CheckRow
          key={at}
          {...{ check, zones, bodies }}
          onChange={(next) => setChecks((old) => old.toSpliced(at, 1, next))}
          onDelete={checks.length > 1 ? () => void setChecks((old) => old.toSpliced(at, 1)) : undefined}
        />
      ))}
      <div class="buttons">
        <button onClick={() => void setChecks((old) => [...old, { noContact: true }])}>Add a check</button>
        <button id="hand-out" title="Pupils get the world as it is now" onClick={() => void handOut()}>
          Hand out
        </button>
      </div>
    </div>
  );
}

interface CheckProps {
  readonly check: Check;
  readonly zones: readonly string[];
  /** Those that have a name and can be pushed. */
  readonly bodies: readonly string[];
  readonly onChange: (check: Check) => Promise<void>;
  readonly onDelete: (() => void) | undefined;
}

function CheckRow({ check, zones, bodies, onChange, onDelete }: CheckProps): VNode {
  const kind = (Object.keys(KINDS) as Kind[]).find((each) => each in check) ?? 'noContact';
  const { points = 1, visit } = check;
  const zoneField = kind === 'bring' ? 'to' : kind;
  const zone = check[zoneField];
  // The check's own words would no longer be true.
  const set = (fields: Check): Promise<void> => onChange({ ...check, text: undefined, ...fields });
  const setKind = (next: string): unknown => {
    if (next === 'noContact' || next === 'win') return onChange({ points, [next]: true });
    const [first = zones[0]] = typeof zone === 'string' ? [zone] : [];
    if (!first) return showMessage('This check needs a zone. Add one first.');
    if (next !== 'bring') return onChange({ points, [next]: next === 'visit' ? [first] : first });
    if (!bodies[0]) return showMessage('This check needs a body that has a name and can be pushed.');
    return onChange({ points, bring: bodies[0], to: first });
  };
  const toggle = (name: string, route: readonly string[]): unknown =>
    set({ visit: route.includes(name) ? route.filter((each) => each !== name) : [...route, name] });
  return (
    <>
      <div class="fields check">
        <Choice label="Check" value={kind} options={Object.entries(KINDS)} onChoose={setKind} />
        {check.bring && (
          <Choice
            label="Body"
            value={check.bring}
            options={optionsOf(bodies)}
            onChoose={(bring) => set({ bring })}
          />
        )}
        {typeof zone === 'string' && (
          <Choice
            label="Zone"
            value={zone}
            options={optionsOf(zones)}
            onChoose={(name) => set({ [zoneField]: name })}
          />
        )}
        <Field
          label="Points"
          type="number"
          value={String(points)}
          onCommit={(text) => onChange({ ...check, points: Number(text || points) })}
        />
        {onDelete && <button onClick={onDelete}>Remove</button>}
      </div>
      {visit && (
        <div class="buttons" role="group" aria-label="The zones to visit">
          {zones.map((name) => (
            <button aria-pressed={visit.includes(name)} onClick={() => toggle(name, visit)}>
              {visit.includes(name) && `${visit.indexOf(name) + 1}. `}
              {name}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
