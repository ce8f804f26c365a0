// Which tab belongs to which workspace. The tab group only shows it; this record decides.
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import { scopeSchema, type Workspace } from '../../../protocol/wire.ts';
import { Signal, stateChanged } from '../signal.ts';

const COLOURS = ['blue', 'green', 'purple', 'cyan', 'orange', 'pink', 'yellow', 'red'] as const;

const holdingSchema = z.object({ tabId: z.number(), scope: scopeSchema, groupId: z.number().optional() });
interface Holding {
  tabId: number;
  scope: Workspace;
  groupId?: number;
}

const holdings = new Map<number, Holding>();
let grouping: Promise<unknown> = Promise.resolve();

/** A tab has left the workspace that held it. */
export const tabTakenBack = new Signal<[tabId: number]>();

function save(): void {
  void chrome.storage.local.set({ holdings: [...holdings.values()] });
  stateChanged.emit();
}

/** Tab ids may be used again after a browser restart. A tab that is still in its group is certainly the same tab. */
async function isStillGrouped({ groupId, scope }: Holding, tab: chrome.tabs.Tab): Promise<boolean> {
  if (groupId === undefined || tab.groupId !== groupId) return false;
  return (await chrome.tabGroups.get(groupId).catch(ignore))?.title === scope.name;
}

export async function restoreWorkspaces(): Promise<void> {
  const [local, { sameRun }] = await Promise.all([
    chrome.storage.local.get('holdings'),
    chrome.storage.session.get('sameRun'),
  ]);
  for (const { scope, ...rest } of z.array(holdingSchema).safeParse(local.holdings).data ?? []) {
    const tab = await chrome.tabs.get(rest.tabId).catch(ignore);
    if (!tab || scope.kind === 'all') continue;
    if (sameRun || (await isStillGrouped({ ...rest, scope }, tab))) holdings.set(rest.tabId, { ...rest, scope });
  }
  save();
  await chrome.storage.session.set({ sameRun: true });
}

export function followWorkspaceTabs(): void {
  chrome.tabs.onRemoved.addListener((tabId) => holdings.delete(tabId) && save());
  // Unloading a tab gives it a new id.
  chrome.tabs.onReplaced.addListener((tabId, oldId) => {
    const holding = holdings.get(oldId);
    if (!holding) return;
    holdings.delete(oldId);
    holdings.set(tabId, { ...holding, tabId });
    save();
  });
}

export function ownerOf(tabId: number): Workspace | undefined {
  return holdings.get(tabId)?.scope;
}

/** In the order in which they joined. */
export function tabsOf(workspaceId: string): number[] {
  return [...holdings.values()].filter(({ scope }) => scope.id === workspaceId).map(({ tabId }) => tabId);
}

export function workspacesWithTabs(): Workspace[] {
  return [...new Map([...holdings.values()].map(({ scope }) => [scope.id, scope])).values()];
}

async function addToGroup(holding: Holding): Promise<void> {
  const { tabId, scope } = holding;
  const tab = await chrome.tabs.get(tabId);
  // Grouping would unpin a pinned tab, and pull a popup out of its window.
  if (tab.pinned || (await chrome.windows.get(tab.windowId)).type !== 'normal') return;
  const groups = await chrome.tabGroups.query({ windowId: tab.windowId });
  const own = groups.find(({ id }) =>
    holdings.values().some((other) => other.scope.id === scope.id && other.groupId === id),
  );
  holding.groupId = await chrome.tabs.group({
    tabIds: tabId,
    ...(own ? { groupId: own.id } : { createProperties: { windowId: tab.windowId } }),
  });
  const color = COLOURS[[...scope.id].reduce((sum, char) => sum + char.charCodeAt(0), 0) % COLOURS.length];
  if (!own) await chrome.tabGroups.update(holding.groupId, { title: scope.name, color });
  save();
}

/** The tab belongs to the workspace at once. The promise is for its group, which some browsers do not have. */
export function giveTab(tabId: number, scope: Workspace): Promise<unknown> {
  if (holdings.has(tabId) && ownerOf(tabId)?.id !== scope.id) tabTakenBack.emit(tabId);
  const holding = { tabId, scope };
  holdings.set(tabId, holding);
  save();
  // One at a time, or two new tabs would each make a group.
  grouping = grouping.then(() => addToGroup(holding)).catch(ignore);
  return grouping;
}

export async function takeTabBack(tabId: number): Promise<void> {
  const holding = holdings.get(tabId);
  if (!holding) return;
  holdings.delete(tabId);
  save();
  tabTakenBack.emit(tabId);
  if (holding.groupId !== undefined) await chrome.tabs.ungroup(tabId).catch(ignore);
}
