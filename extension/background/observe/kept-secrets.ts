// Keeps the known secrets through a restart of the worker: a page may print a password long after it was typed.
import { SessionCopy } from '../browser/session-copy.ts';
import type { KnownSecrets } from '../secrets/known.ts';

/** A page may send a new one-time token with every request. */
const SAVE_MS = 250;

export async function keepSecrets({ pools }: KnownSecrets): Promise<void> {
  const keeping = Object.entries(pools).map(async ([name, pool]) => {
    const copy = new SessionCopy(name, () => pool.entries);
    for (const entry of (await copy.read()) ?? []) pool.add(...entry);
    pool.grew.listen(() => copy.saveSoon(name === 'passwords' ? 0 : SAVE_MS));
  });
  await Promise.all(keeping);
}
