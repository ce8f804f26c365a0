// The recorder: on dev hosts it keeps what happens before any agent comes, without the debugger.
import { isLoopbackHost, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { matchesSiteRule } from '../../../protocol/site-rules.ts';
import { failedFileSchema, recordingSchema } from '../../shared/recording.ts';
import { onSettings, settings } from '../../shared/settings.ts';
import { isBlocked } from '../policy.ts';
import { stateChanged } from '../signal.ts';
import { parseStack } from '../sources/stack.ts';
import { noteIfHotUpdate } from './hot-updates.ts';
import { journalOf } from './journal.ts';
import { recordFailedFile, recordRequestsOn } from './recorder-requests.ts';

const DEV_HOSTS = ['*.localhost', '127.0.0.1', '[::1]', '*.test'];

let registered: string | undefined;
let registering: Promise<unknown> = Promise.resolve();

export function isRecorded(address: string): boolean {
  const url = parseUrl(address);
  if (!url || !settings.enabled || !settings.recorder || !/^https?:$/.test(url.protocol) || isBlocked(address))
    return false;
  return (
    isLoopbackHost(url.hostname) ||
    /\.(?:localhost|test)$/.test(url.hostname) ||
    settings.recorderHosts.some((rule) => matchesSiteRule(rule, url))
  );
}

function patternsOf(hosts: string[]): string[] {
  return hosts.flatMap((host) => [`http://${host}/*`, `https://${host}/*`]);
}

const withSubdomains = (rule: string): string => (/^[\d.:]+$|^\[/.test(rule) ? rule : `*.${rule}`);

async function register(matches: string[], excludeMatches: string[]): Promise<void> {
  await chrome.scripting.unregisterContentScripts();
  if (matches.length === 0) return;
  const everywhere = {
    matches,
    excludeMatches,
    runAt: 'document_start',
    allFrames: true,
    persistAcrossSessions: true,
  } as const;
  await chrome.scripting.registerContentScripts([
    { ...everywhere, id: 'recorder-1-relay', js: ['recorder-relay.js'] },
    { ...everywhere, id: 'recorder-2-page', js: ['recorder-page.js'], world: 'MAIN' },
  ]);
}

function followSettings(): void {
  const on = settings.enabled && settings.recorder;
  const matches = on ? patternsOf([...DEV_HOSTS, ...settings.recorderHosts.map(withSubdomains)]) : [];
  const excluded = patternsOf(settings.blockedSites.map(withSubdomains));
  const wanted = JSON.stringify([matches, excluded]);
  if (wanted === registered) return;
  registered = wanted;
  recordRequestsOn(matches, isRecorded);
  registering = registering.then(() => register(matches, excluded)).catch(ignore);
}

/** Resolves once pages that load from now on are recorded. */
export function recorderReady(): Promise<unknown> {
  return registering;
}

function receive(message: unknown, { tab, url = '', frameId }: chrome.runtime.MessageSender): void {
  if (!tab?.id || tab.incognito || !isRecorded(url)) return;
  const recording = recordingSchema.safeParse(message);
  if (!recording.success) {
    const file = failedFileSchema.safeParse(message);
    if (file.success) recordFailedFile(tab.id, url, file.data);
    return;
  }
  const journal = journalOf(tab.id);
  const place = frameId ? { sites: [url, tab.url ?? ''], from: `frame ${parseUrl(url)?.host}` } : { sites: [url] };
  for (const { kind, level, time, text, stack = '' } of recording.data.notes) {
    journal.recordedSince ??= time;
    // While an agent drives, clicks may be its own.
    if (journal.debuggerSaw(time)) continue;
    noteIfHotUpdate(journal, text);
    const entry = { kind, level, time, text: kind === 'navigation' ? url : text, stack: parseStack(stack), ...place };
    journal.console.add(entry, journal.debuggerSaw(Date.now()));
  }
  if (!journal.debuggerSaw(Date.now())) journal.console.ring.dropped += recording.data.dropped;
  stateChanged.emit();
}

export function startRecorder(): void {
  chrome.runtime.onMessage.addListener(receive);
  onSettings(followSettings);
}
