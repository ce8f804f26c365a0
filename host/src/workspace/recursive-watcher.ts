// Reports each file that changes below a folder, with no handle for each file. Watcher libraries keep one, and so does
// Node's recursive watch on Linux, so a large project would use up the system's descriptors or watches.
import fs from 'node:fs';
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';
import { log } from '../state/log.ts';
import { errorCode } from '../system-errors.ts';

/** These systems watch a whole tree with one handle. On Linux each folder needs its own. */
const WATCHES_TREES = process.platform === 'darwin' || process.platform === 'win32';

export class RecursiveWatcher {
  readonly #root: string;
  readonly #isSkipped: (file: string) => boolean;
  readonly #changed: (file: string) => void;
  readonly #watchers = new Map<string, fs.FSWatcher>();
  #isClosed = false;
  #hasWarned = false;

  /** Changes inside a folder for which `isSkipped` is true are not reported. */
  constructor(root: string, isSkipped: (file: string) => boolean, changed: (file: string) => void) {
    this.#root = root;
    this.#isSkipped = isSkipped;
    this.#changed = changed;
    void this.#watch(root, false);
  }

  close(): void {
    this.#isClosed = true;
    this.#forget(this.#root);
  }

  /** The files of a folder that `isNew` may have been written before it was watched. */
  async #watch(folder: string, isNew: boolean): Promise<void> {
    if (this.#isClosed || this.#watchers.has(folder)) return;
    try {
      const heard = (event: string, name: string | null) => name && this.#heard(path.join(folder, name), event);
      this.#watchers.set(folder, fs.watch(folder, { recursive: WATCHES_TREES }, heard).on('error', ignore));
      if (WATCHES_TREES) return;
      for (const entry of await fs.promises.readdir(folder, { withFileTypes: true })) {
        const file = path.join(folder, entry.name);
        if (this.#isSkipped(file)) continue;
        if (entry.isDirectory()) await this.#watch(file, isNew);
        else if (isNew) this.#changed(file);
      }
    } catch (error) {
      if (errorCode(error) === 'ENOENT' || this.#hasWarned) return;
      this.#hasWarned = true;
      log(`reload on save misses some folders: ${errorCode(error)}`);
    }
  }

  async #heard(file: string, event: string): Promise<void> {
    for (let step = file; step.length > this.#root.length; step = path.dirname(step)) if (this.#isSkipped(step)) return;
    // A folder that was replaced is another one, whatever its name.
    if (event === 'rename' && this.#watchers.has(file)) this.#forget(file);
    const stats = await fs.promises.lstat(file).catch(ignore);
    if (stats?.isDirectory()) return WATCHES_TREES ? undefined : this.#watch(file, true);
    if (!this.#isClosed) this.#changed(file);
  }

  #forget(folder: string): void {
    for (const [watched, watcher] of this.#watchers) {
      if (watched !== folder && !watched.startsWith(folder + path.sep)) continue;
      watcher.close();
      this.#watchers.delete(watched);
    }
  }
}
