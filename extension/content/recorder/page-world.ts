// The recorder's half in the page's own world: console calls and uncaught errors on dev hosts.
// No agent has been let in, so it runs none of the page's code.
import { CONSOLE_ENTRIES, CONSOLE_ENTRY_CHARS } from '../../../protocol/limits.ts';
import { formatMessage, levelOf } from '../../shared/console-format.ts';
import { describeLogged } from '../../shared/describe-logged.ts';
import { type CapturedStack, captureStack, peek, readStack } from '../../shared/inert.ts';
import type { PARTIAL_CALLER, RecorderNote } from '../../shared/recorder-notes.ts';
import { hear, send } from '../world-channel.ts';

const { apply } = Reflect;
const { now } = Date;
const enqueue = queueMicrotask.bind(window);

/** The most that one message keeps, over all its values. */
const MESSAGE_CHARS = 2 * CONSOLE_ENTRY_CHARS;
const MAX_VALUES = 200;
/**
 * Once this much of objects has been written since the last flush, the page is flooding, and they are written briefly.
 */
const FLOOD_CHARS = 25 * CONSOLE_ENTRY_CHARS;
const BRIEF_CHARS = 200;

let written = 0;
let notes: (Omit<RecorderNote, 'stack'> & { trace?: CapturedStack })[] = [];
let dropped = 0;
let describing = false;

function flush(): void {
  if (notes.length === 0) return;
  const all = notes;
  const lost = dropped + Math.max(0, all.length - CONSOLE_ENTRIES);
  notes = [];
  dropped = 0;
  written = 0;
  try {
    // A stack is costly only when it is read, so a flood pays just for the notes that are kept.
    const kept = all
      .slice(-CONSOLE_ENTRIES)
      .map(({ trace, ...rest }) => ({ ...rest, stack: trace ? readStack(trace).slice(0, 5000) : '' }));
    send('notes', { notes: kept, dropped: lost });
  } catch {
    // The page has broken a built-in.
  }
}

/** Says whether something was left out that the debugger could read. */
function note(kind: RecorderNote['kind'], method: string, values: unknown[], trace?: CapturedStack): boolean {
  if (describing) return false;
  describing = true;
  let partial = false;
  const leaveOut = () => {
    partial = true;
    return undefined;
  };
  const hidden = { targetOf: leaveOut, framesOf: leaveOut };
  try {
    const level = levelOf(method);
    const isBrief = written > FLOOD_CHARS && level !== 'error';
    const before = written;
    const args = values.slice(0, MAX_VALUES).map((value) => {
      if (typeof value === 'string') return { text: value.slice(0, MESSAGE_CHARS), isString: true };
      if (written - before > MESSAGE_CHARS) return { text: '…', isString: false };
      const text = describeLogged(value, isBrief ? BRIEF_CHARS : CONSOLE_ENTRY_CHARS, hidden).slice(0, MESSAGE_CHARS);
      if (isBrief && text.length >= BRIEF_CHARS) leaveOut();
      written += text.length;
      return { text, isString: false };
    });
    if (values.length > MAX_VALUES) args.push({ text: '…', isString: false });
    const text = formatMessage(method, args).slice(0, MESSAGE_CHARS);
    // An error may be the page's last word. The rest is written out when the page has time.
    if (level === 'error') enqueue(flush);
    else if (notes.length === 0) send('notes-waiting');
    if (notes.length >= 2 * CONSOLE_ENTRIES) dropped += notes.splice(0, CONSOLE_ENTRIES).length;
    notes.push({ kind, level, time: now(), text, partial, trace });
  } catch {
    // The page's own call must go through whatever happens here.
  }
  describing = false;
  return partial;
}

type Call = (target: (...args: unknown[]) => void, self: unknown, args: unknown[]) => void;
/** Chrome keeps the name of a message's caller, by which the worker knows the messages to read again. */
const callers: Record<typeof PARTIAL_CALLER, Call> = {
  partlyRecorded: (target, self, args) => apply(target, self, args),
};

for (const method of ['log', 'info', 'debug', 'warn', 'error', 'assert', 'trace', 'table', 'dir'] as const) {
  const record: Call = (target, self, args) => {
    const values = method !== 'assert' ? args : args[0] ? undefined : args.slice(1);
    const partial = values && note('console', method, values, captureStack());
    return partial ? callers.partlyRecorded(target, self, args) : apply(target, self, args);
  };
  // Without a prototype, the handler takes no traps from what the page puts on `Object.prototype`.
  const handler = { __proto__: null, apply: record };
  console[method] = new Proxy(console[method] as Parameters<Call>[0], handler);
}

hear('collect-notes', flush);
addEventListener('error', (event) => {
  // Another origin's script gives no detail here; the debugger's replay has it.
  if (!event.isTrusted || !(event instanceof ErrorEvent) || !event.filename) return;
  const trace = { stack: `    at ${event.filename}:${event.lineno}:${event.colno}` };
  note('uncaught', 'error', event.error ? ['Uncaught', event.error] : [event.message], trace);
});
addEventListener('unhandledrejection', (event) => {
  // Promise libraries raise this event by themselves, and its fields are then their own.
  note('uncaught', 'error', ['Uncaught (in promise)', peek(event, 'reason')]);
});
