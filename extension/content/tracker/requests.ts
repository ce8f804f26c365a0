// Requests and the browser's other promises: what follows from each is put down to the work that began it.
import { DEV_TRAFFIC } from '../../shared/dev-servers.ts';
import { builtIn, isObject, mayBeProxy, peek } from '../../shared/inert.ts';
import { SENT_AS } from '../../shared/waiting/facts.ts';
import { isConnected, listen } from './built-ins.ts';
import { drainErrorBody } from './error-bodies.ts';
import { isPatched, patch, patchSetter } from './patch.ts';
import { noteSender } from './senders.ts';
import {
  claimEvents,
  enter,
  finish,
  isCaused,
  noteEffect,
  now,
  PAGES_OWN_WORK,
  start,
  type TrackedWork,
  tracking,
  UNTRACED_TURNS,
} from './work.ts';

const { apply, getPrototypeOf, ownKeys } = Reflect;
const promisePrototype = getPrototypeOf((async () => {})());
const hrefOf = builtIn(URL.prototype, 'href');
const urlOf = builtIn(Request.prototype, 'url');
const loadHandlerOf = builtIn(HTMLElement.prototype, 'onload');
const methodOf = builtIn(Request.prototype, 'method');

/** A wrapper of the page's may give a thenable of its own, or a promise with more on it. Those must reach the page. */
function isPlainPromise(value: unknown): value is Promise<unknown> {
  return (
    isObject(value) && !mayBeProxy(value) && getPrototypeOf(value) === promisePrototype && ownKeys(value).length === 0
  );
}

/** A server's answer is progress, which renews the hope for more. */
function end(work: TrackedWork): void {
  if (isCaused(work) && work.kind === 'request' && work.loopSince === undefined) tracking.answeredAt = now();
  finish(work);
}

/** Passes the outcome on through a new promise, so that a rejection which the page ignores is still reported. */
function follow(result: unknown, work: TrackedWork, inspect?: (value: unknown, work: TrackedWork) => void): unknown {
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

/** Starts work that ends again if `call` throws. */
function attempt<T>(work: TrackedWork, call: () => T): T {
  try {
    return call();
  } catch (error) {
    finish(work);
    throw error;
  }
}

const marking = {
  [SENT_AS.pagesOwn]: <T>(call: () => T): T => call(),
  [SENT_AS.beacon]: <T>(call: () => T): T => call(),
};

const addressOf = (url: unknown): string => (typeof url === 'string' ? url : (hrefOf(url) ?? urlOf(url) ?? ''));

function startRequest(url: unknown, method: unknown): TrackedWork {
  const address = addressOf(url);
  if (DEV_TRAFFIC.test(address)) return PAGES_OWN_WORK;
  // The network journal does not hear of these.
  if (/^(?:blob|data):/.test(address)) return start('task', 'local address');
  const verb = typeof method === 'string' ? method.toUpperCase() : (methodOf(url) ?? 'GET');
  const work = start('request', `${verb} ${address}`);
  noteEffect('askedAt', work);
  tracking.hasWritten ||= isCaused(work) && verb !== 'GET';
  return work;
}

function send<T>(work: TrackedWork, call: () => T, isBeacon = false): T {
  const mark = isCaused(work) ? isBeacon && SENT_AS.beacon : SENT_AS.pagesOwn;
  return attempt(work, () => (mark ? marking[mark](call) : call()));
}

function trackPromises<Self extends object>(
  owner: Self | undefined,
  names: (keyof Self)[],
  kind: 'stream' | 'task',
): void {
  for (const name of names) {
    patch(owner, name, (call, args) => {
      const work = start(kind, `${kind} ${String(name)}`);
      return follow(
        attempt(work, () => call(args)),
        work,
      );
    });
  }
}

/** Work that ends with the first of some events on an object. */
function untilEvent(target: unknown, types: string[], work: TrackedWork): void {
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

export function trackRequests(): void {
  patch(window, 'fetch', (call, args) => {
    const init = args[1];
    noteSender(addressOf(args[0]));
    const work = startRequest(args[0], peek(init, 'method'));
    return follow(
      send(work, () => call(args), !!peek(init, 'keepalive')),
      work,
      drainErrorBody,
    );
  });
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
  // A picture that is not in the page is being preloaded, and with a handler something waits for it.
  patchSetter(HTMLImageElement.prototype, 'src', (call, args, image) => {
    if (tracking.action && !tracking.loading && !isConnected(image) && loadHandlerOf(image))
      untilEvent(image, ['load', 'error'], start('task', 'picture'));
    return call(args);
  });
  // The callback is followed, not the promise: passing on a value of the page's would ask it again for its `then`.
  patch(globalThis.Scheduler?.prototype, 'postTask', (call, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return call(args);
    const given = peek(args[1], 'delay');
    const delay = typeof given === 'number' ? given : 0;
    const work = start('timer', `task ${delay}`, { ms: delay, turns: UNTRACED_TURNS });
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

  const opened = new WeakMap<XMLHttpRequest, [method: unknown, url: unknown]>();
  patch(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    const result = call(args);
    noteSender(addressOf(args[1]));
    opened.set(request, [args[0], args[1]]);
    return result;
  });
  patch(XMLHttpRequest.prototype, 'send', (call, args, request) => {
    if (!isObject(request)) return call(args);
    const [method, url] = opened.get(request) ?? [];
    const work = startRequest(url, method);
    claimEvents(request, work);
    untilEvent(request, ['loadend'], work);
    return send(work, () => call(args));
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
