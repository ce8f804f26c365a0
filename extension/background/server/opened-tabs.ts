// Tabs that pages open: they stay in their opener's workspace, and do not push in front of the user.
import QuickLRU from 'quick-lru';
import { ignore } from '../../../protocol/async.ts';
import type { Access } from '../access/browser-view.ts';

const REMEMBERED = 200;

export class OpenedTabs {
  /**
   * By tab, the tab whose page opened it. An entry outlasts its tab, since an agent goes back to the opener when a
   * popup closes.
   */
  readonly #openers = new QuickLRU<number, number>({ maxSize: REMEMBERED });

  constructor({ screen, workspaces, tabs }: Access) {
    screen.tabOpened.listen((openerId, tabId) => {
      this.#openers.set(tabId, openerId);
      const owner = workspaces.ownerOf(openerId);
      const byAgent = !!tabs.existing(openerId)?.agentIsActing;
      if (byAgent) tabs.of(tabId).openedByAgent = true;
      // What the user opens from a tab that they lent is theirs too.
      if (owner) void workspaces.give(tabId, owner, byAgent || !workspaces.isLent(openerId) ? 'opened' : 'lent');
      // A new tab is sent to the back again. But a user who is looking at its opener expects it in front, unless a
      // workspace's agent opened it.
      if (owner || byAgent) screen.restoreFront(tabId, owner && byAgent ? undefined : openerId).catch(ignore);
    });
  }

  openerOf(tabId: number): number | undefined {
    return this.#openers.get(tabId);
  }
}
