// How a site's cookies and stored data are written.
import { address, bare, block, count, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { SiteStorage, StoredCookie, StoredItem } from '../model/storage.ts';
import { measureEntry } from './write.ts';

const NAME_CHARS = 200;
const VALUE_CHARS = 200;
const LISTED = 100;

export const KIND_NAMES = { cookie: 'cookies', local: 'local storage', session: 'session storage' };

const named = (name: string): Phrase => quoted(name, { max: NAME_CHARS });

const cutAt = (max: number) => ({ max, counting: true, advice: max === VALUE_CHARS ? 'give its name' : undefined });

function itemLine({ name, value, length }: StoredItem, max: number): Phrase {
  const written = /^[[{"]/.test(value) ? bare : quoted;
  return say`${named(name)} = ${written(value, { form: 'data', name, unread: length - value.length, ...cutAt(max) })}`;
}

function cookieLine(cookie: StoredCookie, max: number): Phrase {
  const { name, value, domain, path, expires, session, httpOnly, secure, sameSite, partitionKey } = cookie;
  const isForScripts = !httpOnly && !cookie.needsHttps;
  return joined(
    ' ',
    // What the page's scripts may not read is treated as a header: always masked, and never given back to a page.
    bare(`${name}=${value}`, { form: isForScripts ? 'data' : 'header', name: 'cookie', ...cutAt(max) }),
    httpOnly && 'HttpOnly',
    secure && 'Secure',
    sameSite && say`SameSite=${sameSite}`,
    partitionKey && 'Partitioned',
    domain.startsWith('.') && say`Domain=${address(domain)}`,
    path !== '/' && say`Path=${address(path, { max: NAME_CHARS })}`,
    !session && say`until ${own(new Date(expires * 1000).toISOString().replace(/\.\d+/, ''))}`,
  );
}

function firstFitting(entries: Phrase[], budget: number): Phrase[] {
  let used = 0;
  const fitting = entries.slice(0, LISTED).filter((entry, index) => {
    used += measureEntry(entry);
    return index === 0 || used <= budget;
  });
  const left = entries.length - fitting.length;
  return [...fitting, left > 0 && say`… ${left} more; give a kind or a name`];
}

/** With `inFull`, values are cut only by the budget. */
export function storedSections(stored: SiteStorage, budget: number, inFull = false): Phrase[] {
  const share = budget / Math.max(1, Object.values(stored).filter(({ length }) => length > 0).length);
  const max = inFull ? Math.floor(share * 0.6) : VALUE_CHARS;
  const item = (each: StoredItem) => itemLine(each, max);
  const groups = {
    [KIND_NAMES.cookie]: stored.cookie.map((cookie) => cookieLine(cookie, max)),
    [KIND_NAMES.local]: stored.local.map(item),
    [KIND_NAMES.session]: stored.session.map(item),
    databases: stored.databases.map(named),
    caches: stored.caches.map(named),
    'service workers': stored.serviceWorkers.map((url) => address(url, { max: 300 })),
  };
  return Object.entries(groups).map(([name, entries]) => block(say`${own(name)}:`, firstFitting(entries, share)));
}

/** Says nothing if nothing is stored. */
export function storedCounts({ cookie, local, session, databases, caches, serviceWorkers }: SiteStorage): Phrase {
  const groups = {
    cookie,
    'local item': local,
    'session item': session,
    database: databases,
    cache: caches,
    'service worker': serviceWorkers,
  };
  return joined(', ', ...Object.entries(groups).map(([noun, { length }]) => length > 0 && count(length, noun)));
}
