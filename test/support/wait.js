import { setTimeout as delay } from 'node:timers/promises';

/** For conditions that raise no event to wait on, such as a port closing. Gives the first truthy result. */
export async function until(what, look, ms = 15_000) {
  for (const deadline = Date.now() + ms; ; await delay(20)) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
  }
}
