// The state folder, `~/.tabwire` by default: where it is, and what to tell the user if it cannot be written.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { TabwireError } from '../../../protocol/errors.ts';
import { errorCode, isMacPrivacyRefusal, MAC_TERMINAL_FIX } from '../system-errors.ts';

export function defaultHome(): string {
  return path.join(os.homedir(), '.tabwire');
}

/** An installed copy knows its state folder, also when a client starts it with no launcher and no environment. */
const installedIn = /^(.+)[\\/]app[\\/]host[\\/]tabwire\.cjs$/.exec(process.argv[1] ?? '')?.[1];

export function homePath(...parts: string[]): string {
  return path.resolve(process.env.TABWIRE_HOME || installedIn || defaultHome(), ...parts);
}

/** Undefined if the error is of another kind. */
export function whyUnwritable(error: unknown, target: string): { cause: string; fix: string } | undefined {
  const code = errorCode(error) ?? '';
  if (!['EACCES', 'EPERM', 'EROFS'].includes(code)) return undefined;
  if (isMacPrivacyRefusal(error))
    return { cause: `macOS does not let Tabwire write to ${target}.`, fix: MAC_TERMINAL_FIX };
  const isState = `${target}${path.sep}`.startsWith(homePath() + path.sep);
  const folder = isState ? homePath() : target;
  const what = isState ? `Its state folder, ${folder}, where it keeps tokens and its running hosts,` : folder;
  const remedy =
    code === 'EROFS'
      ? 'Mount it for writing'
      : process.platform === 'win32'
        ? 'Give your account full control of it'
        : `Make it yours and writable (chmod -R u+w ${folder}; after a sudo, chown it too)`;
  return {
    cause: `Tabwire cannot write (${code}). ${what} is read-only${code === 'EROFS' ? '' : " or another user's"}.`,
    fix: `${remedy}${isState ? ', or set TABWIRE_HOME to another folder and run "tabwire setup"' : ''}.`,
  };
}

/** Runs `work`, and explains it if the system will not let it write. */
export function writingTo(target: string, work: () => unknown): void {
  try {
    work();
  } catch (error) {
    const why = whyUnwritable(error, target);
    throw why ? new TabwireError(`${why.cause} ${why.fix}`) : error;
  }
}

export function makePrivateFolder(folder: string): string {
  writingTo(folder, () => fs.mkdirSync(folder, { recursive: true, mode: 0o700 }));
  return folder;
}

/** The paths in a folder of the state folder, which need not exist yet. */
export function listHome(name: string, ending = ''): string[] {
  const folder = homePath(name);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((entry) => entry.endsWith(ending)).map((entry) => path.join(folder, entry));
}
