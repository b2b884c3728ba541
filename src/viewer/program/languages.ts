import { blocksText } from '../../programs/blocks/file.js';
import { t } from '../texts/program.js';

const number = (id: string, NUM: number): object => ({
  shadow: { type: 'math_number', id, fields: { NUM } },
});

const startingWith = (next?: object): string =>
  blocksText({ blocks: { languageVersion: 0, blocks: [{ type: 'start', id: 'start', x: 0, y: 0, next }] } });

/** By the names that the daemon knows them by, with the program that a pupil first finds. */
export const LANGUAGES = {
  blocks: {
    title: 'Blocks',
    ending: '.blocks',
    empty: startingWith(),
    first: startingWith({
      block: {
        type: 'move',
        id: 'move',
        fields: { WAY: 'ahead' },
        inputs: { CM: number('cm', 10) },
        next: {
          block: {
            type: 'turn',
            id: 'turn',
            fields: { WAY: 'left' },
            inputs: { DEGREES: number('degrees', 90) },
          },
        },
      },
    }),
  },
  python: {
    title: 'Python',
    ending: '.py',
    empty: '',
    first: `# Drive ahead, and turn away from obstacles.
import robot

while True:
    nearest = min(robot.distances(), default=100)
    if nearest < 6:
        robot.led(255, 0, 0)
        robot.drive(-3, 6)
    else:
        robot.led(0, 255, 0)
        robot.drive(8, 8)
    robot.wait(0.1)
`,
  },
  aseba: {
    title: 'Aseba',
    ending: '.aesl',
    empty: '',
    first: `# Drive ahead, and turn away from obstacles.
onevent prox
  if prox.horizontal[2] > 1000 then
    motor.left.target = -200
    motor.right.target = 200
    call leds.top(32, 0, 0)
  else
    motor.left.target = 200
    motor.right.target = 200
    call leds.top(0, 32, 0)
  end
`,
  },
};

export type LanguageName = keyof typeof LANGUAGES;

export const LANGUAGE_NAMES = Object.keys(LANGUAGES) as LanguageName[];

export const titleOf = (name: LanguageName): string =>
  name === 'blocks' ? t('blocks') : LANGUAGES[name].title;
