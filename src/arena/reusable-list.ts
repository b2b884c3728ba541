/** Room for most lists from the start: V8 recompiles the callers when one first grows. */
const FIRST_CAPACITY = 16;

/** A list that keeps its storage from one use to the next. Items from `count` on are stale. */
export class ReusableList<Item> {
  readonly items = new Array<Item | undefined>(FIRST_CAPACITY).fill(undefined);
  count = 0;

  reserve(capacity: number): void {
    while (this.items.length <= capacity) this.items.push(undefined);
  }

  /** Takes the same path either way, so the first item that is wanted costs no recompiling. */
  addIf(item: Item, wanted: boolean): void {
    this.items[this.count] = item;
    this.count += wanted ? 1 : 0;
  }

  /** A short list is sorted by insertion, which allocates nothing. */
  sort(compare: (a: Item, b: Item) => number): void {
    const { items } = this;
    if (this.count > FIRST_CAPACITY) return void Object.assign(items, this.toArray().sort(compare));
    for (let index = 1; index < this.count; index++) {
      const item = items[index];
      for (let at = index; at > 0; at--) {
        const before = items[at - 1];
        if (item === undefined || before === undefined || compare(item, before) >= 0) break;
        items[at] = before;
        items[at - 1] = item;
      }
    }
  }

  toArray(): Item[] {
    return this.items.slice(0, this.count).filter((item) => item !== undefined);
  }
}
