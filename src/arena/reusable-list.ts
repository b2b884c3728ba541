/** Room for most lists from the start: V8 recompiles the callers when one first grows. */
const FIRST_CAPACITY = 16;

/** A list that keeps its storage from one use to the next. Items from `count` on are stale. */
export class ReusableList<Item> {
  readonly items = new Array<Item | undefined>(FIRST_CAPACITY).fill(undefined);
  count = 0;

  /** Takes the same path either way, so the first item that is wanted costs no recompiling. */
  addIf(item: Item, wanted: boolean): void {
    this.items[this.count] = item;
    this.count += wanted ? 1 : 0;
  }

  toArray(): Item[] {
    return this.items.slice(0, this.count).filter((item) => item !== undefined);
  }
}
