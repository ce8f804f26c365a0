// The browser's functions that answer later, by a promise or an event: streams, files, crypto, caches and databases.
// Each call is a piece of work, and what follows from its answer has the same cause.
import { builtIn, isObject, mayBeProxy, peek } from '../../shared/inert.ts';
import { isConnected, listen } from './built-ins.ts';
import { isPatched, patch, patchSetter } from './patch.ts';
import { enter, finish, isCaused, now, start, type TrackedWork, tracking, UNTRACED_REPEATS } from './work.ts';

const { apply, getPrototypeOf, ownKeys } = Reflect;
const promisePrototype = getPrototypeOf((async () => {})());
const loadHandlerOf = builtIn(HTMLElement.prototype, 'onload');

/** A function that the page has wrapped may give a thenable, or a promise with more on it. Those pass untouched. */
function isPlainPromise(value: unknown): value is Promise<unknown> {
  return (
    isObject(value) && !mayBeProxy(value) && getPrototypeOf(value) === promisePrototype && ownKeys(value).length === 0
  );
}

/** A server's answer counts as progress, so the worker waits a little longer for what it leads to. */
function end(work: TrackedWork): void {
  if (isCaused(work) && work.kind === 'request' && work.loopSince === undefined) tracking.answeredAt = now();
  finish(work);
}

/**
 * Ends the work when `result` settles. The page gets a new promise, so a rejection that it ignores is still reported.
 */
export function untilSettled(
  result: unknown,
  work: TrackedWork,
  inspect?: (value: unknown, work: TrackedWork) => void,
): unknown {
  if (!isPlainPromise(result)) {
    finish(work);
    return result;
  }
  // Unlike `then`, `await` cannot have been replaced.
  return (async () => {
    try {
      const value = await result;
      if (isPatched()) inspect?.(value, work);
      return value;
    } finally {
      enter(work);
      end(work);
    }
  })();
}

/** Makes the call that begins the work, and ends the work if it throws. */
export function attempt<T>(work: TrackedWork, call: () => T): T {
  try {
    return call();
  } catch (error) {
    finish(work);
    throw error;
  }
}

function trackPromises<Self extends object>(
  owner: Self | undefined,
  names: (keyof Self)[],
  kind: 'stream' | 'task',
): void {
  for (const name of names) {
    patch(owner, name, (call, args) => {
      const work = start(kind, `${kind} ${String(name)}`);
      return untilSettled(
        attempt(work, () => call(args)),
        work,
      );
    });
  }
}

/** Ends the work at the first of these events. */
export function untilEvent(target: unknown, types: string[], work: TrackedWork): void {
  let ended = false;
  for (const type of types) {
    const once = () => {
      if (ended) return;
      ended = true;
      end(work);
    };
    listen(target, type, once, { once: true });
  }
}

export function trackAsyncApis(): void {
  trackPromises(Response.prototype, ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'], 'stream');
  trackPromises(ReadableStreamDefaultReader.prototype, ['read'], 'stream');
  trackPromises(Object.getPrototypeOf(new ReadableStream().values()), ['next'], 'stream');
  trackPromises(Blob.prototype, ['arrayBuffer', 'text'], 'task');
  trackPromises(
    globalThis.SubtleCrypto?.prototype,
    ['digest', 'deriveBits', 'deriveKey', 'generateKey', 'importKey', 'encrypt', 'decrypt', 'sign', 'verify'],
    'task',
  );
  trackPromises(globalThis.CacheStorage?.prototype, ['open', 'match', 'delete'], 'task');
  trackPromises(globalThis.Cache?.prototype, ['match', 'put', 'delete'], 'task');
  trackPromises(globalThis.ServiceWorkerContainer?.prototype, ['register'], 'task');
  trackPromises(HTMLImageElement.prototype, ['decode'], 'task');
  // An image outside the document is being preloaded. If it has an `onload`, the page is waiting for it.
  patchSetter(HTMLImageElement.prototype, 'src', (call, args, image) => {
    if (tracking.action && !tracking.loading && !isConnected(image) && loadHandlerOf(image))
      untilEvent(image, ['load', 'error'], start('task', 'picture'));
    return call(args);
  });
  // The callback is tracked, not the promise: passing the page's value on would read its `then` a second time.
  patch(globalThis.Scheduler?.prototype, 'postTask', (call, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return call(args);
    const given = peek(args[1], 'delay');
    const delay = typeof given === 'number' ? given : 0;
    const work = start('timer', `task ${delay}`, { ms: delay, loopsAfter: UNTRACED_REPEATS });
    const signal = peek(args[1], 'signal');
    if (work.action && signal) untilEvent(signal, ['abort'], work);
    if (peek(signal, 'aborted')) finish(work);
    args[0] = () => {
      enter(work);
      finish(work);
      return apply(callback, undefined, []);
    };
    return attempt(work, () => call(args));
  });

  // Its callback runs only after the old state has been drawn.
  patch(Document.prototype, 'startViewTransition', (call, args) => {
    const transition = call(args);
    const work = start('task', 'view transition');
    const finished = peek(transition, 'finished');
    const untilFinished = async () => {
      try {
        if (isPlainPromise(finished)) await finished;
      } catch {
        // The page hears of its callback's failure through `updateCallbackDone`.
      }
      finish(work);
    };
    void untilFinished();
    return transition;
  });

  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'] as const) {
    patch(FileReader.prototype, name, (call, args, reader) => {
      const result = call(args);
      if (tracking.action) untilEvent(reader, ['loadend'], start('task', 'file'));
      return result;
    });
  }
  patch(IDBFactory.prototype, 'open', (call, args) => {
    const request = call(args) as IDBRequest;
    if (tracking.action) untilEvent(request, ['success', 'error'], start('task', 'database'));
    return request;
  });
  patch(IDBDatabase.prototype, 'transaction', (call, args) => {
    const transaction = call(args) as IDBTransaction;
    if (tracking.action) untilEvent(transaction, ['complete', 'abort'], start('task', 'transaction'));
    return transaction;
  });
}
