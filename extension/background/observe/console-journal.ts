// A tab's console messages, from the debugger and the recorder alike.
import { CONSOLE_ENTRIES, CONSOLE_ENTRY_CHARS } from '../../../protocol/limits.ts';
import { gist } from '../../shared/gist.ts';
import type { Phrase } from '../../shared/phrase.ts';
import { type ConsoleMessage, isMessage } from '../model/console.ts';
import { Ring } from '../model/ring.ts';

const SEARCHED_CHARS = 50_000;

export interface ConsoleEntry extends ConsoleMessage {
  sequence: number;
  /** Replaces the previews in `text` by the whole objects. */
  expand?: () => Promise<void>;
  /** The recorder left something out, so the same text need not be the same message. */
  partial?: boolean;
  /** Works out its `note`, once it is to be shown. */
  readNote?: () => Promise<Phrase>;
}

export type NewEntry = Omit<ConsoleEntry, 'sequence' | 'count'>;

/** Cuts a long message down to the parts that matter, and says how much is missing. */
export function bounded(text: string): string {
  if (text.length <= CONSOLE_ENTRY_CHARS) return text;
  const kept = gist(text.slice(0, SEARCHED_CHARS), CONSOLE_ENTRY_CHARS);
  // After a stack the note gets a new line, so that the last frame can still be parsed.
  const note = `${/\n +at .*$/.test(kept) ? '\n' : ''}… (${text.length - kept.length} more characters)`;
  // A slice would keep the whole original string alive.
  return structuredClone(kept + note);
}

function repeats(last: ConsoleEntry, entry: NewEntry): boolean {
  const samePlace = last.stack[0]?.line === entry.stack[0]?.line && last.sites[0] === entry.sites[0];
  return (
    last.text === entry.text &&
    last.about === entry.about &&
    !entry.rejectedCookie &&
    !entry.featureLine &&
    last.level === entry.level &&
    last.kind === entry.kind &&
    samePlace &&
    !last.expand &&
    !entry.expand &&
    !entry.partial
  );
}

export class ConsoleJournal {
  readonly ring = new Ring<ConsoleEntry>(CONSOLE_ENTRIES);
  /** Errors and warnings again, so that a flood of logs cannot push them out of an action's report. */
  readonly problems = new Ring<ConsoleEntry>(50);
  /** Likewise the entries that features add. */
  readonly fromFeatures = new Ring<ConsoleEntry>(CONSOLE_ENTRIES);
  /**
   * The page that the tab shows: when it came, and when the one before it did. It has a `url` if its start was seen.
   */
  page: { mark: number; since: number; earlierSince: number; url?: string } = { mark: 0, since: 0, earlierSince: 0 };
  /** What that page has logged or thrown. */
  counts = { error: 0, warning: 0, info: 0, debug: 0 };
  clearedAt = 0;
  readonly #mark: () => number;

  constructor(mark: () => number) {
    this.#mark = mark;
  }

  /** A `replayed` entry may be older than some that are there, and is inserted by its time. */
  add(given: NewEntry, replayed = false): void {
    if (given.time < this.clearedAt) return;
    if (given.kind === 'navigation') this.beginPage(given.time, given.text);
    else if (given.kind === 'console' || given.kind === 'uncaught') this.counts[given.level]++;
    const { entries } = this.ring;
    const index = replayed ? entries.findLastIndex(({ time }) => time <= given.time) + 1 : entries.length;
    const last = entries[index - 1];
    const entry = Object.assign(given, { text: bounded(given.text), sequence: this.#mark(), count: 1 });
    if (last && last.sequence > this.page.mark && isMessage(entry) && repeats(last, entry)) {
      Object.assign(last, {
        count: last.count + 1,
        sequence: entry.sequence,
        readNote: entry.readNote,
        note: undefined,
      });
      return;
    }
    this.ring.add(entry, index);
    if (entry.level === 'error' || entry.level === 'warning') this.problems.add(entry);
    if (entry.featureLine) this.fromFeatures.add(entry);
  }

  beginPage(since: number, url?: string): void {
    this.page = { mark: this.#mark(), since, earlierSince: this.page.since, url };
    this.counts = { error: 0, warning: 0, info: 0, debug: 0 };
  }

  clear(): void {
    this.ring.clear();
    this.problems.clear();
    this.fromFeatures.clear();
    this.counts = { error: 0, warning: 0, info: 0, debug: 0 };
    this.clearedAt = Date.now();
  }
}
