// Which tab belongs to which workspace. This record decides; the tab group shows it, and a tab that leaves the group is
// the user's again.
// Chrome saves, and syncs, each group that is there when its window closes, and no extension can delete a saved one.
// So a workspace has a group only while it is at work.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import { type Scope, scopeSchema, type Workspace } from '../../../protocol/wire.ts';
import { writeStoredState } from '../../shared/stored-state.ts';
import { askForTab } from '../browser/tabs.ts';
import { Signal } from '../model/signal.ts';
import type { TabInfo } from '../model/tab-info.ts';

const COLOURS = ['blue', 'green', 'purple', 'cyan', 'orange', 'pink', 'yellow', 'red'] as const;
const IDLE_MS = 2 * 60_000;
/** Part of the stored format. */
const STORAGE_KEY = 'holdings';

const memberSchema = z.object({
  tabId: z.number(),
  scope: scopeSchema,
  groupId: z.number().optional(),
  /** The debugger's id for the tab. Unlike a tab id, it is never used again. */
  targetId: z.string().optional(),
  /** The workspace opened it. Without this mark, which 0.1.0 did not write, a tab counts as the user's. */
  opened: z.boolean().optional(),
});
interface Member extends z.infer<typeof memberSchema> {
  scope: Workspace;
}

async function targetIdOf(tabId: number): Promise<string | undefined> {
  return (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId)?.id;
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
  /** By workspace, the timer that ends its group. */
  readonly #atWork = new Map<string, ReturnType<typeof setTimeout>>();
  #usesGroups = true;
  #grouping: Promise<unknown> = Promise.resolve();

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  /** The workspaces that have tabs. */
  get all(): Workspace[] {
    return [...new Map([...this.#members.values()].map(({ scope }) => [scope.id, scope])).values()];
  }

  ownerOf(tabId: number): Workspace | undefined {
    return this.#members.get(tabId)?.scope;
  }

  /** In the order in which they joined. */
  tabsOf(workspaceId: string): number[] {
    return this.#membersOf(workspaceId).map(({ tabId }) => tabId);
  }

  /** Whether the tab is one that the user only lent. */
  isLent(tabId: number): boolean {
    return !this.#members.get(tabId)?.opened;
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
      const isSame =
        sameRun ||
        (await isStillGrouped(member, tab)) ||
        (!!member.targetId && member.targetId === (await targetIdOf(tab.id)));
      if (!isSame) continue;
      this.#members.set(member.tabId, member);
      if (member.groupId !== undefined) this.#ungroupLater(scope.id);
    }
    this.#save();
    // The user may have moved tabs while the worker slept.
    await Promise.all(
      [...this.#members.values()].map((member) => this.#inOrder(member, () => this.#checkGroup(member))),
    );
    await browser.storage.session.set({ sameRun: true });
  }

  follow(): void {
    browser.tabs.onRemoved.addListener((tabId) => this.#members.delete(tabId) && this.#save());
    // Unloading a tab gives it a new id.
    browser.tabs.onReplaced.addListener((tabId, oldId) => {
      const member = this.#members.get(oldId);
      if (!member) return;
      this.#members.delete(oldId);
      this.#members.set(tabId, Object.assign(member, { tabId }));
      this.#save();
      void this.#noteTarget(member);
    });
  }

  /** The tab belongs to the workspace at once. The promise is for its group, which some browsers do not have. */
  give(tabId: number, scope: Workspace, how: 'opened' | 'lent' = 'opened'): Promise<unknown> {
    if (this.#members.has(tabId) && this.ownerOf(tabId)?.id !== scope.id) this.takenBack.emit(tabId);
    this.noteWork(scope);
    const member = { tabId, scope, opened: how === 'opened' };
    this.#members.set(tabId, member);
    this.#save();
    void this.#noteTarget(member);
    return this.#inOrder(member, () => this.#addToGroup(member));
  }

  /** Brings the workspace's group back if it had gone. A tab that the user has since grouped stays there. */
  noteWork({ id, kind }: Scope): void {
    if (kind === 'all') return;
    const wasUngrouped = !this.#atWork.has(id);
    this.#ungroupLater(id);
    for (const member of wasUngrouped ? this.#membersOf(id) : [])
      void this.#inOrder(member, async () => {
        if ((await askForTab(member.tabId))?.groupId === -1) await this.#addToGroup(member);
      });
  }

  /** Ungroups the workspace's tabs, which still belong to it. */
  ungroup(workspaceId: string): void {
    clearTimeout(this.#atWork.get(workspaceId));
    if (!this.#atWork.delete(workspaceId)) return;
    for (const member of this.#membersOf(workspaceId))
      void this.#inOrder(member, async () => {
        await this.#checkGroup(member);
        if (member.groupId === undefined || !this.#isCurrent(member)) return;
        await browser.tabs.ungroup(member.tabId);
        member.groupId = undefined;
        await this.#noteTarget(member);
      });
  }

  useGroups(wanted: boolean): void {
    if (wanted !== this.#usesGroups) for (const id of [...this.#atWork.keys()]) this.ungroup(id);
    this.#usesGroups = wanted;
  }

  async takeBack(tabId: number): Promise<void> {
    const member = this.#members.get(tabId);
    if (!member) return;
    this.#release(member);
    // Its group may still be in the making.
    await this.#grouping;
    if (member.groupId !== undefined && !this.#members.has(tabId)) await browser.tabs.ungroup(tabId).catch(ignore);
  }

  /** Closes the tabs that the workspace opened, and hands back the others. */
  async closeTabs(workspaceId: string): Promise<void> {
    const tabIds = this.tabsOf(workspaceId);
    const opened = tabIds.filter((tabId) => !this.isLent(tabId));
    await Promise.all(tabIds.filter((tabId) => this.isLent(tabId)).map((tabId) => this.takeBack(tabId)));
    await Promise.all(opened.map((tabId) => browser.tabs.remove(tabId).catch(ignore)));
  }

  #membersOf(workspaceId: string): Member[] {
    return [...this.#members.values()].filter(({ scope }) => scope.id === workspaceId);
  }

  #ungroupLater(workspaceId: string): void {
    clearTimeout(this.#atWork.get(workspaceId));
    this.#atWork.set(
      workspaceId,
      setTimeout(() => this.ungroup(workspaceId), IDLE_MS),
    );
  }

  async #noteTarget(member: Member): Promise<void> {
    member.targetId = await targetIdOf(member.tabId);
    this.#save();
  }

  #release({ tabId }: Member): void {
    this.#members.delete(tabId);
    this.#save();
    this.takenBack.emit(tabId);
  }

  /** One at a time: two new tabs would each make a group, and a tab that we are moving would seem to have left. */
  #inOrder(member: Member, work: () => Promise<void>): Promise<unknown> {
    this.#grouping = this.#grouping.then(() => (this.#isCurrent(member) ? work() : undefined)).catch(ignore);
    return this.#grouping;
  }

  #isCurrent(member: Member): boolean {
    return this.#members.get(member.tabId) === member;
  }

  readonly #onUpdated = (tabId: number, { groupId, pinned }: { groupId?: number; pinned?: boolean }): void => {
    const member = this.#members.get(tabId);
    if (!member) return;
    if (pinned === false) void this.#inOrder(member, () => this.#addToGroup(member));
    else if (groupId !== undefined) void this.#inOrder(member, () => this.#checkGroup(member));
  };

  /** Goes by where the tab is now, not by the event: a group that moves to another window drops its tabs on the way. */
  async #checkGroup(member: Member): Promise<void> {
    if (member.groupId === undefined) return;
    const tab = await askForTab(member.tabId);
    if (!tab || tab.groupId === member.groupId || !this.#isCurrent(member)) return;
    if (!tab.pinned) return this.#release(member);
    // A pinned tab cannot be in a group.
    member.groupId = undefined;
    this.#save();
  }

  #save(): void {
    // Listens only while a workspace has tabs, or Chrome would wake the worker whenever any tab's title changes.
    const { onUpdated } = browser.tabs;
    if (this.#members.size === 0) onUpdated.removeListener(this.#onUpdated);
    else if (!onUpdated.hasListener(this.#onUpdated)) onUpdated.addListener(this.#onUpdated);
    void writeStoredState({ [STORAGE_KEY]: [...this.#members.values()] });
    this.#uiChanged.emit();
  }

  async #addToGroup(member: Member): Promise<void> {
    const { tabId, scope } = member;
    if (!this.#usesGroups || !this.#atWork.has(scope.id)) return;
    const { pinned, windowId } = await browser.tabs.get(tabId);
    // Grouping would unpin a pinned tab, and pull a popup out of its window.
    if (pinned || (await browser.windows.get(windowId)).type !== 'normal') return;
    const group = (await chrome.tabGroups.query({ windowId })).find(({ id }) =>
      this.#members.values().some((other) => other.scope.id === scope.id && other.groupId === id),
    );
    member.groupId = await browser.tabs.group({
      tabIds: tabId,
      ...(group ? { groupId: group.id } : { createProperties: { windowId } }),
    });
    const color = COLOURS[[...scope.id].reduce((sum, char) => sum + char.charCodeAt(0), 0) % COLOURS.length];
    if (!group) await chrome.tabGroups.update(member.groupId, { title: scope.name, color });
    this.#save();
  }
}
