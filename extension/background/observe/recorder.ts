// The recorder: on dev hosts it keeps what happens before any agent comes, without the debugger.
import browser from 'webextension-polyfill';
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore, within } from '../../../protocol/async.ts';
import { matchesSiteRule } from '../../../protocol/site-rules.ts';
import { type CollectMessage, failedFileSchema, noteBatchSchema } from '../../shared/recorder-notes.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Signal } from '../model/signal.ts';
import { parseStack } from '../model/stack.ts';
import { failedRequests } from './current-page.ts';
import { noteIfHotUpdate } from './hot-updates.ts';
import type { Journals } from './journal.ts';
import { RequestRecorder } from './recorder-requests.ts';

/** As site rules, so each name covers its subdomains. */
const DEV_HOSTS = ['localhost', '127.0.0.1', '[::1]', 'test'];
const COLLECT_MS = 300;

function patternsOf(rules: string[]): string[] {
  const hosts = rules.map((rule) => (/^[\d.:]+$|^\[/.test(rule) ? rule : `*.${rule}`));
  return hosts.flatMap((host) => [`http://${host}/*`, `https://${host}/*`]);
}

async function register(matches: string[], excludeMatches: string[]): Promise<void> {
  await browser.scripting.unregisterContentScripts();
  if (matches.length === 0) return;
  const everywhere = {
    matches,
    excludeMatches,
    runAt: 'document_start',
    allFrames: true,
    persistAcrossSessions: true,
  } as const;
  await browser.scripting.registerContentScripts([
    { ...everywhere, id: 'recorder-1-relay', js: ['recorder-relay.js'] },
    { ...everywhere, id: 'recorder-2-page', js: ['recorder-page.js'], world: 'MAIN' },
  ]);
}

interface RecorderParts {
  settings: Settings;
  journals: Journals;
  isBlocked(address: string): boolean;
  uiChanged: Signal;
}

export class Recorder {
  /** Resolves once pages that load from now on are recorded. */
  ready: Promise<unknown> = Promise.resolve();
  readonly #parts: RecorderParts;
  readonly #requests: RequestRecorder;
  #registered: string | undefined;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
    this.#requests = new RequestRecorder(parts.journals, (address) => this.isRecorded(address), parts.uiChanged);
  }

  get #hosts(): string[] {
    const { enabled, recorder, recorderHosts } = this.#parts.settings;
    return enabled && recorder ? [...DEV_HOSTS, ...recorderHosts] : [];
  }

  isRecorded(address: string): boolean {
    const url = parseUrl(address);
    const isDevHost = !!url && isWebUrl(url) && this.#hosts.some((rule) => matchesSiteRule(rule, url));
    return isDevHost && !this.#parts.isBlocked(address);
  }

  follow(): void {
    browser.runtime.onMessage.addListener((message, sender) => this.#receive(message, sender));
    browser.webNavigation.onCommitted.addListener(({ tabId, frameId, url, timeStamp }) => {
      const journal = frameId === 0 ? this.#parts.journals.existing(tabId) : undefined;
      // On a page that is neither recorded nor debugged, nothing else marks the kept entries as an earlier page's.
      if (journal && !journal.debuggerSaw(timeStamp) && !this.isRecorded(url)) journal.console.beginPage(timeStamp);
    });
  }

  /** Asks a tab for the notes that it has not sent yet. They come before the answer. */
  async collect(tabId: number): Promise<void> {
    await within(COLLECT_MS, browser.tabs.sendMessage<CollectMessage>(tabId, 'collect', { frameId: 0 }).catch(ignore));
  }

  applySettings(): void {
    const [matches, excluded] = [patternsOf(this.#hosts), patternsOf(this.#parts.settings.blockedSites)];
    const wanted = JSON.stringify([matches, excluded]);
    if (wanted === this.#registered) return;
    this.#registered = wanted;
    this.#requests.listenOn(matches);
    this.ready = this.ready.then(() => register(matches, excluded)).catch(ignore);
  }

  #receive(message: unknown, { tab, url = '', frameId }: chrome.runtime.MessageSender): void {
    if (!tab?.id || tab.incognito || !this.isRecorded(url)) return;
    const journal = this.#parts.journals.of(tab.id);
    const batch = noteBatchSchema.safeParse(message).data;
    if (!batch) {
      const file = failedFileSchema.safeParse(message).data;
      if (!file || journal.debuggerSaw(file.startedAt)) return;
      // `webRequest` has already reported a file that got no answer at all.
      if (!file.status && failedRequests(journal).some((known) => known.url === file.url)) return;
      const failure = file.status ? undefined : 'did not load';
      journal.network.add({ ...file, failure, method: 'GET', sites: [url], initiator: [] });
      this.#parts.uiChanged.emit();
      return;
    }
    const place = frameId ? { sites: [url, tab.url ?? ''], from: 'frame' as const } : { sites: [url] };
    for (const { kind, level, time, text, partial, stack = '' } of batch.notes) {
      journal.recordedSince ??= time;
      // The debugger has these messages already, and a click from that time may be an agent's.
      if (journal.debuggerSaw(time)) continue;
      noteIfHotUpdate(journal, text, time);
      const entry = {
        kind,
        level,
        time,
        text: kind === 'navigation' ? url : text,
        partial,
        stack: parseStack(stack),
        ...place,
      };
      journal.console.add(entry, journal.debuggerSaw(Date.now()));
      if (kind === 'navigation') journal.replays.forgetEntries();
      else if (partial) journal.replays.recorded(entry);
    }
    if (!journal.debuggerSaw(Date.now())) journal.console.ring.dropped += batch.dropped;
    this.#parts.uiChanged.emit();
  }
}
