// Tells a change in a watched folder that an agent's saved file explains from an edit.
import fs from 'node:fs';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import { isTemporary } from './outputs.ts';

export class WrittenFiles {
  /** Another process may do the writing, so the change can be heard of before its full path. */
  readonly #underWay = new Set<{ name: string }>();
  readonly #writtenAt = new QuickLRU<string, number>({ maxSize: 1000 });

  /** `writing` gives the file's full path. */
  async follow(given: string, writing: Promise<string>): Promise<string> {
    const write = { name: path.basename(given) };
    this.#underWay.add(write);
    try {
      const file = await writing;
      this.#writtenAt.set(file, Date.now());
      return file;
    } finally {
      this.#underWay.delete(write);
    }
  }

  explains(changed: string): boolean {
    if (isTemporary(changed) || [...this.#underWay].some(({ name }) => name === path.basename(changed))) return true;
    const writtenAt = this.#writtenAt.get(changed);
    const stats = writtenAt && fs.lstatSync(changed, { throwIfNoEntry: false });
    return !!stats && Math.floor(stats.mtimeMs) <= writtenAt;
  }
}
