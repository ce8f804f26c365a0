// The thread in which scripts run, one at a time. Each gets a QuickJS of its own, which is WebAssembly with no files,
// modules or network. It is a bundle of its own, loaded when the first script comes.
import { parentPort } from 'node:worker_threads';
import { JSException, type JSValueHandle, QuickJS } from 'quickjs-wasi';
import wasmBytes from 'quickjs-wasi/quickjs.wasm';
import { messageOf } from '../../../protocol/errors.ts';
import { SCRIPT_MEMORY_BYTES, SCRIPT_MESSAGE_CHARS } from '../../../protocol/limits.ts';
import type { ScriptEnd, ScriptStart } from '../../../protocol/script.ts';
import facadeSource from './facade/main.ts?source';
import { natives } from './natives.ts';
import { readSource, type Source } from './source.ts';
import { isBefore, liesIn, lineOf, placeIn, SCRIPT_FILE } from './stack.ts';

export type ToThread = { start: ScriptStart } | { message: string };
export type FromThread = { hasBegun: true } | { end: ScriptEnd } | { message: string };

/** A script that awaits its steps never sends this much. One that does is flooding the worker, and is ended. */
const MAX_SENT = { messages: 100_000, chars: 16 * SCRIPT_MESSAGE_CHARS };
/** Only a script that has computed without a pause for so long is taken for a loop. */
const BUSY_MS = 200;

const wasm = WebAssembly.compile(wasmBytes);
const post = (message: FromThread) => parentPort?.postMessage(message);

/** A QuickJS with the facade in it. It serves one script. */
interface Interpreter {
  vm: QuickJS;
  facade: JSValueHandle;
  /** By promise, the rejections that nothing has handled so far. */
  unhandled: Map<number, JSValueHandle>;
  owner: { mustStop(): boolean };
}

async function newInterpreter(): Promise<Interpreter> {
  const unhandled = new Map<number, JSValueHandle>();
  const owner = { mustStop: () => false };
  const vm = await QuickJS.create({
    wasm: await wasm,
    memoryLimit: SCRIPT_MEMORY_BYTES,
    interruptHandler: () => owner.mustStop(),
    onUnhandledRejection: (promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean) => {
      if (isHandled) unhandled.delete(promise.identity);
      else unhandled.set(promise.dup().identity, reason.dup());
    },
  });
  return { vm, facade: vm.evalCode(facadeSource, 'facade'), unhandled, owner };
}

/** Making one takes longer than many a script, so it is made while the agent reads its last reply. */
let nextInterpreter: Promise<Interpreter> | undefined;

class Sandbox {
  readonly #interpreter: Interpreter;
  readonly #source: Source;
  readonly #deadline: number;
  readonly #limit: NodeJS.Timeout;
  readonly #sent = { messages: 0, chars: 0 };
  #alarm: NodeJS.Timeout | undefined;
  #busySince = 0;
  #hasEnded = false;

  constructor(interpreter: Interpreter, source: Source, start: ScriptStart) {
    this.#interpreter = interpreter;
    this.#source = source;
    this.#deadline = performance.now() + start.timeoutMs;
    this.#limit = setTimeout(() => this.#end({ failure: { kind: 'time' } }), start.timeoutMs);
    interpreter.owner.mustStop = () => this.#hasEnded || performance.now() > this.#deadline;
    const { code, hurried, lookingBack } = source;
    this.#run((vm) => {
      const setup = vm.newString(JSON.stringify({ ...start, code: undefined, hurried, lookingBack }));
      this.#call('start', this.#hostFunctions(vm), setup, vm.evalCode(code, SCRIPT_FILE));
    });
  }

  receive(message: string): void {
    this.#run((vm) => vm.newString(message).consume((text) => this.#call('receive', text)));
  }

  /** The only functions through which code in the sandbox reaches the outside. */
  #hostFunctions(vm: QuickJS): JSValueHandle {
    const functions: Record<string, (first: JSValueHandle, second: JSValueHandle) => JSValueHandle | undefined> = {
      send: (message) => void this.#send(message.toString()),
      end: (end) => void this.#end(JSON.parse(end.toString())),
      exceeded: (message, stack) => void this.#end({ failure: this.#failureOf(message.toString(), stack.toString()) }),
      unhandled: () => [...this.#interpreter.unhandled.values()][0]?.dup(),
      wakeIn: (ms) => {
        clearTimeout(this.#alarm);
        this.#alarm = setTimeout(() => this.#run(() => this.#call('wake')), Math.min(ms.toNumber(), 2 ** 30));
        return undefined;
      },
      native(name, args) {
        const native = new Map<string, unknown>(Object.entries(natives)).get(name.toString());
        return vm.newString(JSON.stringify(Reflect.apply(native as () => unknown, null, JSON.parse(args.toString()))));
      },
    };
    const host = vm.newObject();
    for (const [name, run] of Object.entries(functions)) {
      const made = vm.newFunction(name, (first = vm.undefined, second = first) => run(first, second) ?? vm.undefined);
      vm.setProp(host, name, made);
    }
    return host;
  }

  #call(name: string, ...args: JSValueHandle[]): void {
    const { vm, facade } = this.#interpreter;
    facade.getProp(name).consume((method) => vm.callFunction(method, vm.undefined, ...args).dispose());
  }

  #send(message: string): void {
    const sent = this.#sent;
    sent.chars += message.length;
    if (++sent.messages > MAX_SENT.messages || sent.chars > MAX_SENT.chars || message.length > SCRIPT_MESSAGE_CHARS)
      this.#end({ failure: { kind: 'flood' } });
    if (!this.#hasEnded) post({ message });
  }

  /** Runs `work` and the promise jobs that it queues. An error that gets here could not be caught by the script. */
  #run(work: (vm: QuickJS) => void): void {
    const { vm } = this.#interpreter;
    if (this.#hasEnded) return;
    this.#busySince = performance.now();
    try {
      work(vm);
      vm.executePendingJobs();
      this.#call('rest');
    } catch (error) {
      this.#end({ failure: this.#failureOf(messageOf(error), error instanceof JSException && error.stack) });
    }
  }

  #failureOf(message: string, stack: unknown): ScriptEnd['failure'] {
    const place = placeIn(stack);
    if (/out of memory/.test(message)) return { kind: 'memory', line: lineOf(place) };
    if (performance.now() <= this.#deadline) return { kind: 'thrown', message, line: lineOf(place) };
    if (performance.now() - this.#busySince < BUSY_MS) return { kind: 'time' };
    // QuickJS names the last place that could have thrown, which for an empty loop lies before it.
    const { loops } = this.#source;
    const next = place && !liesIn(place, loops) && loops.find(([from]) => isBefore(place, from));
    return { kind: 'loop', line: lineOf(next ? { line: next[0][0], column: 0 } : place) };
  }

  #end(end: ScriptEnd): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    clearTimeout(this.#limit);
    clearTimeout(this.#alarm);
    post({ end });
    setImmediate(() => {
      this.#interpreter.vm.dispose();
      nextInterpreter ??= newInterpreter();
    });
  }
}

/** Ends the script if it cannot be parsed. */
function sourceOf(code: string): Source | undefined {
  try {
    return readSource(code);
  } catch (error) {
    const { loc } = error as { loc?: { line: number } };
    const message = messageOf(error).replace(/ \(\d+:(\d+)\)$/, (_, column) => ` at column ${Number(column) + 1}`);
    post({ end: { failure: { kind: 'syntax', line: loc?.line, message } } });
    return undefined;
  }
}

async function start(given: ScriptStart): Promise<Sandbox | undefined> {
  nextInterpreter ??= newInterpreter();
  const interpreter = await nextInterpreter;
  post({ hasBegun: true });
  const source = sourceOf(given.code);
  if (!source) return undefined;
  nextInterpreter = undefined;
  return new Sandbox(interpreter, source, given);
}

let running: Promise<Sandbox | undefined> | undefined;

parentPort?.on('message', (received: ToThread) => {
  if ('start' in received) running = start(received.start);
  else void running?.then((sandbox) => sandbox?.receive(received.message));
});
