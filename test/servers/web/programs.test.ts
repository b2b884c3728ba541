import assert from 'node:assert/strict';
import { programRoutes } from '../../../src/servers/web/routes/programs.js';
import { startWebServer } from '../../../src/servers/web/server.js';
import { afterTest } from '../../support/processes.js';
import { startRig, StrangerAccess } from '../../support/rig.js';
import { thymio } from '../../support/worlds.js';
import { load, wheels } from '../../programs/aseba/rig.js';

describe('the routes for programs, to a machine that --allow does not name', () => {
  async function serve() {
    const rig = await startRig([thymio('Real', 50, 50), thymio('Virtual', 50, 100)], { real: { Real: {} } });
    const context = { ...rig, access: new StrangerAccess() };
    const routes = programRoutes(context);
    const web = await startWebServer({
      ...context,
      source: rig.bridge,
      controls: rig.bridge,
      routes,
      host: '127.0.0.1',
      port: 0,
    });
    afterTest(() => web.close());
    const url = `http://127.0.0.1:${web.port}/api/robots/`;
    const post = async (path, body) =>
      (await fetch(url + path, { method: 'POST', body: JSON.stringify(body) })).status;
    return { ...rig, url, post };
  }

  it('neither load nor start one on a real robot, but stop one', async () => {
    const { post, session, clock, targets } = await serve();
    const target = session.programs.of('Real');
    assert.equal(await post('Real/program', { text: wheels(200) }), 403);
    assert.equal(target.state, 'none');
    load(target, wheels(200));
    assert.equal(await post('Real/program/run'), 403);
    await clock.advance(0.5);
    assert.deepEqual([target.state, targets('Real')], ['paused', [0, 0]]);
    assert.deepEqual([await post('Real/program/stop'), target.state], [200, 'stopped']);
  });

  it('run one on a virtual robot, and give its tag back', async () => {
    const { post, url } = await serve();
    assert.equal(await post('Virtual/program', { text: wheels(200), tag: 'mine' }), 200);
    const { state, tag } = await (await fetch(`${url}Virtual/variables`)).json();
    assert.deepEqual([state, tag], ['running', 'mine']);
  });
});
