// What an earlier version stored. test/samples/README.md says how the samples were made.
import fs from 'node:fs';
import path from 'node:path';
import { EXTENSION_ID } from '../../protocol/identity.ts';
import { freshUser, ROOT } from './processes.ts';

export const sample = (...parts) => path.join(ROOT, 'test', 'samples', 'format-1', ...parts);
export const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));

/** Gives the environment of a user with that home folder. */
export function restore(name, ports) {
  const env = freshUser();
  const here = { '{HOME}': env.HOME, '{NODE}': process.execPath, ...ports };
  for (const file of fs.readdirSync(sample(name), { recursive: true })) {
    if (!fs.statSync(sample(name, file)).isFile()) continue;
    const text = fs
      .readFileSync(sample(name, file), 'utf8')
      .replace(/\{HOME\}|\{NODE\}|\b(?:7390|7443)\b/g, (found) => here[found]);
    fs.mkdirSync(path.dirname(path.join(env.HOME, file)), { recursive: true });
    fs.writeFileSync(path.join(env.HOME, file), text, { mode: 0o600 });
  }
  return env;
}

export function restoreSettings(profile) {
  const folder = path.join(profile, 'Default', 'Local Extension Settings', EXTENSION_ID);
  fs.cpSync(sample('extension-storage'), folder, { recursive: true });
}
