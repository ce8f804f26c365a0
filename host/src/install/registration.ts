// Tells browsers where the host is: by a manifest in their user data folder, or on Windows by a registry key.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import template from '../../../manifests/native-host.json';
import { EXTENSION_ID, HOST_NAME } from '../../../protocol/release.ts';
import { outputOf } from '../processes.ts';
import { readText, writePrivateFile } from '../state/files.ts';
import { type BrowserName, browsers, type System, userDataFolders } from './browsers.ts';

export function manifestIn(userDataFolder: string): string {
  return path.join(userDataFolder, 'NativeMessagingHosts', `${HOST_NAME}.json`);
}

export function userDataFolderOf(manifest: string): string {
  return path.dirname(path.dirname(manifest));
}

export function originOf(extensionId: string): string {
  return `chrome-extension://${extensionId}/`;
}

export function writeManifest(file: string, launcher: string, storeIds: string[] = []): void {
  const manifest = { ...template, path: launcher, allowed_origins: [EXTENSION_ID, ...storeIds].map(originOf) };
  writePrivateFile(file, `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Undefined if the manifest is missing or is not one. */
export function readManifest(file: string): { path: string; allowed_origins: string[] } | undefined {
  try {
    return z.object({ path: z.string(), allowed_origins: z.array(z.string()) }).parse(JSON.parse(readText(file)));
  } catch {
    return undefined;
  }
}

/** Brave, Opera and others read Chrome's location on some systems. */
function withChrome(names: BrowserName[]): BrowserName[] {
  return names.some((name) => ['brave', 'opera', 'arc'].includes(name)) ? [...names, 'chrome'] : names;
}

/** A browser's first folder, and its other channels' where they exist. */
export function manifestFiles(names: BrowserName[], system: System): string[] {
  const folders = withChrome(names).flatMap((name) =>
    userDataFolders(name, system).filter((folder, index) => index === 0 || fs.existsSync(folder)),
  );
  return [...new Set(folders)].map(manifestIn);
}

export function registryKeys(names: BrowserName[]): string[] {
  const keys = names.map((name) => `HKCU\\Software\\${browsers[name].registryKey}\\NativeMessagingHosts\\${HOST_NAME}`);
  return [...new Set(keys)];
}

export async function setRegistryKey(key: string, manifest: string): Promise<void> {
  await outputOf('reg', ['add', key, '/ve', '/t', 'REG_SZ', '/d', manifest, '/f']);
}

/** The manifest that a key names. It is read through a file, since `reg query` prints in the console's code page. */
export async function readRegistryKey(key: string): Promise<string | undefined> {
  const file = path.join(os.tmpdir(), `tabwire-${process.pid}.reg`);
  try {
    await outputOf('reg', ['export', key, file, '/y']);
    return /^@="(.*)"/m.exec(fs.readFileSync(file, 'utf16le'))?.[1]?.replace(/\\(.)/g, '$1');
  } catch {
    return undefined;
  } finally {
    fs.rmSync(file, { force: true });
  }
}

export function hasRegistryKey(key: string): Promise<boolean> {
  return outputOf('reg', ['query', key, '/ve']).then(
    () => true,
    () => false,
  );
}

export async function deleteRegistryKey(key: string): Promise<void> {
  if (await hasRegistryKey(key)) await outputOf('reg', ['delete', key, '/f']);
}
