/** The pauses between attempts to connect: each twice the one before, up to a limit. */
export class Backoff {
  readonly #firstMs: number;
  readonly #longestMs: number;
  #attempts = 0;

  constructor(firstMs: number, longestMs: number) {
    this.#firstMs = firstMs;
    this.#longestMs = longestMs;
  }

  nextMs(): number {
    return Math.min(this.#firstMs * 2 ** this.#attempts++, this.#longestMs);
  }

  reset(): void {
    this.#attempts = 0;
  }
}
