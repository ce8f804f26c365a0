// Which tab belongs to which workspace. The tab group only shows it; this record decides.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import { scopeSchema, type Workspace } from '../../../protocol/wire.ts';
import { askForTab } from '../browser/tab-infos.ts';
import { Signal } from '../model/signal.ts';
import type { TabInfo } from '../model/tab-info.ts';

const COLOURS = ['blue', 'green', 'purple', 'cyan', 'orange', 'pink', 'yellow', 'red'] as const;
/** Part of the stored format. */
const STORAGE_KEY = 'holdings';

const memberSchema = z.object({ tabId: z.number(), scope: scopeSchema, groupId: z.number().optional() });
interface Member extends z.infer<typeof memberSchema> {
  scope: Workspace;
}

/** Tab ids may be used again after a browser restart. A tab that is still in its group is certainly the same tab. */
async function isStillGrouped({ groupId, scope }: Member, tab: TabInfo): Promise<boolean> {
  if (groupId === undefined || tab.groupId !== groupId) return false;
  return (await chrome.tabGroups.get(groupId).catch(ignore))?.title === scope.name;
}

export class Workspaces {
  /** A tab has left the workspace that held it. */
  readonly takenBack = new Signal<[tabId: number]>();
  readonly #members = new Map<number, Member>();
  readonly #uiChanged: Signal;
  #grouping: Promise<unknown> = Promise.resolve();

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  /** Those that have tabs. */
  get all(): Workspace[] {
    return [...new Map([...this.#members.values()].map(({ scope }) => [scope.id, scope])).values()];
  }

  ownerOf(tabId: number): Workspace | undefined {
    return this.#members.get(tabId)?.scope;
  }

  /** In the order in which they joined. */
  tabsOf(workspaceId: string): number[] {
    return [...this.#members.values()].filter(({ scope }) => scope.id === workspaceId).map(({ tabId }) => tabId);
  }

  async restore(): Promise<void> {
    const [local, { sameRun }] = await Promise.all([
      browser.storage.local.get(STORAGE_KEY),
      browser.storage.session.get('sameRun'),
    ]);
    for (const { scope, ...rest } of z.array(memberSchema).safeParse(local[STORAGE_KEY]).data ?? []) {
      const tab = await askForTab(rest.tabId);
      if (!tab || scope.kind === 'all') continue;
      const member = { ...rest, scope };
      if (sameRun || (await isStillGrouped(member, tab))) this.#members.set(member.tabId, member);
    }
    this.#save();
    await browser.storage.session.set({ sameRun: true });
  }

  follow(): void {
    browser.tabs.onRemoved.addListener((tabId) => this.#members.delete(tabId) && this.#save());
    // Unloading a tab gives it a new id.
    browser.tabs.onReplaced.addListener((tabId, oldId) => {
      const member = this.#members.get(oldId);
      if (!member) return;
      this.#members.delete(oldId);
      this.#members.set(tabId, { ...member, tabId });
      this.#save();
    });
  }

  /** The tab belongs to the workspace at once. The promise is for its group, which some browsers do not have. */
  give(tabId: number, scope: Workspace): Promise<unknown> {
    if (this.#members.has(tabId) && this.ownerOf(tabId)?.id !== scope.id) this.takenBack.emit(tabId);
    const member = { tabId, scope };
    this.#members.set(tabId, member);
    this.#save();
    // One at a time, or two new tabs would each make a group.
    this.#grouping = this.#grouping.then(() => this.#addToGroup(member)).catch(ignore);
    return this.#grouping;
  }

  async takeBack(tabId: number): Promise<void> {
    const member = this.#members.get(tabId);
    if (!member) return;
    this.#members.delete(tabId);
    this.#save();
    this.takenBack.emit(tabId);
    if (member.groupId !== undefined) await browser.tabs.ungroup(tabId).catch(ignore);
  }

  #save(): void {
    void browser.storage.local.set({ [STORAGE_KEY]: [...this.#members.values()] });
    this.#uiChanged.emit();
  }

  async #addToGroup(member: Member): Promise<void> {
    const { tabId, scope } = member;
    const { pinned, windowId } = await browser.tabs.get(tabId);
    // Grouping would unpin a pinned tab, and pull a popup out of its window.
    if (pinned || (await browser.windows.get(windowId)).type !== 'normal') return;
    const own = (await chrome.tabGroups.query({ windowId })).find(({ id }) =>
      this.#members.values().some((other) => other.scope.id === scope.id && other.groupId === id),
    );
    member.groupId = await browser.tabs.group({
      tabIds: tabId,
      ...(own ? { groupId: own.id } : { createProperties: { windowId } }),
    });
    const color = COLOURS[[...scope.id].reduce((sum, char) => sum + char.charCodeAt(0), 0) % COLOURS.length];
    if (!own) await chrome.tabGroups.update(member.groupId, { title: scope.name, color });
    this.#save();
  }
}
