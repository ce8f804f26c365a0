/** Keeps the latest entries and counts the rest. */
export class Ring<T> {
  readonly entries: T[] = [];
  dropped = 0;
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  add(entry: T, index = this.entries.length): void {
    this.entries.splice(index, 0, entry);
    if (this.entries.length <= this.#capacity) return;
    this.entries.shift();
    this.dropped++;
  }

  clear(): void {
    this.entries.length = 0;
    this.dropped = 0;
  }
}
