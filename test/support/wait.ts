import { setTimeout as delay } from 'node:timers/promises';

type Nothing = false | null | undefined;

/** For conditions that raise no event to wait on, such as a port closing. Gives the first truthy result. */
export async function until<Found>(
  what: string,
  look: () => Promise<Found | Nothing> | Found | Nothing,
  ms = 15_000,
): Promise<Found> {
  for (const deadline = Date.now() + ms; ; await delay(20)) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
  }
}
