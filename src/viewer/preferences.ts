/**
 * A setting that the browser keeps. A tab reads it once, so that two tabs can differ. Where the browser's storage is
 * forbidden or full, it lasts until a reload.
 */
export class Preference {
  /** False if the browser has refused the last change. */
  isKept = true;
  readonly #key: string;
  #value: string | undefined;

  constructor(
    name: string,
    readonly storage: 'localStorage' | 'sessionStorage' = 'localStorage',
  ) {
    this.#key = `robobridge.${name}`;
    try {
      this.#value = window[storage].getItem(this.#key) ?? undefined;
    } catch {
      this.#value = undefined;
    }
  }

  get value(): string | undefined {
    return this.#value;
  }

  set value(value: string | undefined) {
    this.#value = value;
    try {
      if (value === undefined) window[this.storage].removeItem(this.#key);
      else window[this.storage].setItem(this.#key, value);
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }

  /** Undefined if what was kept is no JSON. */
  get json(): unknown {
    try {
      return JSON.parse(this.#value ?? '') as unknown;
    } catch {
      return undefined;
    }
  }

  set json(value: unknown) {
    this.value = JSON.stringify(value);
  }
}

/** The group for which this page drives and programs robots. */
export const group = new Preference('group');

export const isOurGroup = (name: string | undefined): boolean =>
  name !== undefined && name.toLowerCase() === group.value?.toLowerCase();
