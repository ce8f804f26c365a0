// Where the action's requests came from. A library may send one only after an `await`, when the debugger's stack has
// none of the app's code left. The page's own stack is taken earlier, and also has the functions that await the answer.
import { readTrace, type Trace, takeTrace } from '../../shared/inert.ts';
import { tracking } from './work.ts';

const KEPT = 20;
const FRAMES = 40;

let senders: { address: string; trace: Trace }[] = [];

export function forgetSenders(): void {
  senders = [];
}

export function noteSender(address: string): void {
  if (tracking.action && senders.length < KEPT) senders[senders.length] = { address, trace: takeTrace(FRAMES) };
}

/** Nothing if different code has asked for the same address. */
export function senderOf(url: string): string | undefined {
  const same = senders.filter(({ address }) => URL.parse(address, document.baseURI)?.href === url);
  const stacks = new Set(same.map(({ trace }) => readTrace(trace)));
  return stacks.size === 1 ? [...stacks][0] : undefined;
}
