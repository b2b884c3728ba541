import { compile } from '../../../src/aseba/compiler/compile.js';
import { variableSpans } from '../../../src/aseba/description.js';
import { Random } from '../../../src/support/random.js';
import { startRig } from '../../support/rig.js';
import { thymio } from '../../support/worlds.js';

const LINKS = {
  virtual: undefined,
  cable: {},
  radio: { delay: 0.015, query: '?profile=thymio2-wireless' },
};

/** Source that sets both motor targets. */
export const wheels = (left, right = left) => `motor.left.target = ${left}\nmotor.right.target = ${right}\n`;

export function load(target, source, definitions = {}, client = undefined) {
  target.load(compile(source, target.description, definitions), client);
}

export const CLIENT = { label: 'an editor' };

export function write(target, name, values, client = CLIENT) {
  const { address } = target.program?.variables.get(name) ?? variableSpans(target.description).get(name);
  target.receive({ type: 'setVariables', source: 0, target: target.nodeId, start: address, values }, client);
}

/** The Thymio R, virtual or at the end of a link. The radio loses 5% of what is written to it, each way. */
export async function startRobot(
  link,
  { elements = [], emulator = {}, loss = 0.05, lossSeed = 1, ...settings } = {},
) {
  const real = LINKS[link] && { R: { ...LINKS[link], ...emulator } };
  const rig = await startRig([thymio('R', 50, 100), ...elements], { real, ...settings });
  const random = new Random(lossSeed);
  if (link === 'radio') rig.cables.R.tamper = (bytes) => (random.chance(loss) ? undefined : bytes);
  const target = rig.session.programs.of('R');
  return {
    ...rig,
    target,
    robot: rig.emulators.R,
    pose: () => (real ? rig.truePose('R') : rig.twin('R').pose),
    run(source, definitions = {}) {
      load(target, source, definitions);
      target.run();
    },
  };
}
