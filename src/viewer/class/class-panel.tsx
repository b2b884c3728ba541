import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { encode } from 'uqr';
import type { ClassView } from '../../servers/web/protocol.js';
import { command, request } from '../api/requests.js';
import { Callout, Chip, submitting, textOf } from '../panels/parts.js';
import { usePolling } from '../panels/polling.js';
import { confirmed } from '../panels/question.js';
import type { PanelProps } from '../panels/side-panels.js';
import { joined, listOf } from '../panels/words.js';
import { MarksSection, QueueSection } from './lesson-panel.js';

const POLL_MILLISECONDS = 700;

/** How pupils get in, and who has. */
export function ClassPanel({ viewer: { scene } }: PanelProps): VNode | null {
  const [view, setView] = useState<ClassView>();
  usePolling(async () => setView(await request<ClassView>('GET', 'class')), POLL_MILLISECONDS, []);
  if (!view) return null;
  const { code, link, reachable, pupils } = view;
  const remove = async (names: string[]): Promise<void> => {
    if (
      !(await confirmed(
        `Remove ${listOf(names)} from the class? Their robots stop, and are free again.`,
        'Remove',
      ))
    )
      return;
    for (const name of names) await command('POST', `class/pupils/${encodeURIComponent(name)}/remove`);
  };
  const robotsOf = (name: string): string[] =>
    scene.robots.flatMap((robot) =>
      robot.state.group?.toLowerCase() === name.toLowerCase() ? robot.name : [],
    );
  return (
    <>
      <section id="invitation">
        <QrCode text={link} />
        <a id="class-link" href={link} target="_blank">
          {link}
        </a>
        {!reachable && (
          <Callout tone="warn">
            Only this computer can follow the link. Connect it to a network, and start robobridge with{' '}
            <code>--web-host 0.0.0.0</code>.
          </Callout>
        )}
        <form
          key={code}
          class="fields"
          onSubmit={submitting((fields) => command('PUT', 'class/code', { code: textOf(fields, 'code') }))}
        >
          <label>
            Class code
            <input id="class-code" name="code" type="text" defaultValue={code} maxLength={40} required />
          </label>
          <button title="Those who have joined stay">Change</button>
        </form>
      </section>
      <QueueSection />
      <MarksSection />
      <section>
        <div class="heading">
          <h2>
            Pupils
            <small>
              {pupils.filter(({ present }) => present).length} of {pupils.length} here
            </small>
          </h2>
          {pupils.length > 1 && (
            <button onClick={() => void remove(pupils.map(({ name }) => name))}>Remove all</button>
          )}
        </div>
        {pupils.length === 0 && <p class="hint">Nobody has joined yet.</p>}
        <ul id="pupils">
          {pupils
            .toSorted((a, b) => a.name.localeCompare(b.name))
            .map(({ name, address, present }) => (
              <li key={name} class="heading">
                <p>
                  <b>{name}</b> <small>{joined(' · ', listOf(robotsOf(name)), address)}</small>
                </p>
                <Chip tone={present ? 'good' : 'plain'}>{present ? 'here' : 'away'}</Chip>
                <button aria-label={`Remove ${name}`} onClick={() => void remove([name])}>
                  Remove
                </button>
              </li>
            ))}
        </ul>
      </section>
    </>
  );
}

/** A click fills the screen with it, for a projector. */
function QrCode({ text }: { text: string }): VNode {
  const [size, path] = useMemo(() => {
    const { size, data } = encode(text, { ecc: 'M', border: 4 });
    return [
      size,
      data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : ''))).join(''),
    ];
  }, [text]);
  return (
    <button
      id="qr"
      title="Show it on the whole screen"
      onClick={({ currentTarget }) =>
        void (document.fullscreenElement ? document.exitFullscreen() : currentTarget.requestFullscreen())
      }
    >
      <svg viewBox={`0 0 ${size} ${size}`} role="img" aria-label="The link as a QR code">
        <path d={path} />
      </svg>
    </button>
  );
}
