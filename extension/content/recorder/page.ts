// The recorder's half in the page's own world: console calls and uncaught errors on dev hosts.
import { CONSOLE_ENTRIES, CONSOLE_ENTRY_CHARS } from '../../../protocol/limits.ts';
import { formatMessage, levelOf } from '../../shared/console-format.ts';
import { describeValue } from '../../shared/describe-value.ts';
import type { Note } from '../../shared/recording.ts';
import { COLLECT_EVENT, RECORDING_EVENT, WAITING_EVENT } from './channel.ts';

const { apply } = Reflect;
const { stringify } = JSON;
const { now } = Date;
const enqueue = queueMicrotask.bind(window);
const dispatch = document.dispatchEvent.bind(document);
const NativeCustomEvent = CustomEvent;

let notes: (Omit<Note, 'stack'> & { trace?: { stack?: string } })[] = [];
let dropped = 0;
let describing = false;

function flush(): void {
  if (notes.length === 0) return;
  dropped += Math.max(0, notes.length - CONSOLE_ENTRIES);
  // A stack is costly only when it is read, so a flood pays just for the notes that are kept.
  const kept = notes
    .slice(-CONSOLE_ENTRIES)
    .map(({ trace, ...rest }) => ({ ...rest, stack: `${trace?.stack ?? ''}`.slice(0, 5000) }));
  const recording = { notes: kept, dropped };
  [notes, dropped] = [[], 0];
  try {
    dispatch(new NativeCustomEvent(RECORDING_EVENT, { detail: stringify(recording) }));
  } catch {
    // The page has broken a built-in.
  }
}

function note(kind: Note['kind'], method: string, values: unknown[], trace?: { stack?: string }): void {
  if (describing) return;
  describing = true;
  try {
    const args = values.map((value) =>
      typeof value === 'string'
        ? { text: value, isString: true }
        : { text: describeValue(value, CONSOLE_ENTRY_CHARS, false), isString: false },
    );
    const text = formatMessage(method, args).slice(0, 2 * CONSOLE_ENTRY_CHARS);
    const level = levelOf(method);
    // An error may be the page's last word. The rest is written out when the page has time.
    if (level === 'error') enqueue(flush);
    else if (notes.length === 0) dispatch(new NativeCustomEvent(WAITING_EVENT));
    if (notes.length >= 2 * CONSOLE_ENTRIES) dropped += notes.splice(0, CONSOLE_ENTRIES).length;
    notes.push({ kind, level, time: now(), text, trace });
  } catch {
    // The page's own call must go through whatever happens here.
  }
  describing = false;
}

for (const method of ['log', 'info', 'debug', 'warn', 'error', 'assert', 'trace', 'table', 'dir'] as const) {
  console[method] = new Proxy(console[method], {
    apply(target, self, args) {
      if (method !== 'assert') note('console', method, args, new Error());
      else if (!args[0]) note('console', method, args.slice(1), new Error());
      return apply(target, self, args);
    },
  });
}

document.addEventListener(COLLECT_EVENT, flush);
addEventListener('error', (event) => {
  // Another origin's script gives no detail here; the debugger's replay has it.
  if (!event.isTrusted || !(event instanceof ErrorEvent) || !event.filename) return;
  const trace = { stack: `    at ${event.filename}:${event.lineno}:${event.colno}` };
  note('uncaught', 'error', event.error ? ['Uncaught', event.error] : [event.message], trace);
});
addEventListener('unhandledrejection', (event) => note('uncaught', 'error', ['Uncaught (in promise)', event.reason]));
