import assert from 'node:assert/strict';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually } from '../support/processes.js';
import { thymio } from '../support/worlds.js';
import { open, openPanel, typeOver } from './pages.js';

const CHROMEBOOK = { viewport: { width: 1366, height: 768 } };
const FORWARD = { file: 'program.aesl', text: 'motor.left.target = 300\nmotor.right.target = 300' };

describe('a lesson in the browser', () => {
  it('goes from the teacher’s editor to a pupil’s turn and her marks', async () => {
    const zone = { type: 'zone', name: 'goal', x: 45, y: 30, sizex: 40, sizey: 40, color: 'black' };
    const daemon = await startDaemon([
      '--world',
      worldFile([thymio('R', 30, 50), zone]),
      '--class-code',
      'OWL7',
    ]);
    const teacher = await open(daemon.url, CHROMEBOOK);
    const task = async () =>
      (await (await daemon.api('GET', '/api/world/elements')).json()).elements.find(
        ({ type }) => type === 'task',
      );
    await openPanel(teacher, 'World');
    await teacher.getByRole('button', { name: 'Task', exact: true }).click();
    await typeOver(teacher.getByLabel('Title'), 'Go');
    await teacher.getByLabel('Check', { exact: true }).selectOption('visit');
    await teacher.getByLabel('What pupils are to do').fill('Drive <b>on</b>.');
    await teacher.locator('#hand-out').click();
    await teacher.getByText('The class has the task.').waitFor();
    assert.deepEqual((await task()).checks, [{ visit: ['goal'], points: 1 }]);

    const { token } = await (await daemon.api('POST', '/api/join', { name: 'Ada', code: 'OWL7' })).json();
    await fetch(`${daemon.url}/api/lesson/marks`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify({ task: 'Go', program: FORWARD }),
    });
    const localStorage = [{ name: 'robobridge.pupil-token', value: token }];
    const storageState = { cookies: [], origins: [{ origin: daemon.url, localStorage }] };
    const pupil = await open(`${daemon.url}/practice`, { ...CHROMEBOOK, storageState });
    await pupil.getByText('Drive <b>on</b>.').waitFor();
    await pupil.locator('#enqueue').click();
    await pupil.locator('#queue').getByText('Ada').waitFor();

    await openPanel(teacher, 'Class');
    await teacher.locator('#queue').getByRole('button', { name: 'Start' }).click();
    await pupil.getByText('Passed on the table: 1 point.').waitFor();
    await teacher.getByText('1 of 1 passed').waitFor();
    await teacher.locator('#marks').getByRole('button', { name: 'Open' }).click();
    await eventually(async () => (await teacher.locator('#marks pre').textContent()) === FORWARD.text);
  });
});
