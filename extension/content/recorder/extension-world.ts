// The recorder's half in the extension's world: it notes loads and the user's clicks, and passes all on to the worker.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { CONSOLE_ENTRIES } from '../../../protocol/limits.ts';
import type { CollectMessage, NoteBatch, RecorderNote } from '../../shared/recorder-notes.ts';
import { clip, quote, squeeze } from '../../shared/text.ts';
import { hear, send } from '../world-channel.ts';
import { watchFailedFiles } from './failed-files.ts';

const CONTROLS = 'a,button,summary,label,input,select,textarea,[contenteditable],[role],[onclick]';

const COLLECT_MS = 250;

let waiting: NoteBatch = { notes: [], dropped: 0 };
let sending = false;
const reportFailedFiles = watchFailedFiles();

/** One message is under way at a time, so a page that logs without pause cannot flood the worker. */
function flush(): void {
  if (waiting.notes.length === 0 || !browser.runtime?.id) return;
  const batch = waiting;
  waiting = { notes: [], dropped: 0 };
  sending = true;
  browser.runtime
    .sendMessage(batch)
    .catch(ignore)
    .then(() => {
      sending = false;
      flush();
    });
}

function queue({ notes, dropped }: NoteBatch): void {
  const all = waiting.notes.concat(notes);
  waiting = {
    notes: all.slice(-CONSOLE_ENTRIES),
    dropped: waiting.dropped + dropped + Math.max(0, all.length - CONSOLE_ENTRIES),
  };
  if (!sending) flush();
}

function collect(): void {
  reportFailedFiles();
  send('collect-notes');
}

function note(kind: RecorderNote['kind'], text: string): void {
  collect();
  queue({ notes: [{ kind, level: 'info', time: Date.now(), text }], dropped: 0 });
}

/** Names the control by its label or its caption, never by anything that the user typed. */
function describeClicked(target: Element): string {
  const control = target.closest(CONTROLS) ?? target;
  const holdsTyping =
    control.matches('input,select,textarea,:read-write') || !!control.querySelector('textarea,:read-write');
  const caption = holdsTyping ? control.getAttribute('name') : control.textContent.slice(0, 300);
  return `${control.localName}${control.id && `#${control.id}`} ${quote(clip(squeeze(control.ariaLabel ?? caption ?? ''), 60))}`;
}

if (window === top) {
  note('navigation', '');
  addEventListener('pageshow', ({ persisted }) => persisted && note('navigation', ''));
}
// The worker checks what the notes hold.
hear('notes', (batch) => {
  if (batch) queue(batch as NoteBatch);
});
// `setTimeout` would use up a timer id, and the tracker takes a gap in the ids for a timer of the page's.
hear(
  'notes-waiting',
  () => void scheduler.postTask(() => requestIdleCallback(collect, { timeout: COLLECT_MS }), { delay: COLLECT_MS }),
);
browser.runtime.onMessage.addListener((message, _, answer) => {
  if (message !== ('collect' satisfies CollectMessage)) return;
  collect();
  flush();
  answer();
});
navigation.addEventListener('navigate', collect);
addEventListener('pagehide', () => {
  collect();
  flush();
});
addEventListener(
  'click',
  (event) => {
    const [target] = event.composedPath();
    if (event.isTrusted && target instanceof Element) note('click', describeClicked(target));
  },
  { capture: true, passive: true },
);
