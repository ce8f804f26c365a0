// Some browsers look for hosts in one place, whatever their profile: all of them on Windows, and Brave elsewhere.
// The host is registered there while the browser runs, unless one is already, whose launcher then gives way.
import fs from 'node:fs';
import { thisSystem, userDataFolders } from '../install/browsers.ts';
import {
  deleteRegistryKey,
  manifestIn,
  readManifest,
  readRegistryKey,
  registryKeys,
  setRegistryKey,
  writeManifest,
} from '../install/registration.ts';

export type TakeBack = () => Promise<void>;

async function lendRegistryKey(manifest: string): Promise<TakeBack> {
  // Every browser of the family falls back to Chrome's key.
  const [key = ''] = registryKeys(['chrome']);
  const registered = await readRegistryKey(key);
  if (!registered || !fs.existsSync(registered)) await setRegistryKey(key, manifest);
  return async () => {
    if ((await readRegistryKey(key)) === manifest) await deleteRegistryKey(key);
  };
}

function lendToBrave(launcher: string): TakeBack {
  const [folder = ''] = userDataFolders(process.platform === 'darwin' ? 'chrome' : 'brave', thisSystem());
  const file = manifestIn(folder);
  if (!fs.existsSync(readManifest(file)?.path ?? '')) writeManifest(file, launcher);
  return async () => {
    if (readManifest(file)?.path === launcher) fs.rmSync(file);
  };
}

/** Undefined for a browser that reads the manifest in its profile. */
export async function lendRegistration(
  program: string,
  manifest: string,
  launcher: string,
): Promise<TakeBack | undefined> {
  if (process.platform === 'win32') return lendRegistryKey(manifest);
  return /brave[^/]*$/i.test(program) ? lendToBrave(launcher) : undefined;
}
