// `fetch` and XMLHttpRequest. The worker waits for requests itself, through the debugger. The tracker adds what only
// the
// page knows: whether the action caused a request, which of the app's code sent it, and the body of a failure.
import { DEV_TRAFFIC } from '../../shared/dev-servers.ts';
import { builtIn, type CapturedStack, captureStack, isObject, peek, readStack } from '../../shared/inert.ts';
import { REQUEST_MARKS } from '../../shared/page-protocol.ts';
import { attempt, untilEvent, untilSettled } from './async-apis.ts';
import { patch } from './patch.ts';
import { clearTrackerTimer, setTrackerTimer } from './timers.ts';
import {
  attributeEvents,
  BACKGROUND_WORK,
  finish,
  isCaused,
  noteEffect,
  start,
  type TrackedWork,
  tracking,
} from './work.ts';

const MAX_STACKS = 20;
const STACK_FRAMES = 40;
const ERROR_BODY_BYTES = 64 * 1024;
/** The connection cannot close while the copy of a body is being read, even if the page cancels its own stream. */
const ERROR_BODY_MS = 200;

const hrefOf = builtIn(URL.prototype, 'href');
const urlOf = builtIn(Request.prototype, 'url');
const methodOf = builtIn(Request.prototype, 'method');
const statusOf = builtIn(Response.prototype, 'status');
const clone = builtIn(Response.prototype, 'clone');
const bodyOf = builtIn(Response.prototype, 'body');
const readerOf = builtIn(ReadableStream.prototype, 'getReader');
const read = builtIn(ReadableStreamDefaultReader.prototype, 'read');
const cancel = builtIn(ReadableStreamDefaultReader.prototype, 'cancel');

const addressOf = (url: unknown): string => (typeof url === 'string' ? url : (hrefOf(url) ?? urlOf(url) ?? ''));

/**
 * Where the action's requests were made. A library may send one only after an `await`, when the debugger's stack has
 * none of the app's code left. A stack that is taken in the page also has the functions that await the answer.
 */
let stacks: { address: string; trace: CapturedStack }[] = [];

export function forgetRequestStacks(): void {
  stacks = [];
}

function noteStack(address: string): void {
  if (tracking.action && stacks.length < MAX_STACKS)
    stacks[stacks.length] = { address, trace: captureStack(STACK_FRAMES) };
}

/** Undefined if the same address was asked for from several places. */
export function requestStack(url: string): string | undefined {
  const same = stacks.filter(({ address }) => URL.parse(address, document.baseURI)?.href === url);
  const distinct = new Set(same.map(({ trace }) => readStack(trace)));
  return distinct.size === 1 ? [...distinct][0] : undefined;
}

/** Chrome keeps no body that the page does not read, and a failure's body is what explains it. So a copy is read. */
async function readErrorBody(response: unknown, request: TrackedWork): Promise<void> {
  const reader = (statusOf(response) ?? 0) >= 400 && readerOf(bodyOf(clone(response)));
  if (!reader) return;
  const stop = async () => {
    try {
      await cancel(reader);
    } catch {
      // The page aborted it.
    }
  };
  // The body may come well after the status, and the reply must have it.
  const work = start('task', 'error body', {}, request);
  const timer = setTrackerTimer(stop, ERROR_BODY_MS);
  try {
    for (let bytes = 0; bytes < ERROR_BODY_BYTES; ) bytes += (await read(reader))?.value?.length ?? ERROR_BODY_BYTES;
  } catch {
    // The page aborted it.
  }
  clearTrackerTimer(timer);
  finish(work);
  await stop();
}

/**
 * The worker finds the name of one of these in a request's stack. Nothing else travels with a request unseen by its
 * server.
 */
const marking = {
  [REQUEST_MARKS.unrelated]: <T>(call: () => T): T => call(),
  [REQUEST_MARKS.beacon]: <T>(call: () => T): T => call(),
};

function startRequest(url: unknown, method: unknown): TrackedWork {
  const address = addressOf(url);
  if (DEV_TRAFFIC.test(address)) return BACKGROUND_WORK;
  // The debugger's journal does not list these, so they are waited for as tasks.
  if (/^(?:blob|data):/.test(address)) return start('task', 'local address');
  const verb = typeof method === 'string' ? method.toUpperCase() : (methodOf(url) ?? 'GET');
  const work = start('request', `${verb} ${address}`);
  noteEffect('askedAt', work);
  tracking.hasSentWrite ||= isCaused(work) && verb !== 'GET';
  return work;
}

function send<T>(work: TrackedWork, call: () => T, isBeacon = false): T {
  const mark = isCaused(work) ? isBeacon && REQUEST_MARKS.beacon : REQUEST_MARKS.unrelated;
  return attempt(work, () => (mark ? marking[mark](call) : call()));
}

export function trackFetches(): void {
  patch(window, 'fetch', (call, args) => {
    const init = args[1];
    noteStack(addressOf(args[0]));
    const work = startRequest(args[0], peek(init, 'method'));
    return untilSettled(
      send(work, () => call(args), !!peek(init, 'keepalive')),
      work,
      readErrorBody,
    );
  });
  const opened = new WeakMap<XMLHttpRequest, [method: unknown, url: unknown]>();
  patch(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    const result = call(args);
    noteStack(addressOf(args[1]));
    opened.set(request, [args[0], args[1]]);
    return result;
  });
  patch(XMLHttpRequest.prototype, 'send', (call, args, request) => {
    if (!isObject(request)) return call(args);
    const [method, url] = opened.get(request) ?? [];
    const work = startRequest(url, method);
    attributeEvents(request, work);
    untilEvent(request, ['loadend'], work);
    return send(work, () => call(args));
  });
}
