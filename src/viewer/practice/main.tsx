import { render } from 'preact';
import type { TaskList } from '../../servers/web/packed-task.js';
import { loadTexts, locale } from '../texts/texts.js';
import { Page } from './page.js';
import { Practice } from './practice.js';
import type { Room } from './room.js';
import { t } from './words.js';

function start({ isSite, tasks }: TaskList, room?: Room): void {
  const show = (): void => render(<Page practice={practice} />, document.body);
  const practice: Practice = new Practice(tasks, room, () => queueMicrotask(show));
  document.documentElement.lang = locale;
  document.title = t('title');
  document.body.replaceChildren();

  addEventListener('beforeunload', (event) => practice.holdsUnkeptWork && event.preventDefault());
  addEventListener(
    'dragover',
    (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(),
  );
  const openDropped = (event: DragEvent): void => {
    const [file] = event.dataTransfer?.files ?? [];
    if (!file) return;
    event.preventDefault();
    // Or the editor would take it for text to insert.
    event.stopPropagation();
    void practice.openFile(file);
  };
  addEventListener('drop', openDropped, { capture: true });

  // Browsers offer this only over HTTPS and on localhost.
  if (!isSite || !('serviceWorker' in navigator)) return;
  const noteOffline = (): void => {
    practice.isReadyOffline = true;
    practice.onChange();
  };
  navigator.serviceWorker
    .register('practice-offline.js')
    .then(() => navigator.serviceWorker.ready)
    .then(noteOffline, console.warn);
}

const list = fetch('practice/tasks.json').then((response) => response.json() as Promise<TaskList>);
void Promise.all([list, loadTexts()]).then(async ([tasks]) =>
  start(tasks, tasks.isSite ? undefined : await (await import('../class/room.js')).openRoom()),
);
