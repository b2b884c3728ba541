/** The seconds from a frame's exposure to its arrival. All robots under one camera share it. */
export class CameraDelay {
  constructor(readonly given?: number) {}

  /** Undefined until it is known. */
  get seconds(): number | undefined {
    return this.given;
  }
}
