// Tabs that pages open: they stay in their opener's workspace, and do not push in front of the user.
import QuickLRU from 'quick-lru';
import { ignore } from '../../../protocol/async.ts';
import type { Access } from '../access/browser-view.ts';

const REMEMBERED = 200;

export class OpenedTabs {
  /** Kept after a tab has closed, which is when it is needed. */
  readonly #openers = new QuickLRU<number, number>({ maxSize: REMEMBERED });

  constructor({ screen, workspaces, tabs }: Access) {
    screen.tabOpened.listen((openerId, tabId) => {
      this.#openers.set(tabId, openerId);
      const owner = workspaces.ownerOf(openerId);
      const byAgent = !!tabs.existing(openerId)?.agentIsActing;
      if (byAgent) tabs.of(tabId).openedByAgent = true;
      // What the user opens from a tab that they lent is theirs too.
      if (owner) void workspaces.give(tabId, owner, byAgent || !workspaces.isLent(openerId) ? 'opened' : 'lent');
      // Where the user is looking at the opener, a tab in front is what they expect, unless a workspace's agent did it.
      if (owner || byAgent) screen.restoreFront(tabId, owner && byAgent ? undefined : openerId).catch(ignore);
    });
  }

  openerOf(tabId: number): number | undefined {
    return this.#openers.get(tabId);
  }
}
