// What is remembered of a tab, whether the debugger or the recorder saw it.
import { ConsoleJournal } from './console.ts';
import { NetworkJournal } from './network.ts';
import { nextSequence, Ring } from './ring.ts';

export interface Update {
  sequence: number;
  kind: 'reload' | 'load' | 'hot update' | 'build error';
  /** The file, for a hot update. */
  detail?: string;
}

export class Journal {
  readonly console = new ConsoleJournal();
  readonly network = new NetworkJournal();
  readonly updates = new Ring<Update>(20);
  /** When the debugger last attached and detached. In between, it sees all that the recorder does. */
  attachedAt = 0;
  detachedAt = 0;
  /** When the recorder first reported. */
  recordedSince: number | undefined;
  /** Hot updates that the dev server has announced and the page has not yet applied, and when the last was. */
  hot = { awaited: 0, at: 0 };
  buildFailed = false;
  url = '';
  loadedAt = 0;

  noteUpdate(kind: Update['kind'], detail?: string): void {
    this.updates.add({ sequence: nextSequence(), kind, detail });
  }

  debuggerSaw(time: number): boolean {
    return (
      this.attachedAt > 0 && time >= this.attachedAt && (this.detachedAt < this.attachedAt || time <= this.detachedAt)
    );
  }
}

const journals = new Map<number, Journal>();

export function journalOf(tabId: number): Journal {
  const journal = journals.get(tabId) ?? new Journal();
  journals.set(tabId, journal);
  return journal;
}

export function existingJournal(tabId: number): Journal | undefined {
  return journals.get(tabId);
}

export function tabOfRequest(id: string): number | undefined {
  return journals.entries().find(([, journal]) => journal.network.byId(id))?.[0];
}

export function clearJournals(): void {
  for (const journal of journals.values()) {
    journal.console.clear();
    journal.network.requests.clear();
  }
}

export function followJournals(): void {
  chrome.tabs.onRemoved.addListener((tabId) => journals.delete(tabId));
  chrome.tabs.onReplaced.addListener((_, oldId) => journals.delete(oldId));
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, url, transitionType }) => {
    const journal = frameId === 0 ? journals.get(tabId) : undefined;
    if (!journal) return;
    journal.noteUpdate(transitionType === 'reload' || url === journal.url ? 'reload' : 'load');
    journal.url = url;
    journal.loadedAt = Date.now();
    journal.hot.awaited = 0;
  });
}
