// Reload on save: watches each project's folder, leaving out what git ignores.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';
import { isTooWide } from '../folder/paths.ts';
import { outputOf } from '../processes.ts';
import { FileEvents } from './file-events.ts';
import { Saves } from './saves.ts';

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
): Promise<FileEvents | undefined> {
  if (await isTooWide(root)) return undefined;
  // Build folders can be huge, so those that git already ignores are not even watched.
  const listed = await outputOf(
    'git',
    ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
    root,
  ).catch(() => '');
  const skipped = new Set(listed.split('\0').flatMap((name) => (name.endsWith('/') ? path.resolve(root, name) : [])));
  const ignored = (file: string) => skipped.has(file) || NEVER_WATCHED.has(path.basename(file));
  const saves = new Saves(reload, (files) => notIgnored(root, files));
  return new FileEvents(root, ignored, (file) => {
    if (!isOutput(file)) saves.changed(path.relative(root, file));
  });
}

export class FolderWatchers {
  readonly #watchers = new Map<string, Promise<FileEvents | undefined>>();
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
