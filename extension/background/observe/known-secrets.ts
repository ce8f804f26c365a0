// Notes the secrets that pass in a tab's headers and cookies, so that they are masked wherever they appear again.
import { ignore, within } from '../../../protocol/async.ts';
import { SessionCopy } from '../browser/session-copy.ts';
import type { Tab } from '../cdp/tab.ts';
import type { HeaderMap, PageRequest } from '../model/request.ts';
import { originOf } from '../model/tab-info.ts';
import type { KnownSecrets } from '../secrets/known.ts';

const COOKIES_MS = 300;

/** A cookie belongs to the server that gets it. A secret in any other header belongs to the page that sent it. */
export function noteHeaders(secrets: KnownSecrets, { url, sentTo, sites }: PageRequest, headers: HeaderMap = {}): void {
  const [server, page] = [originOf(sentTo ?? url), originOf(sites[0] ?? url)];
  for (const [name, value] of Object.entries(headers))
    secrets.addHeader(name, value, /cookie$/i.test(name) ? server : page);
}

/** For a page that was loaded before the debugger came, whose cookies no header has shown. */
export async function noteCookies(secrets: KnownSecrets, { connection }: Tab, url: string): Promise<void> {
  if (!url.startsWith('http')) return;
  const answer = await within(COOKIES_MS, connection.root.send('Network.getCookies', { urls: [url] }).catch(ignore));
  for (const cookie of answer?.cookies ?? []) secrets.addCookie(cookie, originOf(url));
}

/** Saving waits this long, since a page may send a new one-time token with every request. */
const SAVE_MS = 250;

/** Keeps them through a restart of the worker: a page may print a password long after it was typed. */
export async function keepSecrets({ pools }: KnownSecrets): Promise<void> {
  const keeping = Object.entries(pools).map(async ([name, pool]) => {
    const copy = new SessionCopy(name, () => pool.entries);
    for (const entry of (await copy.read()) ?? []) pool.add(...entry);
    pool.grew.listen(() => copy.saveSoon(name === 'passwords' ? 0 : SAVE_MS));
  });
  await Promise.all(keeping);
}
