import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export function defaultHome(): string {
  return path.join(os.homedir(), '.tabwire');
}

export function homePath(...parts: string[]): string {
  return path.resolve(process.env.TABWIRE_HOME || defaultHome(), ...parts);
}

export function makePrivateFolder(folder: string): string {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** The paths in a folder of the state folder, which need not exist yet. */
export function listHome(name: string, ending = ''): string[] {
  const folder = homePath(name);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((entry) => entry.endsWith(ending)).map((entry) => path.join(folder, entry));
}
