// Copies the built host and extension to where they are installed.
import fs from 'node:fs';
import path from 'node:path';
import { writePrivateFile } from '../state/files.ts';
import { bundledExtensionFolder, runningScript } from './launcher.ts';

function copyFolder(source: string, destination: string): void {
  const names = fs.readdirSync(source, { recursive: true, encoding: 'utf8' });
  // A running extension reloads when it sees a new manifest, so that comes last.
  for (const name of names.sort((a, b) => +(a === 'manifest.json') - +(b === 'manifest.json'))) {
    const file = path.join(source, name);
    if (fs.statSync(file).isFile()) writePrivateFile(path.join(destination, name), fs.readFileSync(file));
  }
}

/**
 * Copies the host and the extension, so that they outlive the folder they were run from (npx removes it).
 * Files are replaced one by one: a browser drops an unpacked extension whose folder vanishes.
 */
export function copyApp(destination: string): { script: string; extension: string } {
  const script = path.join(destination, 'host', 'tabwire.cjs');
  const extension = path.join(destination, 'extension');
  copyFolder(path.dirname(runningScript()), path.dirname(script));
  copyFolder(bundledExtensionFolder(), extension);
  return { script, extension };
}
