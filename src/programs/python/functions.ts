/** A function of Python's module `robot`, as an editor offers it. */
export interface RobotFunction {
  readonly name: string;
  /** As Python writes them, with their defaults. */
  readonly parameters: readonly string[];
  readonly help: string;
  /** What a robot must have for it to be of use. */
  readonly needs?: 'proximity' | 'ground' | 'camera' | 'leds' | 'buttons';
}

export const ROBOT_FUNCTIONS: readonly RobotFunction[] = [
  {
    name: 'drive',
    parameters: ['left', 'right'],
    help: 'Sets the speeds of the wheels in cm/s. They hold until you change them, or the program ends.',
  },
  { name: 'stop', parameters: [], help: 'Stops the wheels.' },
  {
    name: 'move',
    parameters: ['distance', 'speed=10'],
    help: 'Drives this many cm ahead, or back if the number is negative, and stops.',
  },
  {
    name: 'turn',
    parameters: ['degrees', 'speed=5'],
    help: 'Turns left on the spot, or right if the number is negative, and stops.',
  },
  { name: 'wait', parameters: ['seconds'], help: 'Lets time pass. The wheels go on turning.' },
  { name: 'time', parameters: [], help: 'Gives the seconds since the program began.' },
  {
    name: 'proximity',
    parameters: [],
    help: 'Gives a number for each proximity sensor: 0 if it sees nothing, and thousands if something is close.',
    needs: 'proximity',
  },
  {
    name: 'distances',
    parameters: [],
    help: 'Gives the cm to what each proximity sensor sees, or its range if it sees nothing.',
    needs: 'proximity',
  },
  {
    name: 'ground',
    parameters: [],
    help: 'Gives a number for each ground sensor, from the left: low on black, and about 1000 on white.',
    needs: 'ground',
  },
  { name: 'wheels', parameters: [], help: 'Gives the speeds of the left and the right wheel in cm/s.' },
  {
    name: 'camera',
    parameters: [],
    help: 'Gives a row of pixels, from the right. Each is (red, green, blue), from 0 to 255.',
    needs: 'camera',
  },
  {
    name: 'led',
    parameters: ['red', 'green', 'blue'],
    help: 'Lights the robot in this colour. Each part goes from 0 to 255.',
    needs: 'leds',
  },
  {
    name: 'pressed',
    parameters: ['button'],
    help: 'Says whether a button is held: "forward", "backward", "left", "right" or "center".',
    needs: 'buttons',
  },
  { name: 'send', parameters: ['value'], help: 'Sends a number to the robots nearby.' },
  {
    name: 'messages',
    parameters: [],
    help: 'Gives the messages that came since you last asked. Each has a "value", a "range" and a "bearing".',
  },
];
