/** The run's recording, as the state shows it. */
export interface RecordingState {
  /** A recording that has failed takes nothing more, while the run goes on. */
  readonly state: 'recording' | 'failed';
  /** The name of the newest file, without its folder. */
  readonly file: string;
  /** The size of that file. */
  readonly bytes: number;
  /** Why it has failed, such as "the disk is full". */
  readonly fault: string | null;
}
