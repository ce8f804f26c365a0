// Runs in each document of a tab that the debugger is on. When its port to the worker closes, it removes Tabwire's
// scripts from the document. That needs neither the debugger nor the worker, so it works even if they have died.
import { ignore } from '../../protocol/async.ts';
import { DOCUMENT_PORT, type DocumentPortMessage } from '../shared/page-protocol.ts';
import { asideFrames, putBackForeignFrames } from './page/dom/foreign-frames.ts';
import type { PageScript } from './page/main.ts';
import { send } from './world-channel.ts';

/** Input is reported at most this often. */
const INPUT_EVERY_MS = 100;

const world = globalThis as { tabwireHasPort?: true; tabwirePage?: PageScript };
const ports = new Set<chrome.runtime.Port>();
let listening: AbortController | undefined;
let inputAt = 0;

function tell(message: DocumentPortMessage): void {
  if (!chrome.runtime?.id) return letGo();
  for (const port of ports) port.postMessage(message);
}

function noteInput({ isTrusted, timeStamp }: Event): void {
  if (!isTrusted || timeStamp - inputAt < INPUT_EVERY_MS) return;
  inputAt = timeStamp;
  tell('input');
}

function stopListening(): void {
  ports.clear();
  listening?.abort();
  listening = undefined;
  asideFrames.onAdded = undefined;
}

function letGo(): void {
  stopListening();
  send('let-go');
  world.tabwirePage?.call('stopWatching', []);
  putBackForeignFrames();
}

/** Chrome closes the port of a page that enters the back-forward cache, and does not tell the page. */
function enterCache({ isTrusted, persisted }: PageTransitionEvent): void {
  if (!isTrusted || !persisted) return;
  stopListening();
  addEventListener('pageshow', putBackForeignFrames, { capture: true, once: true });
}

function accept(port: chrome.runtime.Port): void {
  if (port.name !== DOCUMENT_PORT) return;
  ports.add(port);
  port.onDisconnect.addListener(() => {
    if (!ports.delete(port) || ports.size > 0) return;
    letGo();
    // A worker that Chrome has stopped leaves the debugger on the tab. This wakes it, and it then detaches.
    if (chrome.runtime?.id) chrome.runtime.sendMessage(DOCUMENT_PORT).catch(ignore);
  });
  if (asideFrames.list.length > 0) tell('aside');
  if (listening) return;
  listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, noteInput, options);
  addEventListener('pagehide', enterCache, options);
  asideFrames.onAdded = () => tell('aside');
}

if (!world.tabwireHasPort) chrome.runtime.onConnect.addListener(accept);
world.tabwireHasPort = true;
