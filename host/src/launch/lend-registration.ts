// On Windows a browser finds hosts only through the registry, whatever its profile.
import fs from 'node:fs';
import { deleteRegistryKey, readRegistryKey, registryKeys, setRegistryKey } from '../install/registration.ts';

/** Registers the manifest unless a host is registered already, and gives the function that takes that back. */
export async function lendRegistration(manifest: string): Promise<() => Promise<void>> {
  // Every browser of the family falls back to Chrome's key.
  const [key = ''] = registryKeys(['chrome']);
  const registered = await readRegistryKey(key);
  if (!registered || !fs.existsSync(registered)) await setRegistryKey(key, manifest);
  return async () => {
    if ((await readRegistryKey(key)) === manifest) await deleteRegistryKey(key);
  };
}
