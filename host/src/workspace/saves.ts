// Which changes of a project's files reload its pages. A server may write a file for each request, which must not loop.
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';

const QUIET_MS = 200;
/** What changes during a reload waits longer, so that someone who goes on saving gets one reload for all of it. */
const QUIET_AFTER_RELOAD_MS = 1500;
/** A page's first requests follow its load. */
const AFTER_LOAD_MS = 500;
const RELOADS_IN_A_ROW = 3;

/** Logs and databases. */
const SERVERS_FILE = /\.(?:log(?:\.\d+)?|out|pid|pyc|(?:db|sqlite3?)(?:-journal|-wal|-shm)?)$/i;
/** What Vim, Emacs, JetBrains' editors and Finder keep beside a file. */
const SCRATCH_FILE = /^(?:\..*\.sw[a-p]x?|4913|\.#.*|#.*#|.*~|.*___jb_\w+___|.*\.tmp|\.DS_Store)$/;
const SOURCE_FILE = /\.(?:html?|s?css|less|[cm]?[jt]sx?|vue|svelte|astro|php|py|rb|erb|go|rs|java|cs|mdx?)$/i;

export class Saves {
  readonly #reload: () => Promise<void>;
  readonly #notIgnored: (files: string[]) => Promise<string[]>;
  readonly #unhandled = new Set<string>();
  /** The files that changed during each of the last reloads, the latest last. */
  #duringReloads: Set<string>[] = [];
  #isBusy = false;
  /** Reloads since a file last changed outside one. */
  #inARow = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `reload` resolves when the pages have loaded. */
  constructor(reload: () => Promise<void>, notIgnored: (files: string[]) => Promise<string[]>) {
    this.#reload = reload;
    this.#notIgnored = notIgnored;
  }

  changed(file: string): void {
    const name = path.basename(file);
    if (SERVERS_FILE.test(name) || SCRATCH_FILE.test(name)) return;
    if (this.#isBusy) this.#duringReloads.at(-1)?.add(file);
    if (this.#isWrittenByLoads(file)) return;
    this.#unhandled.add(file);
    if (this.#isBusy) return;
    this.#inARow = 0;
    this.#reloadAfter(QUIET_MS);
  }

  /** Such as a log with a name of its own. A source file can change that often by chance, under auto-save. */
  #isWrittenByLoads(file: string): boolean {
    const times = this.#duringReloads.filter((files) => files.has(file)).length;
    return times >= RELOADS_IN_A_ROW && !SOURCE_FILE.test(file);
  }

  #reloadAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#reloadNow(), ms);
  }

  async #reloadNow(): Promise<void> {
    const files = [...this.#unhandled].filter((file) => !this.#isWrittenByLoads(file));
    this.#unhandled.clear();
    if (files.length === 0 || (await this.#notIgnored(files)).length === 0) return;
    if (this.#isBusy) {
      for (const file of files) this.#unhandled.add(file);
      return;
    }
    this.#isBusy = true;
    this.#duringReloads = [...this.#duringReloads.slice(-RELOADS_IN_A_ROW), new Set()];
    await this.#reload().catch(ignore);
    await new Promise((resolve) => setTimeout(resolve, AFTER_LOAD_MS));
    this.#isBusy = false;
    // This also ends it where each load writes a file of another name, as sessions do.
    if (++this.#inARow < RELOADS_IN_A_ROW) this.#reloadAfter(QUIET_AFTER_RELOAD_MS);
  }
}
