// Reload on save: reports each burst of changes in a workspace, leaving out what git ignores.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { isTooWide } from '../folder/paths.ts';
import { outputOf } from '../processes.ts';
import { FileEvents } from './file-events.ts';

const QUIET_MS = 200;
const NEVER_WATCHED = new Set(['.git', 'node_modules']);

/** Whether git ignores every one of these files. Outside a repository it ignores none. */
function allIgnored(root: string, files: string[]): Promise<boolean> {
  return new Promise((resolve) => {
    const git = execFile('git', ['check-ignore', '-z', '--stdin'], { cwd: root, windowsHide: true }, (_, output) =>
      resolve(output.split('\0').length - 1 === files.length),
    );
    git.stdin?.on('error', () => {}).end(files.join('\0'));
  });
}

type IsOutput = (file: string) => boolean;

async function watchFolder(root: string, changed: () => void, isOutput: IsOutput): Promise<FileEvents | undefined> {
  if (await isTooWide(root)) return undefined;
  // Build folders can be huge, so those that git already ignores are not even watched.
  const listed = await outputOf(
    'git',
    ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
    root,
  ).catch(() => '');
  const skipped = new Set(listed.split('\0').flatMap((name) => (name.endsWith('/') ? path.resolve(root, name) : [])));
  const ignored = (file: string) => skipped.has(file) || NEVER_WATCHED.has(path.basename(file));
  const burst = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const endBurst = async () => {
    const files = [...burst];
    burst.clear();
    if (!(await allIgnored(root, files))) changed();
  };
  return new FileEvents(root, ignored, (file) => {
    if (isOutput(file)) return;
    burst.add(path.relative(root, file));
    clearTimeout(timer);
    timer = setTimeout(endBurst, QUIET_MS);
  });
}

export class FolderWatchers {
  readonly #watchers = new Map<string, Promise<FileEvents | undefined>>();
  readonly #changed: (root: string) => void;
  readonly #isOutput: IsOutput;

  /** A screenshot that an agent saves is no edit, and must not reload the page that it shows. */
  constructor(changed: (root: string) => void, isOutput: IsOutput) {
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
