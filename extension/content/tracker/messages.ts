// Sockets, workers and message ports: what the page sends them during an action, and what they answer.
import { DEV_SOCKET } from '../../shared/dev-servers.ts';
import { builtIn, isObject } from '../../shared/inert.ts';
import { currentEvent, listen, targetOf, typeOf } from './built-ins.ts';
import { patch } from './patch.ts';
import { noteScheduling } from './react-scheduler.ts';
import {
  attributeEvents,
  creditNextMutation,
  currentWork,
  finish,
  isCaused,
  now,
  start,
  type TrackedWork,
  tracking,
} from './work.ts';

type PeerKind = 'socket' | 'worker';

const messageHandlerOf = builtIn(MessagePort.prototype, 'onmessage');
const socketStateOf = builtIn(WebSocket.prototype, 'readyState');
const streamStateOf = builtIn(EventSource.prototype, 'readyState');
const socketNames = [builtIn(WebSocket.prototype, 'url'), builtIn(WebSocket.prototype, 'protocol')];
/** One piece of work stands for all the messages that an action exchanges with one socket, worker or port. */
const workByPeer = new WeakMap<object, TrackedWork>();

const isDevSocket = (target: object): boolean => socketNames.some((read) => DEV_SOCKET.test(read(target) ?? ''));

function noteReceived(work: TrackedWork | undefined): void {
  if (!isCaused(work)) return;
  work.heardAt = now();
  creditNextMutation(work);
  tracking.wake();
}

function noteSent(target: object, kind: PeerKind): TrackedWork {
  const known = workByPeer.get(target);
  if (isCaused(known)) {
    const sender = currentWork();
    // An acknowledgement of the peer's message, or a heartbeat from a loop, does not start the wait again.
    if (!sender || (isCaused(sender) && sender !== known && sender.loopSince === undefined)) known.startedAt = now();
    return known;
  }
  const work = start(kind, kind);
  if (!isCaused(work)) return work;
  if (!known) {
    // It captures, so that it runs before the page's handlers and their changes are credited to this message.
    listen(target, 'message', () => noteReceived(workByPeer.get(target)), { capture: true });
    for (const type of ['error', 'close']) listen(target, type, () => finish(workByPeer.get(target)), {});
  }
  workByPeer.set(target, work);
  attributeEvents(target, work);
  return work;
}

/**
 * Call for a mutation outside any tracked callback. After a write, it may be the outcome, pushed on a socket or stream.
 */
export function notePush(): TrackedWork | undefined {
  const event = currentEvent();
  const target = tracking.hasSentWrite && event && typeOf(event) !== 'open' && targetOf(event);
  if (!target || (socketStateOf(target) ?? streamStateOf(target)) !== 1 || isDevSocket(target)) return undefined;
  const work = noteSent(target, 'socket');
  noteReceived(work);
  return work;
}

export function trackMessages(): void {
  const sendingTo = (kind: PeerKind) => (call: (args: unknown[]) => unknown, args: unknown[], self: unknown) => {
    const result = call(args);
    if (isObject(self) && !(kind === 'socket' && isDevSocket(self))) noteSent(self, kind);
    return result;
  };
  patch(WebSocket.prototype, 'send', sendingTo('socket'));
  patch(Worker.prototype, 'postMessage', sendingTo('worker'));
  // A port with an `onmessage` leads to a shared worker or a frame. React's scheduler posts on a port that has none.
  patch(MessagePort.prototype, 'postMessage', (call, args, port) => {
    if (!tracking.action) return call(args);
    if (messageHandlerOf(port)) return sendingTo('worker')(call, args, port);
    noteScheduling();
    return call(args);
  });
}
