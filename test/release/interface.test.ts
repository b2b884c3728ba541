import assert from 'node:assert/strict';
import { ROBOBRIDGE } from '../support/processes.js';
import { fixtureText } from './release.js';
import { outline, surveyDaemon, surveyFlags } from './survey.js';

const RELEASE = Object.entries(JSON.parse(fixtureText('interface.json')));

function assertNothingLost(answers, expected) {
  const today = outline(answers);
  const lost = expected.flatMap(([question, parts]) => {
    const kept = new Set(today[question]?.split(' '));
    return parts.split(' ').flatMap((part) => (kept.has(part) ? [] : `${question}: ${part}`));
  });
  assert.deepEqual(lost, []);
}

describe("the first release's interface", () => {
  const isHelp = ([question]) => question.endsWith('--help');

  it('has kept every command and flag', async () => {
    assertNothingLost(await surveyFlags(ROBOBRIDGE), RELEASE.filter(isHelp));
  });

  it('has kept every route, request, status, field, metric, column and Aseba name', async () => {
    assertNothingLost(
      await surveyDaemon(ROBOBRIDGE),
      RELEASE.filter((entry) => !isHelp(entry)),
    );
  });
});
