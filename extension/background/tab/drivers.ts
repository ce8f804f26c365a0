// Keeps one driver for each tab that agents use, and lets go of tabs that they have left alone.
import { ignore, within } from '../../../protocol/async.ts';
import { ALL_TABS } from '../../../protocol/wire.ts';
import { saveSettings, settings } from '../../shared/settings.ts';
import { forgetRefs } from '../page/refs.ts';
import { removeScripts } from '../page/scripts.ts';
import { judge, pausedError } from '../policy.ts';
import { Tab } from './tab.ts';

const IDLE_MS = 3 * 60_000;
const TIDY_MS = 300;

const drivers = new Map<number, Tab>();
let idleTimer: ReturnType<typeof setTimeout> | undefined;

export function driverOf(tabId: number): Tab {
  const tab = drivers.get(tabId) ?? startDriver(tabId);
  tab.lastUsedAt = Date.now();
  if (!idleTimer) idleTimer = setTimeout(releaseIdle, IDLE_MS);
  return tab;
}

export function existingDriver(tabId: number): Tab | undefined {
  return drivers.get(tabId);
}

function startDriver(tabId: number): Tab {
  const tab = new Tab(tabId);
  // Chrome would let the debugger follow the tab even into Tabwire's own pages.
  tab.connection.on('Page.frameNavigated', ({ frame }) => {
    if (!frame.parentId && judge(ALL_TABS, frame.unreachableUrl ?? frame.url).reach === 'hidden')
      void tab.connection.detach();
  });
  drivers.set(tabId, tab);
  return tab;
}

/** Leaves the tab as it was before any agent came. */
export async function release(tab: Tab): Promise<void> {
  const tidied = Promise.all([
    tab.emulation.summary && tab.emulation.set({}),
    tab.interception.mocks.length && tab.interception.setMocks([]),
    removeScripts(tab),
  ]);
  await within(TIDY_MS, tidied.catch(ignore));
  await tab.connection.detach();
}

export async function releaseAll(): Promise<void> {
  await Promise.all([...drivers.values()].map(release));
  // An earlier run of this worker may have left attachments behind.
  for (const { attached, tabId } of await chrome.debugger.getTargets()) {
    if (attached && tabId && !drivers.get(tabId)?.connection.attached)
      await chrome.debugger.detach({ tabId }).catch(ignore);
  }
}

/** For when the user's rules have changed. */
export function releaseUnreachable(): void {
  for (const tab of drivers.values()) {
    if (tab.frames.top && judge(ALL_TABS, tab.frames.top.url).reach === 'hidden') void release(tab);
  }
}

function releaseIdle(): void {
  const attached = [...drivers.values()].filter((tab) => tab.connection.attached);
  for (const tab of attached) {
    const needed = tab.user || tab.dialog || tab.emulation.summary || tab.interception.mocks.length > 0;
    if (!needed && Date.now() - tab.lastUsedAt > IDLE_MS) void release(tab);
  }
  idleTimer = attached.length > 0 ? setTimeout(releaseIdle, IDLE_MS / 6) : undefined;
}

/** Ends the mocks and emulation that an agent set up. */
export function endOverridesOf(agentId: string): void {
  for (const { emulation, interception } of drivers.values()) {
    if (emulation.owner === agentId) emulation.set({}).catch(ignore);
    const others = interception.mocks.filter(({ owner }) => owner !== agentId);
    if (others.length < interception.mocks.length) void interception.setMocks(others);
  }
}

function forget(tabId: number): void {
  const tab = drivers.get(tabId);
  drivers.delete(tabId);
  forgetRefs(tabId);
  if (!tab) return;
  tab.fate = 'closed';
  tab.connection.detached();
  tab.pulse.emit();
}

export function followTabs(): void {
  chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, name, event) => {
    const tab = drivers.get(tabId);
    tab?.connection.receive(sessionId, name, event);
    tab?.pulse.emit();
  });
  chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
    if (reason === 'canceled_by_user') {
      // At once, or a running call would attach again before the setting is stored.
      settings.paused = true;
      drivers.get(tabId)?.interrupt(pausedError());
      void saveSettings({ paused: true });
    }
    drivers.get(tabId)?.connection.detached();
  });
  chrome.tabs.onRemoved.addListener(forget);
  chrome.tabs.onReplaced.addListener((_, oldId) => forget(oldId));
}
