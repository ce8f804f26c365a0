// Offers the page's calls to the clipboard to the page script, which takes them while an agent's input is being answered.
import { CLIPBOARD_ANSWER, CLIPBOARD_REQUEST, type Clipboard, type ClipboardRequest } from '../../shared/clipboard.ts';
import { dispatch, listen } from './built-ins.ts';
import { patch } from './patch.ts';

// A page's own global function of the same name would hide the window's.

function isTaken(request: ClipboardRequest): boolean {
  return !dispatch(window, new CustomEvent(CLIPBOARD_REQUEST, { detail: JSON.stringify(request), cancelable: true }));
}

let answered: Clipboard | undefined;

/** Undefined while the clipboard is the system's. */
function agentsClipboard(): Clipboard | undefined {
  return isTaken({ use: 'read' }) ? answered : undefined;
}

async function writeItems([item]: ClipboardItem[]): Promise<void> {
  const data: Clipboard = {};
  for (const type of item?.types ?? [])
    if (item && type.startsWith('text/')) data[type] = await (await item.getType(type)).text();
  isTaken({ use: 'write', data });
}

export function offerClipboardCalls(): void {
  const hear = (event: Event) => {
    answered = JSON.parse((event as CustomEvent<string>).detail);
  };
  listen(window, CLIPBOARD_ANSWER, hear, {});
  // Insecure pages have none.
  const clipboard = globalThis.Clipboard?.prototype;
  patch(clipboard, 'writeText', (call, args) =>
    isTaken({ use: 'write', data: { 'text/plain': `${args[0]}` } }) ? Promise.resolve() : call(args),
  );
  patch(clipboard, 'write', (call, args) => (agentsClipboard() ? writeItems(args[0] as ClipboardItem[]) : call(args)));
  patch(clipboard, 'readText', (call, args) => {
    const data = agentsClipboard();
    return data ? Promise.resolve(data['text/plain'] ?? '') : call(args);
  });
  patch(clipboard, 'read', (call, args) => {
    const data = agentsClipboard();
    return data ? Promise.resolve(Object.keys(data).length > 0 ? [new ClipboardItem(data)] : []) : call(args);
  });
  patch(Document.prototype, 'execCommand', (call, args, self) => {
    const use = `${args[0]}`.toLowerCase();
    return ((use === 'copy' || use === 'cut') && self === document && isTaken({ use })) || call(args);
  });
}
