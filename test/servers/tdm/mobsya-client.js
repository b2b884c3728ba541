// Drives every robot of a device manager with Mobsya's own JavaScript client, and prints what it saw as JSON.
// The client cannot be closed, and throws outside any promise, so it gets a process of its own.
import { createClient, NodeStatus } from '@mobsya-association/thymio-api';

const PROGRAM = `var speed = 0
var long[100]
onevent ping
  motor.left.target = speed
  motor.right.target = speed
  long[99] = -7
  emit pong [event.args[0] + event.args[1], SHARED]`;

async function exercise(node) {
  const listed = { name: node.name, type: node.typeAsString, status: node.statusAsString };
  await node.lock();
  await node.setEventsDescriptions([
    { name: 'ping', fixed_size: 2 },
    { name: 'pong', fixed_size: 2 },
  ]);
  await node.setSharedVariables(new Map([['SHARED', -300]]));
  const refusal = await node.sendAsebaProgram('sped = 1', true).catch((text) => text);
  await node.sendAsebaProgram(PROGRAM);
  await node.setScratchPad(PROGRAM, 1);
  await node.runProgram();

  const variables = new Map();
  const moving = new Promise((resolve) => {
    node.onVariablesChanged = (changed) => {
      changed.forEach((value, name) => variables.set(name, value));
      if (variables.get('motor.left.speed') > 100) resolve();
    };
  });
  const answered = new Promise((resolve) => (node.onEvents = (events) => resolve(events.get('pong'))));
  await node.setVariables(new Map([['speed', 150]]));
  await node.emitEvents('ping', [40, 2]);
  const [pong] = await Promise.all([answered, moving]);
  const isMine = node.status === NodeStatus.ready;
  return {
    ...listed,
    isMine,
    refusal,
    pong,
    speed: Number(variables.get('speed')),
    last: variables.get('long')[99],
  };
}

globalThis.document = {};
const client = createClient(process.argv[2], 'ROBOT7');
let isFirstList = true;
client.onNodesChanged = async (nodes) => {
  if (!isFirstList) return;
  isFirstList = false;
  console.log(`saw ${JSON.stringify(await Promise.all(nodes.map(exercise)))}`);
};
