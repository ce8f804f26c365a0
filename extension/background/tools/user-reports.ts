// "Send to agent": the user's reports on pages, kept for `read_report`.
import type { Phrase } from '../../shared/phrase.ts';
import { Ring } from '../model/ring.ts';

const UNREAD_REPORTS = 10;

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

  of(scopeId: string): Inbox {
    return this.#inboxes.get(scopeId) ?? { unread: new Ring(UNREAD_REPORTS) };
  }

  /** Says how many are unread now, and whether the oldest had to go. */
  add(scopeId: string, report: UserReport): { unread: number; dropped: boolean } {
    const { unread } = this.of(scopeId);
    const dropped = unread.entries.length === UNREAD_REPORTS;
    unread.add(report);
    this.#inboxes.set(scopeId, { unread, latest: report });
    return { unread: unread.entries.length, dropped };
  }

  clear(): void {
    this.#inboxes.clear();
  }
}
