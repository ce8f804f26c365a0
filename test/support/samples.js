// What an earlier version stored. test/samples/README.md says how the samples were made.
import fs from 'node:fs';
import path from 'node:path';
import { EXTENSION_ID } from '../../protocol/release.ts';
import { freshUser, ROOT } from './processes.ts';

export const SAMPLE_SETS = ['format-1', 'format-1-later'];

export const sample = (set, ...parts) => path.join(ROOT, 'test', 'samples', set, ...parts);
export const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));

/** Gives the environment of a user with that home folder. */
export function restore(set, name, ports) {
  const env = freshUser();
  const here = { '{HOME}': env.HOME, '{NODE}': process.execPath, ...ports };
  for (const file of fs.readdirSync(sample(set, name), { recursive: true })) {
    if (!fs.statSync(sample(set, name, file)).isFile()) continue;
    const text = fs
      .readFileSync(sample(set, name, file), 'utf8')
      .replace(/\{HOME\}|\{NODE\}|\b(?:7390|7443)\b/g, (found) => here[found]);
    fs.mkdirSync(path.dirname(path.join(env.HOME, file)), { recursive: true });
    fs.writeFileSync(path.join(env.HOME, file), text, { mode: 0o600 });
  }
  return env;
}

export function restoreSettings(set, profile) {
  const folder = path.join(profile, 'Default', 'Local Extension Settings', EXTENSION_ID);
  fs.cpSync(sample(set, 'extension-storage'), folder, { recursive: true });
}
