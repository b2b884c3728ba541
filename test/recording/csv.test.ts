import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCell } from '../../src/recording/cell.js';
import { temporaryFolder } from '../support/processes.js';
import { csvOf, record, rowsOf, Stage, worldOf } from './stage.js';

const filled = (row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== ''));

describe('a recording as CSV', () => {
  it('has one row for each robot and time', async () => {
    const rows = rowsOf(await csvOf(await record((stage) => stage.run(0.1))));
    assert.deepEqual(
      rows.map(({ time_s, robot, physical, link_state }) => [time_s, robot, physical, link_state].join()),
      ['0', '0.05', '0.1'].flatMap((time) => [`${time},Real,true,online`, `${time},Virtual,false,`]),
    );
    assert.equal(Date.parse(rows[4].utc) - Date.parse(rows[0].utc), 100);
  });

  it('has units in the header, and leaves empty what a robot lacks', async () => {
    const row = rowsOf(await csvOf(await record((stage) => stage.run(0.1))))[4];
    const { utc, ...cells } = filled(row);
    assert.match(utc, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
    assert.deepEqual(cells, {
      ...{ time_s: '0.1', robot: 'Real', type: 'thymio2', physical: 'true', link_state: 'online' },
      ...{ x_cm: '0.1', y_cm: '0', angle_deg: '0', command_left_cm_s: '1', command_right_cm_s: '2' },
      ...{ speed_left_cm_s: '3', speed_right_cm_s: '-4', controller: 'a client', emergency_stop: 'false' },
      ...{ pose_uncertain: 'false', round_trip_s: '0.012', world_ground_0_raw: '7', world_ground_1_raw: '8' },
      ...Object.fromEntries([10, 0, 0, 0, 0, 0, 6].map((raw, at) => [`world_proximity_${at}_raw`, `${raw}`])),
      ...{ real_proximity_0_raw: '9', real_ground_0_raw: '10', real_ground_1_raw: '11' },
    });
  });

  it('labels each row with the latest mark', async () => {
    const act = (stage) => {
      for (const label of ['trial 1', 'trial 2']) {
        stage.tell({ kind: 'mark', label });
        stage.run(1);
      }
    };
    const rows = rowsOf(await csvOf(await record(act, new Stage(worldOf(['A'])))));
    assert.deepEqual(
      rows.map(({ mark }) => mark),
      ['', ...Array(20).fill('trial 1'), ...Array(20).fill('trial 2')],
    );
  });

  it('gives the scores whenever they or the phase change, and the marks', async () => {
    const act = (stage) => {
      for (const [phase, A, winner] of [
        ['running', 0, null],
        ['running', 1, null],
        ['over', 1, 'A'],
      ]) {
        stage.extraState = { match: { phase, scores: { A, B: 0 }, winner, reason: winner && 'time is up' } };
        stage.run(1);
      }
      stage.tell({ kind: 'mark', label: '=won' });
    };
    const path = await record(act, new Stage(worldOf(['A', 'B'])));
    const table = async (name) =>
      (await csvOf(path, undefined, name)).replace(/,(utc|\S{23}Z),/g, ',').split('\n');
    assert.deepEqual(await table('scores'), [
      'time_s,mark,phase,robot,score,won,reason',
      ...[
        '0.05,,running,A,0,false,',
        '0.05,,running,B,0,false,',
        '1.05,,running,A,1,false,',
        '1.05,,running,B,0,false,',
      ],
      ...['2.05,,over,A,1,true,time is up', '2.05,,over,B,0,false,time is up', ''],
    ]);
    assert.deepEqual(await table('marks'), ['time_s,mark', "3,'=won", '']);
    assert.deepEqual(await table('bodies'), [
      'time_s,mark,index,id,name,type,movable,x_cm,y_cm,angle_deg',
      '',
    ]);
  });

  it('counts a win once, after an abort and across the parts of a run, whatever the robot is called', async () => {
    const folder = temporaryFolder();
    for (const [part, phases] of [
      ['running', 'finished'],
      ['finished', 'idle'],
    ].entries()) {
      const act = (stage) => {
        for (const phase of phases) {
          const winner = phase === 'running' ? null : '__proto__';
          stage.extraState = { match: { phase, scores: { ['__proto__']: 1 }, winner } };
          stage.run(1);
        }
      };
      const stage = new Stage(worldOf(['__proto__']));
      stage.extraState = {
        match: { phase: phases[0], scores: { ['__proto__']: 1 }, winner: part ? '__proto__' : null },
      };
      copyFileSync(await record(act, stage), join(folder, `2026-01-01T10-0${part}-00Z.mcap`));
    }
    const rows = (await csvOf(folder, undefined, 'scores')).trim().split('\n').slice(1);
    assert.deepEqual(
      rows.map((row) => row.split(',').slice(3, 7).join()),
      ['running,__proto__,1,false', 'finished,__proto__,1,true', 'idle,__proto__,1,false'],
    );
  });

  it('is only a header for a world without robots', async () => {
    assert.match(await csvOf(await record((stage) => stage.run(1), new Stage(worldOf([])))), /^time_s,.*\n$/);
  });

  it("keeps users' text as text", async () => {
    const cells = [
      ['Thymio-01', 'Thymio-01'],
      ['Zoé 🤖', 'Zoé 🤖'],
      ['a,b', '"a,b"'],
      ['say "hi"', '"say ""hi"""'],
      ['two\nlines', '"two\nlines"'],
      ['\x1b[31m', '\\u001b[31m'],
      ...['=1+1', '+1', '-1', '@SUM(A1)', ' =1'].map((formula) => [formula, `'${formula}`]),
      ['a;=1+1', `"a;'=1+1"`],
      [-1.5, '-1.5'],
    ];
    for (const [text, cell] of cells) assert.equal(formatCell(text), cell);

    const path = await record(() => undefined, new Stage(worldOf(['=HYPERLINK("x","y")'])));
    assert.ok((await csvOf(path)).includes(`,"'=HYPERLINK(""x"",""y"")",thymio2,`));
  });
});
