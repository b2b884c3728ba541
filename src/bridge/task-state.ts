// What the state says of an attempt at the world's task.

/** The English sentence for each code. A page has its own in other languages, with the same names in braces. */
export const TASK_REASONS = {
  'not-in-zone': 'The robot was not in “{zone}” at the end.',
  'not-stopped': 'The robot was in “{zone}” at the end, but had not stopped.',
  'not-visited': 'The robot did not reach “{zone}”, which is number {number} of {count}.',
  'left-zone': 'The robot left “{zone}”.',
  'entered-zone': 'The robot went into “{zone}”.',
  'not-brought': '“{body}” was not in “{zone}” at the end.',
  'touched-wall': 'The robot touched the arena’s wall.',
  'touched-robot': 'The robot touched {robot}.',
  'touched-body': 'The robot touched an object.',
  'match-lost': '{robot} won the match.',
  'match-drawn': 'Nobody won the match.',
  'never-moved': 'The robot never moved, and the program was still in line {line}. It may hang there.',
  'program-failed': 'The program has ended: {reason}.',
  interrupted: 'The attempt was interrupted. {reason}',
} as const;

export interface TaskReason {
  /** These words are public, and stay as they are. */
  readonly code: keyof typeof TASK_REASONS;
  /** What goes into the sentence. A failed program may add its `line` or `block`. */
  readonly values: Readonly<Record<string, string>>;
  /** In English. */
  readonly text: string;
}

export function reasonOf(code: TaskReason['code'], values: TaskReason['values'] = {}): TaskReason {
  const text = TASK_REASONS[code].replace(/\{(\w+)\}/g, (_, name: string) => values[name] ?? '');
  return { code, values, text };
}

export const CHECK_STATUSES = ['open', 'passed', 'failed'] as const;
/** An attempt that was `interrupted` is no fault of the program's, and has no mark. */
export const TASK_STATUSES = ['running', 'passed', 'failed', 'interrupted'] as const;

export interface CheckState {
  readonly status: (typeof CHECK_STATUSES)[number];
  /** The seconds after which it was decided. */
  readonly time: number | null;
  /** How many of its zones have been visited, or of its bodies are in their zone. */
  readonly progress: number;
  readonly reason: TaskReason | null;
}

export interface TaskState {
  readonly status: (typeof TASK_STATUSES)[number];
  readonly robot: string;
  readonly seed: number;
  /** Seconds since it began. */
  readonly time: number;
  /** Of the checks that have been passed. */
  readonly points: number;
  /** In the order of the task's. */
  readonly checks: readonly CheckState[];
  /** Why it was cut short, or else that of the check which failed first. */
  readonly reason: TaskReason | null;
}
