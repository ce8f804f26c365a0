// The recorder cannot look inside a proxy, so its copy of a message may be partial. On attaching, the debugger replays
// the page's messages with their objects. This pairs a partial copy with its replay, whichever comes first.
import { CONSOLE_ENTRIES } from '../../../protocol/limits.ts';
import type { NewEntry } from './console-journal.ts';

/** How far their times may differ. For an uncaught error, the page's handlers run in between. */
const APART_MS = { console: 50, uncaught: 1000 };

export interface Replay extends Pick<NewEntry, 'level' | 'time'> {
  kind: keyof typeof APART_MS;
  /** Fills in what the recorder left out. */
  complete(entry: NewEntry): void;
}

const match = (entry: NewEntry, { kind, level, time }: Replay): boolean =>
  entry.kind === kind && entry.level === level && Math.abs(entry.time - time) < APART_MS[kind];

function take<T>(list: T[], wanted: (item: T) => boolean): T | undefined {
  const index = list.findIndex(wanted);
  return index < 0 ? undefined : list.splice(index, 1)[0];
}

function keep<T>(list: T[], item: T): void {
  if (list.push(item) > CONSOLE_ENTRIES) list.shift();
}

export class ReplayMatcher {
  #entries: NewEntry[] = [];
  #replays: Replay[] = [];

  recorded(entry: NewEntry): void {
    const replay = take(this.#replays, (each) => match(entry, each));
    if (replay) replay.complete(entry);
    else keep(this.#entries, entry);
  }

  /**
   * Returns whether the recorder's copy was there. If not, `wait` keeps the replay for a copy that is still to come.
   */
  replayed(replay: Replay, ifAlone: 'wait' | 'drop'): boolean {
    const entry = take(this.#entries, (each) => match(each, replay));
    if (entry) replay.complete(entry);
    else if (ifAlone === 'wait') keep(this.#replays, replay);
    return !!entry;
  }

  /** Only the current document's messages are replayed. */
  forgetEntries(): void {
    this.#entries = [];
  }

  /** Their objects can be read only while the debugger stays. */
  forgetReplays(): void {
    this.#replays = [];
  }
}
