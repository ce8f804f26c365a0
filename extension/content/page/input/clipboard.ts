// The agent's own clipboard, so that its shortcuts, and what a page copies in answer to its input, never touch the
// user's.

import { AGENT_TWIST } from '../../../shared/page-model.ts';
import { type Clipboard, type ClipboardCall, COPIED_BINDING } from '../../../shared/page-protocol.ts';
import { hear } from '../../world-channel.ts';
import { focusedElement, pageRoot } from '../dom/tree.ts';
import { isTextField } from './text-selection.ts';

/** The diversion expires, so that the page gets the system's clipboard back if the worker never ends it. */
const DIVERTED_MS = 30_000;
const MODIFIER = /^(?:Alt|Control|Meta|Shift)$/;

let diversion: AbortController | undefined;
/** What the page may read: only what it copied itself, or what the agent is pasting into it. */
let readable: Clipboard = {};

/** The page can forge the call. The worker checks what was copied. */
function answer(call: unknown): Clipboard {
  const { use, data } = (call ?? {}) as Partial<ClipboardCall>;
  const copied = use === 'copy' || use === 'cut' ? copySelection(use) : use === 'write' && data;
  if (copied) {
    readable = copied;
    Reflect.get(globalThis, COPIED_BINDING)?.(JSON.stringify(copied));
  }
  return readable;
}

/**
 * Sends the page's clipboard calls here until the action ends, or until the user clicks or presses a key. `keys` is the
 * number of keys that the agent is about to send.
 */
export function divertClipboard(keys: number, pasting?: Clipboard): void {
  endDiversion();
  diversion = new AbortController();
  readable = pasting ?? readable;
  const deadline = performance.now() + DIVERTED_MS;
  const options = { capture: true, signal: diversion.signal };
  let keysLeft = keys;
  hear('clipboard', (call) => (performance.now() < deadline ? answer(call) : undefined), options);
  addEventListener('pointerdown', (event) => event.isTrusted && event.twist !== AGENT_TWIST && endDiversion(), options);
  addEventListener(
    'keydown',
    (event) => event.isTrusted && !MODIFIER.test(event.key) && --keysLeft < 0 && endDiversion(),
    options,
  );
}

export function endDiversion(): void {
  diversion?.abort();
}

function dispatchClipboardEvent(type: 'copy' | 'cut' | 'paste', clipboardData: DataTransfer): boolean {
  const target = focusedElement() ?? getSelection()?.anchorNode?.parentElement ?? pageRoot();
  return target.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** Undefined if there is nothing to copy. */
export function copySelection(type: 'copy' | 'cut'): Clipboard | undefined {
  const focused = focusedElement();
  if (focused instanceof HTMLInputElement && focused.type === 'password') return undefined;
  const data = new DataTransfer();
  if (!dispatchClipboardEvent(type, data))
    return Object.fromEntries(data.types.map((kind) => [kind, data.getData(kind)]));
  const selection = getSelection();
  const text = selection?.toString();
  if (!selection || !text) return undefined;
  const clipboard: Clipboard = { 'text/plain': text };
  if (!isTextField(focused)) {
    const holder = document.createElement('div');
    holder.append(selection.getRangeAt(0).cloneContents());
    clipboard['text/html'] = holder.innerHTML;
  }
  if (type === 'cut') document.execCommand('delete');
  return clipboard;
}

/** True if the page left the pasting to the browser. */
export function offerPaste(clipboard: Clipboard): boolean {
  const data = new DataTransfer();
  for (const [kind, value] of Object.entries(clipboard)) data.setData(kind, value);
  return dispatchClipboardEvent('paste', data);
}

let keyDowns: { last?: Event; stop: AbortController } | undefined;

export function watchKeyDown(): void {
  const watch: typeof keyDowns = { stop: new AbortController() };
  addEventListener('keydown', (event) => Object.assign(watch, { last: event }), {
    capture: true,
    signal: watch.stop.signal,
  });
  keyDowns = watch;
}

/** Whether the page handled the shortcut itself, in which case the browser would not have used the clipboard. */
export function keyDownWasTaken(): boolean {
  keyDowns?.stop.abort();
  return !!keyDowns?.last?.defaultPrevented;
}
