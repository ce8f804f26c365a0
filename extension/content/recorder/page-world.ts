// The recorder's half in the page's own world: console calls and uncaught errors on dev hosts.
// It runs while no agent is there, so it must not disturb the page: it calls no getter, trap or hook of the page's.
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

/** Returns whether it left something out that the debugger could read, such as the inside of a proxy. */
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
    // The page may crash or leave right after an error, so that is sent at once. The rest waits until the page is idle.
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

type ConsoleTrap = (target: (...args: unknown[]) => void, self: unknown, args: unknown[]) => void;
/** Chrome keeps the name of the function that logged a message. By this one the worker knows which replays it needs. */
const callers: Record<typeof PARTIAL_CALLER, ConsoleTrap> = {
  partlyRecorded: (target, self, args) => apply(target, self, args),
};

for (const method of ['log', 'info', 'debug', 'warn', 'error', 'assert', 'trace', 'table', 'dir'] as const) {
  const record: ConsoleTrap = (target, self, args) => {
    const values = method !== 'assert' ? args : args[0] ? undefined : args.slice(1);
    const partial = values && note('console', method, values, captureStack());
    return partial ? callers.partlyRecorded(target, self, args) : apply(target, self, args);
  };
  // Without a prototype, the handler takes no traps from what the page puts on `Object.prototype`.
  const handler = { __proto__: null, apply: record };
  console[method] = new Proxy(console[method] as Parameters<ConsoleTrap>[0], handler);
}

hear('collect-notes', flush);
addEventListener('error', (event) => {
  // Another origin's script gives no detail here; the debugger's replay has it.
  if (!event.isTrusted || !(event instanceof ErrorEvent) || !event.filename) return;
  const trace = { stack: `    at ${event.filename}:${event.lineno}:${event.colno}` };
  note('uncaught', 'error', event.error ? ['Uncaught', event.error] : [event.message], trace);
});
addEventListener('unhandledrejection', (event) => {
  // Promise libraries raise this event too, and their `reason` may be a getter.
  note('uncaught', 'error', ['Uncaught (in promise)', peek(event, 'reason')]);
});
