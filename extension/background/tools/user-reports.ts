// "Send to agent": the user's reports on pages, kept for `read_report`.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { count, type Phrase, say } from '../../shared/phrase.ts';
import { writeStoredState } from '../../shared/stored-state.ts';
import { SessionCopy } from '../browser/session-copy.ts';
import { Ring } from '../model/ring.ts';

const UNREAD_REPORTS = 10;
/** Part of the stored format: how many are unread in each scope. The reports themselves are never on disk. */
const STORAGE_KEY = 'unreadReports';

export interface UserReport {
  sections: Phrase[];
  png?: string;
  /** Every address that it shows something of. It is withheld if the user blocks one of them later. */
  sites: string[];
}

export interface Inbox {
  unread: Ring<UserReport>;
  /** Kept so that it can be read again, or by another agent of the scope. */
  latest?: UserReport;
}

export class UserReports {
  readonly #inboxes = new Map<string, Inbox>();
  readonly #copy = new SessionCopy('reports', () =>
    Array.from(this.#inboxes, ([scopeId, { unread, latest }]) => ({ scopeId, unread: unread.entries, latest })),
  );
  /** By scope, how many unread ones have gone without its agents knowing. */
  readonly #lost = new Map<string, number>();

  async restore(): Promise<void> {
    const [kept, stored] = await Promise.all([this.#copy.read(), browser.storage.local.get(STORAGE_KEY)]);
    for (const { scopeId, unread, latest } of kept ?? []) {
      const inbox = { ...this.of(scopeId), latest };
      for (const report of unread) inbox.unread.add(report);
      this.#inboxes.set(scopeId, inbox);
    }
    for (const [scopeId, count] of z.array(z.tuple([z.string(), z.int()])).safeParse(stored[STORAGE_KEY]).data ?? [])
      this.#lost.set(scopeId, Math.max(0, count - this.of(scopeId).unread.entries.length));
  }

  /** Call after any change to an inbox. */
  save(): void {
    this.#copy.saveSoon();
    const counts = Array.from(new Set([...this.#inboxes.keys(), ...this.#lost.keys()]), (scopeId) => [
      scopeId,
      this.of(scopeId).unread.entries.length + (this.#lost.get(scopeId) ?? 0),
    ]);
    void writeStoredState({ [STORAGE_KEY]: counts.filter(([, count]) => count) });
  }

  /** For the scope's next reply. */
  tellLosses(scopeId: string): Phrase {
    const lost = this.#lost.get(scopeId);
    if (!lost) return undefined;
    this.#lost.delete(scopeId);
    this.save();
    return say`lost in a restart: ${count(lost, 'unread report')} from the user; ask them to send again`;
  }

  of(scopeId: string): Inbox {
    return this.#inboxes.get(scopeId) ?? { unread: new Ring(UNREAD_REPORTS) };
  }

  /** Says how many are unread now, and whether the oldest had to go. */
  add(scopeId: string, report: UserReport): { unread: number; dropped: boolean } {
    const { unread } = this.of(scopeId);
    const dropped = unread.entries.length === UNREAD_REPORTS;
    unread.add(report);
    this.#inboxes.set(scopeId, { unread, latest: report });
    this.save();
    return { unread: unread.entries.length, dropped };
  }

  clear(): void {
    if (this.#inboxes.size === 0) return;
    for (const [scopeId, { unread }] of this.#inboxes)
      this.#lost.set(scopeId, (this.#lost.get(scopeId) ?? 0) + unread.entries.length);
    this.#inboxes.clear();
    this.save();
  }
}
