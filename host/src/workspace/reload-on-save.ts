// Reload on save: watches each project's folder, and decides which changes reload its pages. What git ignores does not
// count, and a server that writes a file for each request must not cause a loop.

import { execFile } from 'node:child_process';
import path from 'node:path';
import { delay, ignore } from '../../../protocol/async.ts';
import { isHomeOrAbove } from '../files/paths.ts';
import { outputOf } from '../processes.ts';
import { RecursiveWatcher } from './recursive-watcher.ts';

const QUIET_MS = 200;
/** What changes during a reload waits longer, so that someone who goes on saving gets one reload for all of it. */
const QUIET_AFTER_RELOAD_MS = 1500;
/** A page's first requests follow its load. */
const AFTER_LOAD_MS = 500;
const RELOADS_IN_A_ROW = 3;

/** Logs and databases. */
const WRITTEN_BY_SERVER = /\.(?:log(?:\.\d+)?|out|pid|pyc|(?:db|sqlite3?)(?:-journal|-wal|-shm)?)$/i;
/** What Vim, Emacs, JetBrains' editors and Finder keep beside a file. */
const SCRATCH_FILE = /^(?:\..*\.sw[a-p]x?|4913|\.#.*|#.*#|.*~|.*___jb_\w+___|.*\.tmp|\.DS_Store)$/;
const SOURCE_FILE = /\.(?:html?|s?css|less|[cm]?[jt]sx?|vue|svelte|astro|php|py|rb|erb|go|rs|java|cs|mdx?)$/i;

export class SaveReloader {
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
    if (WRITTEN_BY_SERVER.test(name) || SCRATCH_FILE.test(name)) return;
    if (this.#isBusy) this.#duringReloads.at(-1)?.add(file);
    if (this.#isWrittenByLoads(file)) return;
    this.#unhandled.add(file);
    if (this.#isBusy) return;
    this.#inARow = 0;
    this.#reloadAfter(QUIET_MS);
  }

  /**
   * A file that changed during each of the last reloads, such as a log with an unusual name. Source files are excepted,
   * since auto-save can change one that often.
   */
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
    await delay(AFTER_LOAD_MS);
    this.#isBusy = false;
    // The limit also stops the loop where each load writes a file with a new name, such as a session's.
    if (++this.#inARow < RELOADS_IN_A_ROW) this.#reloadAfter(QUIET_AFTER_RELOAD_MS);
  }
}

const NEVER_WATCHED = new Set(['.git', 'node_modules']);

/** Outside a repository git ignores nothing. */
function notIgnored(root: string, files: string[]): Promise<string[]> {
  return new Promise((resolve) => {
    const git = execFile('git', ['check-ignore', '-z', '--stdin'], { cwd: root, windowsHide: true }, (_, output) => {
      const ignored = new Set(output.split('\0'));
      resolve(files.filter((file) => !ignored.has(file)));
    });
    git.stdin?.on('error', ignore).end(files.join('\0'));
  });
}

type IsOutput = (file: string) => boolean;

async function watchFolder(
  root: string,
  reload: () => Promise<void>,
  isOutput: IsOutput,
): Promise<RecursiveWatcher | undefined> {
  if (await isHomeOrAbove(root)) return undefined;
  // Build folders can be huge, so those that git already ignores are not even watched.
  const listed = await outputOf(
    'git',
    ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
    root,
  ).catch(() => '');
  const skipped = new Set(listed.split('\0').flatMap((name) => (name.endsWith('/') ? path.resolve(root, name) : [])));
  const ignored = (file: string) => skipped.has(file) || NEVER_WATCHED.has(path.basename(file));
  const saves = new SaveReloader(reload, (files) => notIgnored(root, files));
  return new RecursiveWatcher(root, ignored, (file) => {
    if (!isOutput(file)) saves.changed(path.relative(root, file));
  });
}

export class FolderWatchers {
  readonly #watchers = new Map<string, Promise<RecursiveWatcher | undefined>>();
  readonly #changed: (root: string) => Promise<void>;
  readonly #isOutput: IsOutput;

  /** A screenshot that an agent saves is no edit, and must not reload the page that it shows. */
  constructor(changed: (root: string) => Promise<void>, isOutput: IsOutput) {
    this.#isOutput = isOutput;
    this.#changed = changed;
  }

  set(roots: string[]): void {
    for (const [root, watcher] of this.#watchers) {
      if (roots.includes(root)) continue;
      this.#watchers.delete(root);
      void watcher.then((started) => started?.close());
    }
    for (const root of roots.filter((each) => !this.#watchers.has(each))) {
      this.#watchers.set(
        root,
        watchFolder(root, () => this.#changed(root), this.#isOutput),
      );
    }
  }
}
