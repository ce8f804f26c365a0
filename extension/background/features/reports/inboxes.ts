// Where the user's reports wait, and read_report, which hands them to an agent.

import browser from 'webextension-polyfill';
import * as z from 'zod';
import { TabwireError } from '../../../../protocol/errors.ts';
import type { Phrase } from '../../../shared/phrase.ts';
import { count, say } from '../../../shared/phrase.ts';
import { writeStoredState } from '../../../shared/stored-state.ts';
import { SessionCopy } from '../../browser/session-copy.ts';
import { Ring } from '../../model/ring.ts';
import { measure } from '../../render/write.ts';
import { NOTES_CHARS } from '../../tools/listing.ts';
import type { Caller, Tool } from '../../tools/tool.ts';

const UNREAD_REPORTS = 10;
/** Part of the stored format: how many are unread in each inbox. The reports themselves are never on disk. */
const STORAGE_KEY = 'unreadReports';

export interface UserReport {
  sections: Phrase[];
  png?: string;
  /** Every address that the report shows something of. It is withheld if the user blocks one of them later. */
  sites: string[];
  /** The agents that have been told that it is waiting. */
  told?: string[];
}

/** The user can also write to whichever agent with all tabs asks first. */
const inboxIdsOf = (agent: Caller): string[] => [...new Set([agent.inboxId, agent.scope.id])];

export interface Inbox {
  unread: Ring<UserReport>;
  /** Kept so that it can be read again, or by another agent of the scope. */
  latest?: UserReport;
}

export class UserReports {
  readonly #inboxes = new Map<string, Inbox>();
  readonly #copy = new SessionCopy('reports', () =>
    Array.from(this.#inboxes, ([inboxId, { unread, latest }]) => ({ inboxId, unread: unread.entries, latest })),
  );
  /** By inbox, how many unread reports were lost in a restart, until its agents have been told. */
  readonly #lost = new Map<string, number>();

  async restore(): Promise<void> {
    const [kept, stored] = await Promise.all([this.#copy.read(), browser.storage.local.get(STORAGE_KEY)]);
    for (const { inboxId, unread, latest } of kept ?? []) {
      const inbox = { ...this.of(inboxId), latest };
      for (const report of unread) inbox.unread.add(report);
      this.#inboxes.set(inboxId, inbox);
    }
    for (const [inboxId, count] of z.array(z.tuple([z.string(), z.int()])).safeParse(stored[STORAGE_KEY]).data ?? [])
      this.#lost.set(inboxId, Math.max(0, count - this.of(inboxId).unread.entries.length));
  }

  /** Call after any change to an inbox. */
  save(): void {
    this.#copy.saveSoon();
    const counts = Array.from(new Set([...this.#inboxes.keys(), ...this.#lost.keys()]), (inboxId) => [
      inboxId,
      this.of(inboxId).unread.entries.length + (this.#lost.get(inboxId) ?? 0),
    ]);
    void writeStoredState({ [STORAGE_KEY]: counts.filter(([, count]) => count) });
  }

  /** For the agent's next reply: the reports that were lost, and those that have come. Each is told once. */
  tell(agent: Caller): Phrase[] {
    const ids = inboxIdsOf(agent);
    const lost = ids.reduce((sum, id) => sum + (this.#lost.get(id) ?? 0), 0);
    const fresh = this.markTold(agent);
    for (const id of ids) this.#lost.delete(id);
    if (lost > 0 || fresh > 0) this.save();
    return [
      lost > 0 && say`lost in a restart: ${count(lost, 'unread report')} from the user; ask them to send again`,
      fresh > 0 && say`the user has sent you ${count(fresh, 'report')}; call read_report`,
    ];
  }

  /** Says how many of its unread reports the agent had not heard of. */
  markTold(agent: Caller): number {
    const fresh = this.unreadFor(agent).filter(({ told }) => !told?.includes(agent.id));
    for (const report of fresh) report.told = [...(report.told ?? []), agent.id];
    return fresh.length;
  }

  unreadFor(agent: Caller): UserReport[] {
    return inboxIdsOf(agent).flatMap((id) => this.of(id).unread.entries);
  }

  /** Of the agent's inboxes, one that has unread reports, or else the one that last got a report. */
  nextFor(agent: Caller): Inbox | undefined {
    const ids = inboxIdsOf(agent);
    const inboxes = [...this.#inboxes].flatMap(([id, inbox]) => (ids.includes(id) ? inbox : []));
    return inboxes.findLast(({ unread }) => unread.entries.length > 0) ?? inboxes.at(-1);
  }

  of(inboxId: string): Inbox {
    return this.#inboxes.get(inboxId) ?? { unread: new Ring(UNREAD_REPORTS) };
  }

  /** Says how many are unread now, and whether the oldest had to go. */
  add(inboxId: string, report: UserReport): { unread: number; dropped: boolean } {
    const { unread } = this.of(inboxId);
    const dropped = unread.entries.length === UNREAD_REPORTS;
    unread.add(report);
    this.#inboxes.delete(inboxId);
    this.#inboxes.set(inboxId, { unread, latest: report });
    this.save();
    return { unread: unread.entries.length, dropped };
  }

  clear(): void {
    if (this.#inboxes.size === 0) return;
    for (const [inboxId, { unread }] of this.#inboxes)
      this.#lost.set(inboxId, (this.#lost.get(inboxId) ?? 0) + unread.entries.length);
    this.#inboxes.clear();
    this.save();
  }
}

/** Few, since each comes with a picture. */
const REPORTS_AT_ONCE = 3;

/** Takes the newest that fit, and always one. */
function takeNewest(unread: UserReport[], budget: number): UserReport[] {
  const taken = unread.splice(-1);
  const fits = (report: UserReport) => measure(...[...taken, report].flatMap(({ sections }) => sections)) <= budget;
  for (let next = unread.at(-1); next && taken.length < REPORTS_AT_ONCE && fits(next); next = unread.at(-1))
    taken.push(...unread.splice(-1));
  return taken;
}

export const readReport = (reports: UserReports): Tool<'read_report'> => ({
  doing: 'reading your report',
  needs: 'browser',
  async run({ agent, browser, budget }) {
    const inbox = reports.nextFor(agent);
    if (!inbox?.latest)
      return {
        sections: [say`There is no report for you. The user can send one with "Send to agent" in the Tabwire popup.`],
      };
    const { unread, latest } = inbox;
    reports.markTold(agent);
    const fresh = takeNewest(unread.entries, budget - NOTES_CHARS);
    const due = fresh.length > 0 ? fresh : [latest];
    const shown = due.filter(({ sites }) => browser.mayBeShown(sites));
    const [left, withheld] = [reports.unreadFor(agent).length, due.length - shown.length];
    if (shown.length === 0 && left === 0)
      throw new TabwireError(
        "The user's report shows a site that they have since put out of reach. Ask them for another.",
      );
    const sections = [
      fresh.length === 0 && say`No report is new. The last one, which has been read before:`,
      ...shown.flatMap(({ sections: lines }, index) => [
        shown.length > 1 && say`report ${index + 1} of ${shown.length}${index === 0 && ', the newest'}:`,
        ...lines,
      ]),
      withheld > 0 && say`${count(withheld, 'report')} withheld: the user has since put a site in it out of reach`,
      left > 0 && say`… ${count(left, 'earlier report')} unread; call read_report again`,
      left === 0 && unread.dropped > 0 && say`${count(unread.dropped, 'older report')} dropped unread`,
    ];
    if (left === 0) unread.clear();
    reports.save();
    return { sections, images: shown.flatMap(({ png }) => png ?? []) };
  },
});
