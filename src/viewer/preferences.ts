/** A setting that the browser keeps. A tab reads it once, so that two tabs can differ. */
export class Preference {
  readonly #key: string;
  #value: string | undefined;

  constructor(
    name: string,
    readonly storage = localStorage,
  ) {
    this.#key = `robobridge.${name}`;
    this.#value = storage.getItem(this.#key) ?? undefined;
  }

  get value(): string | undefined {
    return this.#value;
  }

  set value(value: string | undefined) {
    this.#value = value;
    if (value === undefined) this.storage.removeItem(this.#key);
    else this.storage.setItem(this.#key, value);
  }
}

/** The group for which this page drives and programs robots. */
export const group = new Preference('group');
