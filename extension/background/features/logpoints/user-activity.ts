// A pause also holds up the tabs that opened this one or were opened by it, and Chrome drops the user's input there.
import browser from 'webextension-polyfill';
import { ignore, within } from '../../../../protocol/async.ts';
import type { Tab } from '../../cdp/tab.ts';
import type { Tabs } from '../../cdp/tabs.ts';
import { UserInput } from '../../cdp/user-input.ts';
import { hostnameOf } from '../../model/site-aliases.ts';

/** As long as Chrome itself counts a page as in use after a key or click. */
const ACTIVE_MS = 5000;
const ANSWER_MS = 300;

/** Hosts of one site end in the same two labels. Taking others for it too only spares the user more. */
const siteAt = (address = ''): string => hostnameOf(address).split('.').slice(-2).join('.');

async function isInUse(tabId: number, tabs: Tabs): Promise<boolean> {
  const plugins = tabs.existing(tabId)?.plugins;
  // Chrome would take an agent's input for the user's.
  if (plugins?.has(UserInput)) return performance.now() - plugins.use(UserInput).lastAt < ACTIVE_MS;
  const func = () => navigator.userActivation.isActive;
  const asking = browser.scripting.executeScript({ target: { tabId }, func, injectImmediately: true }).catch(ignore);
  return (await within(ANSWER_MS, asking))?.[0]?.result === true;
}

/**
 * Whether the user has just typed or clicked in this tab, or in one that may pause with it.
 * Chrome does not say which tabs those are, but they share its site, and only a window's front tab takes input.
 */
export async function userIsAtWork(tab: Tab, tabs: Tabs): Promise<boolean> {
  const sites = new Set(tab.frames.all.map(({ url }) => siteAt(url)));
  const inFront = await browser.tabs.query({ active: true });
  const ids = new Set([
    tab.id,
    ...inFront.flatMap(({ id, url }) => (id !== undefined && sites.has(siteAt(url)) ? id : [])),
  ]);
  return (await Promise.all([...ids].map((id) => isInUse(id, tabs)))).includes(true);
}
