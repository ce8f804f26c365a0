// Offers the page's clipboard calls to the page script. While an agent's input is being handled, that answers them from
// the agent's clipboard. At other times it does not answer, and the call goes to the system's.
import type { Clipboard, ClipboardCall } from '../../shared/page-protocol.ts';
import { ask } from '../world-channel.ts';
import { patch } from './patch.ts';

const isTaken = (call: ClipboardCall): boolean => !!ask('clipboard', call);
const agentsClipboard = (): Clipboard | undefined => ask('clipboard', { use: 'read' });

async function writeItems([item]: ClipboardItem[]): Promise<void> {
  const data: Clipboard = {};
  for (const type of item?.types ?? [])
    if (item && type.startsWith('text/')) data[type] = await (await item.getType(type)).text();
  isTaken({ use: 'write', data });
}

export function offerClipboardCalls(): void {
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
