// Some browsers look for hosts in one place, whatever their profile: all of them on Windows, and Brave elsewhere. The
// host is registered there while the launched browser runs. If a host is registered already it stays, and its launcher
// starts ours (see `launchVariables`).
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

export type Unregister = () => Promise<void>;

async function registerInRegistry(manifest: string): Promise<Unregister> {
  // Every browser of the family falls back to Chrome's key.
  const [key = ''] = registryKeys(['chrome']);
  const registered = await readRegistryKey(key);
  if (!registered || !fs.existsSync(registered)) await setRegistryKey(key, manifest);
  return async () => {
    if ((await readRegistryKey(key)) === manifest) await deleteRegistryKey(key);
  };
}

function registerWithBrave(launcher: string): Unregister {
  const [folder = ''] = userDataFolders(process.platform === 'darwin' ? 'chrome' : 'brave', thisSystem());
  const file = manifestIn(folder);
  if (!fs.existsSync(readManifest(file)?.path ?? '')) writeManifest(file, launcher);
  return async () => {
    if (readManifest(file)?.path === launcher) fs.rmSync(file);
  };
}

/** Undefined for a browser that reads the manifest in its profile. */
export async function registerTemporarily(
  program: string,
  manifest: string,
  launcher: string,
): Promise<Unregister | undefined> {
  if (process.platform === 'win32') return registerInRegistry(manifest);
  return /brave[^/]*$/i.test(program) ? registerWithBrave(launcher) : undefined;
}
