import { builtIn, isObject, mayBeProxy, peek } from '../../shared/inert.ts';
import { type OpenWork, QUIET_STREAM_MS, withoutCacheBuster } from '../../shared/work.ts';
import { isConnected, listen } from './built-ins.ts';
import { drainErrorBody } from './error-bodies.ts';
import { isPatched, patch, patchSetter } from './patch.ts';
import { claimEvents, enter, finish, type Kind, start, tracking, type Work } from './work.ts';

/** A socket or worker need not answer at all. */
const ANSWER_MS = 1000;
const FOREVER = Number.POSITIVE_INFINITY;

const { apply, getPrototypeOf, ownKeys } = Reflect;
const promisePrototype = getPrototypeOf((async () => {})());
const hrefOf = builtIn(URL.prototype, 'href');
const urlOf = builtIn(Request.prototype, 'url');
const loadHandlerOf = builtIn(HTMLElement.prototype, 'onload');
const messageHandlerOf = builtIn(MessagePort.prototype, 'onmessage');

/** A wrapper of the page's may give a thenable of its own, or a promise with more on it. Those must reach the page. */
function isPlainPromise(value: unknown): value is Promise<unknown> {
  return (
    isObject(value) && !mayBeProxy(value) && getPrototypeOf(value) === promisePrototype && ownKeys(value).length === 0
  );
}

/** Passes the outcome on through a new promise, so that a rejection which the page ignores is still reported. */
function follow(result: unknown, work: Work, inspect?: (value: unknown) => void): unknown {
  if (!isPlainPromise(result)) {
    finish(work);
    return result;
  }
  // Unlike `then`, `await` cannot have been replaced.
  return (async () => {
    try {
      const value = await result;
      if (isPatched()) inspect?.(value);
      return value;
    } finally {
      enter(work);
      finish(work);
    }
  })();
}

/** Starts work that ends again if `call` throws. */
function attempt<T>(work: Work, call: () => T): T {
  try {
    return call();
  } catch (error) {
    finish(work);
    throw error;
  }
}

function startRequest(url: unknown): Work {
  const address = typeof url === 'string' ? url : (hrefOf(url) ?? urlOf(url) ?? '');
  return start('request', `request ${withoutCacheBuster(address)}`, undefined, FOREVER);
}

function trackPromises<Self extends object>(
  owner: Self | undefined,
  names: (keyof Self)[],
  kind: Kind,
  label: OpenWork | undefined,
  waitMs: number,
): void {
  for (const name of names) {
    patch(owner, name, (call, args) => {
      const work = start(kind, `${kind} ${String(name)}`, label, waitMs);
      return follow(
        attempt(work, () => call(args)),
        work,
      );
    });
  }
}

/** Work that ends with the first of some events on an object. */
function untilEvent(target: unknown, types: string[], work: Work): void {
  let ended = false;
  for (const type of types) {
    const end = () => {
      if (ended) return;
      ended = true;
      finish(work);
    };
    listen(target, type, end, { once: true });
  }
}

function trackAnswers<Self extends EventTarget>(
  owner: Self | undefined,
  name: keyof Self,
  label: OpenWork,
  waitMs: number,
): void {
  patch(owner, name, (call, args, self) => {
    const result = call(args);
    const work = start('message', label.kind, label, waitMs);
    if (work.action) untilEvent(self, ['message', 'error', 'close'], work);
    return result;
  });
}

export function trackRequests(): void {
  patch(window, 'fetch', (call, args) => {
    const keepsAlive = peek(args[1], 'keepalive');
    const work = keepsAlive ? start('request', 'beacon', undefined, 300) : startRequest(args[0]);
    return follow(
      attempt(work, () => call(args)),
      work,
      drainErrorBody,
    );
  });
  trackPromises(
    Response.prototype,
    ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'],
    'body',
    undefined,
    FOREVER,
  );
  trackPromises(ReadableStreamDefaultReader.prototype, ['read'], 'body', { kind: 'stream' }, QUIET_STREAM_MS);
  trackPromises(
    Object.getPrototypeOf(new ReadableStream().values()),
    ['next'],
    'body',
    { kind: 'stream' },
    QUIET_STREAM_MS,
  );
  trackPromises(Blob.prototype, ['arrayBuffer', 'text'], 'body', undefined, ANSWER_MS);
  trackPromises(
    globalThis.SubtleCrypto?.prototype,
    ['digest', 'deriveBits', 'deriveKey', 'generateKey', 'importKey', 'encrypt', 'decrypt', 'sign', 'verify'],
    'task',
    undefined,
    3000,
  );
  trackPromises(globalThis.CacheStorage?.prototype, ['open', 'match', 'delete'], 'task', undefined, ANSWER_MS);
  trackPromises(globalThis.Cache?.prototype, ['match', 'put', 'delete'], 'task', undefined, ANSWER_MS);
  trackPromises(globalThis.ServiceWorkerContainer?.prototype, ['register'], 'task', undefined, ANSWER_MS);
  trackPromises(HTMLImageElement.prototype, ['decode'], 'task', undefined, 3000);
  // A picture that is not in the page is being preloaded, and with a handler something waits for it.
  patchSetter(HTMLImageElement.prototype, 'src', (call, args, image) => {
    if (tracking.action && !tracking.loading && !isConnected(image) && loadHandlerOf(image))
      untilEvent(image, ['load', 'error'], start('task', 'picture', { kind: 'picture' }, 3000));
    return call(args);
  });
  // The callback is followed, not the promise: passing on a value of the page's would ask it again for its `then`.
  patch(globalThis.Scheduler?.prototype, 'postTask', (call, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return call(args);
    const given = peek(args[1], 'delay');
    const delay = typeof given === 'number' ? given : 0;
    const work = start('task', `task ${delay}`, undefined, delay > ANSWER_MS ? 0 : delay + ANSWER_MS);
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
    const work = start('task', 'view transition', undefined, 2 * ANSWER_MS);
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

  const addresses = new WeakMap<XMLHttpRequest, unknown>();
  patch(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    const result = call(args);
    addresses.set(request, args[1]);
    return result;
  });
  patch(XMLHttpRequest.prototype, 'send', (call, args, request) => {
    if (!isObject(request)) return call(args);
    const work = startRequest(addresses.get(request));
    claimEvents(request, work);
    untilEvent(request, ['loadend'], work);
    return attempt(work, () => call(args));
  });

  trackAnswers(WebSocket.prototype, 'send', { kind: 'socket' }, ANSWER_MS);
  trackAnswers(Worker.prototype, 'postMessage', { kind: 'worker' }, 2 * ANSWER_MS);
  // React's scheduler runs on a message channel; it is busy for as long as it keeps posting.
  // A port that is also listened on leads to a shared worker or a frame.
  patch(MessagePort.prototype, 'postMessage', (call, args, port) => {
    if (tracking.action && messageHandlerOf(port))
      untilEvent(port, ['message'], start('message', 'port', { kind: 'port' }, ANSWER_MS));
    else finish(start('task', 'port', undefined, 1));
    return call(args);
  });
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'] as const) {
    patch(FileReader.prototype, name, (call, args, reader) => {
      const result = call(args);
      if (tracking.action) untilEvent(reader, ['loadend'], start('task', 'file', undefined, 3000));
      return result;
    });
  }
  patch(IDBFactory.prototype, 'open', (call, args) => {
    const request = call(args) as IDBRequest;
    if (tracking.action) untilEvent(request, ['success', 'error'], start('task', 'database', undefined, ANSWER_MS));
    return request;
  });
  patch(IDBDatabase.prototype, 'transaction', (call, args) => {
    const transaction = call(args) as IDBTransaction;
    if (tracking.action)
      untilEvent(transaction, ['complete', 'abort'], start('task', 'transaction', undefined, ANSWER_MS));
    return transaction;
  });
}
