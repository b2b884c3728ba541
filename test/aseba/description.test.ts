import assert from 'node:assert/strict';
import {
  DescriptionCollector,
  descriptionMessages,
  firstFreeAddress,
  indexByName,
  variableSpans,
} from '../../src/aseba/description.js';
import { thymioMachine } from '../../src/aseba/thymio/firmware.js';

const MESSAGES = descriptionMessages(thymioMachine(14));

function collect(messages) {
  const collector = new DescriptionCollector();
  return messages.flatMap((message) => collector.add(message) ?? []);
}

describe('Aseba descriptions', () => {
  it('are collected from among other messages', () => {
    const mixed = MESSAGES.flatMap((message) => [message, { type: 'nodePresent', version: 9 }]);
    assert.deepEqual(collect(mixed).map(descriptionMessages), [MESSAGES]);
  });

  it('are not completed when any one message is lost, until all are sent again', () => {
    MESSAGES.forEach((_, lost) => {
      const short = MESSAGES.toSpliced(lost, 1);
      assert.deepEqual(collect(short), []);
      assert.deepEqual(collect([...short, ...MESSAGES]).map(descriptionMessages), [MESSAGES]);
    });
  });

  it('are not completed when a repeated variable makes up for a lost one', () => {
    assert.deepEqual(collect(MESSAGES.with(3, MESSAGES[2])), []);
  });

  it('are not completed when the variables overflow the memory', () => {
    assert.deepEqual(collect(MESSAGES.with(0, { ...MESSAGES[0], variablesSize: 100 })), []);
  });

  it('say which fragment comes next', () => {
    const collector = new DescriptionCollector();
    MESSAGES.forEach((message, index) => {
      assert.equal(collector.nextFragment, index - 1);
      collector.add(message);
    });
  });

  const NAMES = ['prox.ground.delta', 'motor.left.target', 'motor.left.speed', 'leds.top', 'timer.period'];
  for (const [versions, addresses, free, motorEvent] of [
    [[3, 4], [68, 70, 74, undefined, 87], 90, 13],
    [[5, 6], [68, 70, 76, undefined, 89], 92, 13],
    [[7, 10], [84, 86, 92, undefined, 105], 108, 14],
    [[11, 12], [84, 86, 92, undefined, 105], 109, 14],
    [[13], [84, 86, 92, 99, 122], 126, 14],
    [[14], [84, 86, 92, 101, 124], 128, 14],
  ]) {
    it(`have the addresses of firmware ${versions.join(' to ')}`, () => {
      for (const description of versions.map((version) => thymioMachine(version))) {
        const spans = variableSpans(description);
        assert.deepEqual(
          NAMES.map((name) => spans.get(name)?.address),
          addresses,
        );
        assert.equal(firstFreeAddress(description), free);
        assert.equal(description.variablesSize, free + 512);
        assert.equal(indexByName(description.events, 'motor'), motorEvent);
        assert.equal(indexByName(description.natives, 'math.copy'), 4);
      }
    });
  }
});
