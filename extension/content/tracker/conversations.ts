// Sockets, workers and ports: what the page sends them in an action, and what they answer.
import { DEV_SOCKET } from '../../shared/dev-servers.ts';
import { builtIn, isObject } from '../../shared/inert.ts';
import { currentEvent, listen, targetOf, typeOf } from './built-ins.ts';
import { patch } from './patch.ts';
import { noteScheduling } from './scheduler.ts';
import {
  claimEvents,
  currentWork,
  finish,
  handOver,
  isCaused,
  now,
  start,
  type TrackedWork,
  tracking,
} from './work.ts';

type Kind = 'socket' | 'worker';

const messageHandlerOf = builtIn(MessagePort.prototype, 'onmessage');
const socketStateOf = builtIn(WebSocket.prototype, 'readyState');
const streamStateOf = builtIn(EventSource.prototype, 'readyState');
const socketNames = [builtIn(WebSocket.prototype, 'url'), builtIn(WebSocket.prototype, 'protocol')];
/** By channel, the one piece of work for all that an action says to it. */
const conversations = new WeakMap<object, TrackedWork>();

const isDevServers = (target: object): boolean => socketNames.some((read) => DEV_SOCKET.test(read(target) ?? ''));

function hear(conversation: TrackedWork | undefined): void {
  if (!isCaused(conversation)) return;
  conversation.heardAt = now();
  handOver(conversation);
  tracking.wake();
}

function converse(target: object, kind: Kind): TrackedWork {
  const known = conversations.get(target);
  if (isCaused(known)) {
    const speaker = currentWork();
    // An acknowledgement, or a heartbeat, is no new question.
    if (!speaker || (isCaused(speaker) && speaker !== known && speaker.loopSince === undefined))
      known.startedAt = now();
    return known;
  }
  const work = start(kind, kind);
  if (!isCaused(work)) return work;
  if (!known) {
    // Before the page's own handlers, whose changes are then put down to this message.
    listen(target, 'message', () => hear(conversations.get(target)), { capture: true });
    for (const type of ['error', 'close']) listen(target, type, () => finish(conversations.get(target)), {});
  }
  conversations.set(target, work);
  claimEvents(target, work);
  return work;
}

/** For a change of the page in no known callback: a server may be pushing the outcome of a write. */
export function notePush(): TrackedWork | undefined {
  const event = currentEvent();
  const target = tracking.hasWritten && event && typeOf(event) !== 'open' && targetOf(event);
  if (!target || (socketStateOf(target) ?? streamStateOf(target)) !== 1 || isDevServers(target)) return undefined;
  const work = converse(target, 'socket');
  hear(work);
  return work;
}

export function trackConversations(): void {
  const speaking = (kind: Kind) => (call: (args: unknown[]) => unknown, args: unknown[], self: unknown) => {
    const result = call(args);
    if (isObject(self) && !(kind === 'socket' && isDevServers(self))) converse(self, kind);
    return result;
  };
  patch(WebSocket.prototype, 'send', speaking('socket'));
  patch(Worker.prototype, 'postMessage', speaking('worker'));
  // A port that is also listened on leads to a shared worker or a frame.
  // A framework's scheduler runs on one that is not.
  patch(MessagePort.prototype, 'postMessage', (call, args, port) => {
    if (!tracking.action) return call(args);
    if (messageHandlerOf(port)) return speaking('worker')(call, args, port);
    noteScheduling();
    return call(args);
  });
}
