// Keeps the user's screen theirs: a tab that an agent's page opens does not stay in front.
import { ignore } from '../../../protocol/async.ts';
import { Signal } from '../signal.ts';
import { existingDriver } from '../tab/drivers.ts';
import { giveTab, ownerOf } from './workspaces.ts';

/** A page has opened a tab. Chrome's `openerTabId` names the wrong tab when the opener is in the background. */
export const tabOpened = new Signal<[sourceTabId: number, tabId: number]>();

/** The latest last. */
let activations: { tabId: number; windowId: number }[] = [];
let focusedWindows: number[] = [];
let focusChangedAt = 0;

/** Counts the user's moves between tabs and windows, so that a call need not ask whether there was one. */
export const screen = { moves: 0 };

export async function activeTab(): Promise<chrome.tabs.Tab | undefined> {
  return (await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0];
}

/** Puts back what the user was looking at before `intruder` came to the front. */
export async function giveScreenBack(intruderId: number, unlessItWas?: number): Promise<void> {
  const intruder = await chrome.tabs.get(intruderId);
  const earlier = activations.filter(({ tabId }) => tabId !== intruderId);
  const isNewWindow = !earlier.some(({ windowId }) => windowId === intruder.windowId);
  const usersWindow = focusedWindows.findLast((id) => !isNewWindow || id !== intruder.windowId);
  const watched = earlier.findLast(({ windowId }) => windowId === usersWindow) ?? earlier.at(-1);
  if (watched?.tabId === unlessItWas) return;
  const displaced = earlier.findLast(({ windowId }) => windowId === intruder.windowId);
  if (intruder.active && displaced) await chrome.tabs.update(displaced.tabId, { active: true });
  const windowBefore = focusedWindows.findLast((id) => id !== intruder.windowId);
  const tookWindow = isNewWindow || Date.now() - focusChangedAt < 1000;
  if (tookWindow && windowBefore !== undefined && windowBefore !== chrome.windows.WINDOW_ID_NONE) {
    await chrome.windows.update(windowBefore, { focused: true });
  }
}

export function followScreen(): void {
  const activated = (activation: { tabId: number; windowId: number }) => {
    screen.moves++;
    activations = [...activations.filter(({ tabId }) => tabId !== activation.tabId).slice(-100), activation];
  };
  chrome.tabs.onActivated.addListener(activated);
  chrome.tabs.onRemoved.addListener((removed) => {
    activations = activations.filter(({ tabId }) => tabId !== removed);
  });
  chrome.windows.onFocusChanged.addListener((windowId) => {
    // On Linux, moving from one window to another passes through "none".
    const passing = focusedWindows.at(-1) === chrome.windows.WINDOW_ID_NONE && Date.now() - focusChangedAt < 200;
    focusedWindows = [...focusedWindows.slice(-10, passing ? -1 : undefined), windowId];
    focusChangedAt = Date.now();
    screen.moves++;
  });
  void chrome.tabs.query({ active: true }).then((tabs) => {
    activations = [...tabs.map(({ id = -1, windowId }) => ({ tabId: id, windowId })), ...activations];
  });
  chrome.windows.getLastFocused().then(({ id = -1 }) => focusedWindows.unshift(id), ignore);

  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
    const owner = ownerOf(sourceTabId);
    if (owner) void giveTab(tabId, owner);
    tabOpened.emit(sourceTabId, tabId);
    const byAgent = !!existingDriver(sourceTabId)?.user;
    // Where the user is looking at the opener, a tab in front is what they expect, unless a workspace's agent did it.
    if (owner || byAgent) giveScreenBack(tabId, owner && byAgent ? undefined : sourceTabId).catch(ignore);
  });
}
