// storage: a site's cookies and stored data, enough to try a first visit or a session that has ended.

import { isLocalHost, isUnderHost } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { address, fromSite, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { SiteData } from '../access/site-data.ts';
import { PageGone } from '../model/errors.ts';
import { NO_STORAGE, type SiteStorage, type StoredKind } from '../model/storage.ts';
import type { Page } from '../page/page.ts';
import { changeWebStorage, readWebStorage } from '../page/web-storage.ts';
import { KIND_NAMES, storedCounts, storedSections } from '../render/storage.ts';
import type { AllHooks } from './hooks.ts';
import type { Tool } from './tool.ts';
import { refuseMasks } from './tool.ts';

/** Far more is read than a list shows of a value, so that a secret at the cut is still recognised and masked. */
const READ_CHARS = 4000;
const NAMED = 8;
const KINDS: StoredKind[] = ['cookie', 'local', 'session'];

type Args = ToolArgs<'storage'>;

/** There is no `page` on the browser's error page, which has the site's address but none of its storage. */
interface StorageTarget {
  data: SiteData;
  page: Page | undefined;
  hooks: AllHooks;
  /** The host name of the site's identity or forward. Without one, the data is the user's. */
  aliasHostname: string | undefined;
}

function pageOf({ page }: StorageTarget): Page {
  if (page) return page;
  throw new TabwireError('The page did not load, so only its cookies can be changed. Load a page of the site first.');
}

async function readStored(site: StorageTarget, { kind, name }: Args, maxChars = READ_CHARS): Promise<SiteStorage> {
  const [cookies, inPage] = await Promise.all([
    !kind || kind === 'cookie' ? site.data.cookies() : [],
    site.page && kind !== 'cookie' ? readWebStorage(site.page, maxChars, name) : NO_STORAGE,
  ]);
  const all = { ...inPage, cookie: cookies.filter((cookie) => !name || cookie.name === name) };
  if (!kind && !name) return all;
  return { ...NO_STORAGE, cookie: [], ...Object.fromEntries((kind ? [kind] : KINDS).map((each) => [each, all[each]])) };
}

/** Without `kind`, a name means the one kind that has it. */
function kindOf(stored: SiteStorage, { kind }: Args): StoredKind {
  const [only, ...others] = kind ? [kind] : KINDS.filter((each) => stored[each].length > 0);
  if (only && others.length === 0) return only;
  throw new TabwireError('Say where, with kind: cookie, local or session.');
}

async function setCookie({ data }: StorageTarget, stored: SiteStorage, name: string, value: string): Promise<void> {
  if (/[;=\s\p{Cc}]/u.test(name) || /[;\p{Cc}]|^\s|\s$/u.test(value) || new Blob([name, value]).size > 4096)
    throw new TabwireError(
      'That cannot be a cookie. Give a name with no "=" or space, and only the value: no attributes, ";" or line breaks, and 4096 bytes at most.',
    );
  for (const old of stored.cookie.length > 0 ? stored.cookie : [undefined]) await data.setCookie(name, value, old);
}

async function set(site: StorageTarget, args: Args): Promise<Phrase[]> {
  const { name, value } = args;
  if (!name || value === undefined) throw new TabwireError('To set, give a name and a value.');
  refuseMasks(name, 'name');
  refuseMasks(value, 'value');
  const before = await readStored(site, args);
  const kind = kindOf(before, args);
  if (kind === 'cookie') await setCookie(site, before, name, value);
  else await changeWebStorage(pageOf(site), kind, name, value);
  site.hooks.afterOtherStep({ kind: 'storage', area: kind, name, value });
  const after = await readStored(site, { kind, name });
  if (after[kind].length === 0)
    throw new Refusal(say`${quoted(name)} was not kept: Chrome or the page has dropped it. Check the site's settings.`);
  return [say`set ${quoted(name)}`, ...storedSections(after, READ_CHARS)];
}

async function remove(site: StorageTarget, args: Args): Promise<Phrase[]> {
  const { name } = args;
  if (!name) throw new TabwireError('To delete, give a name. To delete everything, use action "clear".');
  const stored = await readStored(site, args);
  if (!storedCounts(stored))
    throw new Refusal(say`Nothing is stored as ${quoted(name)} there. Call storage without an action for the names.`);
  const kind = kindOf(stored, args);
  if (kind === 'cookie') await site.data.deleteCookies(stored.cookie);
  else await changeWebStorage(pageOf(site), kind, name);
  site.hooks.afterOtherStep({ kind: 'storage', area: kind, name });
  return [say`deleted ${quoted(name)} from ${own(KIND_NAMES[kind])}`, kind === 'cookie' && everyPort(site)];
}

function everyPort({ data: { url } }: StorageTarget): Phrase {
  return isLocalHost(url.hostname) && say`cookies go for every port of ${address(url.hostname)}`;
}

function refusalToClear(site: StorageTarget, stored: SiteStorage, { kind }: Args): Refusal {
  const { url } = site.data;
  const named = (noun: Phrase, names: string[]) =>
    names.length > 0 &&
    say`${noun} ${joined(', ', ...names.slice(0, NAMED).map((name) => quoted(name, { max: 60 })), names.length > NAMED && '…')}`;
  const domains = new Set(stored.cookie.map(({ domain }) => domain.replace(/^\./, '')));
  return new Refusal(
    joined(
      '\n',
      say`Nothing was cleared: ${address(url.origin)} holds the user's own data, which cannot be got back. It would lose ${storedCounts(stored) || 'whatever it has stored'}.`,
      named(say`databases:`, stored.databases),
      named(
        say`local storage:`,
        stored.local.map(({ name }) => name),
      ),
      domains.size > 0 &&
        say`The cookies sign the user in on every port of ${joined(' and ', ...[...domains].map((domain) => address(domain)))}.`,
      say`For a first visit, use open_tab with an identity. To delete ${kind ? 'these' : 'all this'} anyway, ask the user, then give force: true.`,
    ),
  );
}

async function clear(site: StorageTarget, args: Args): Promise<Phrase[]> {
  const { data, page, aliasHostname } = site;
  const { kind, name, force } = args;
  if (name) throw new TabwireError('clear takes no name, and nothing was cleared. To remove one item, use "delete".');
  if (!isLocalHost(data.url.hostname))
    throw new TabwireError(
      "clear works on local addresses only, since the user's data on other sites cannot be got back. Delete items by name, or ask the user.",
    );
  const before = await readStored(site, { kind }, 0);
  // An identity behind a forward also sees the cookies of the forward's whole domain, which are not its to clear.
  if (aliasHostname && !force)
    before.cookie = before.cookie.filter(({ domain }) => isUnderHost(domain.replace(/^\./, ''), aliasHostname));
  else if (!force && (storedCounts(before) || !page)) throw refusalToClear(site, before, args);
  // The site may still have files in its private file system, which cannot be listed and so are not cleared unasked.
  else if (!force)
    return [say`nothing that can be listed is stored for ${address(data.url.origin)}, so nothing was cleared`];
  await data.deleteCookies(before.cookie);
  if (!kind) await data.clearStoredData();
  for (const area of ['local', 'session'] as const)
    if (kind ? kind === area : page) await changeWebStorage(pageOf(site), area);
  site.hooks.afterOtherStep({ kind: 'storage', area: kind });
  const again = storedCounts(await readStored(site, { kind }, 0));
  return [
    say`cleared ${address(data.url.origin)}: ${storedCounts(before) || (page ? 'nothing was stored' : 'no cookies')}`,
    (!kind || kind === 'cookie') && everyPort(site),
    !page && !kind && say`the page did not load, so session storage stays, and the rest went uncounted`,
    again && say`a page of the site has stored again already: ${again}`,
    page && say`the page still runs as it was; reload it to start afresh`,
  ];
}

async function list(site: StorageTarget, args: Args, budget: number): Promise<Phrase[]> {
  const { kind, name } = args;
  const stored = await readStored(site, args, name ? budget + READ_CHARS : READ_CHARS);
  const where = joined(' ', name && say`as ${quoted(name)}`, kind && say`in ${own(KIND_NAMES[kind])}`);
  return [
    ...storedSections(stored, budget, !!name),
    !storedCounts(stored) && joined(' ', say`nothing is stored`, where, say`for ${address(site.data.url.origin)}`),
    !site.page && kind !== 'cookie' && say`the page did not load, so only cookies can be listed`,
  ];
}

export const storage: Tool<'storage'> = {
  doing: "working on the site's storage",
  needs: 'page',
  async run({ call, view, pages, hooks }, args) {
    const { action = 'list', value } = args;
    if (value && action !== 'set') throw new TabwireError('A value goes with action "set". Nothing was changed.');
    const [data, alias] = [view.siteData, view.siteAlias?.hostname];
    // An identity's tab can also show other sites, which are the user's.
    const aliasHostname = alias && isUnderHost(data.url.hostname, alias) ? alias : undefined;
    const site = { data, page: view.top.failed ? undefined : await pages.of(), hooks, aliasHostname };
    if (action !== 'list') await hooks.beforeLeaving();
    // The tab may have gone to another site meanwhile, and `data` and `page` must be of the same one.
    if (view.siteData.url.origin !== site.data.url.origin) throw new PageGone();
    const sections = await { list, set, delete: remove, clear }[action](site, args, call.budget);
    return { sections: sections.map((section) => fromSite(site.data.url.origin, section)) };
  },
};
