// Sockets, workers and ports: what the page sends them in an action, and what they answer.
import { DEV_SOCKET } from '../../shared/dev-servers.ts';
import { builtIn, isObject } from '../../shared/inert.ts';
import { currentEvent, listen, targetOf, typeOf } from './built-ins.ts';
import { patch, patchSetter } from './patch.ts';
import { noteScheduling } from './scheduler.ts';
import { claimEvents, currentWork, finish, isCaused, noteRun, now, start, tracking, type Work } from './work.ts';

interface Channel {
  kind: 'socket' | 'worker';
  signature: string;
  /** When the last few messages came that no action was waiting for. */
  unaskedAt: number[];
  conversation?: Work;
}

const CHATTY = { messages: 3, ms: 3000 };

const messageHandlerOf = builtIn(MessagePort.prototype, 'onmessage');
const socketStateOf = builtIn(WebSocket.prototype, 'readyState');
const streamStateOf = builtIn(EventSource.prototype, 'readyState');
const socketNames = [builtIn(WebSocket.prototype, 'url'), builtIn(WebSocket.prototype, 'protocol')];
const channels = new WeakMap<object, Channel>();
let lastChannel = 0;

const isDevServers = (target: object): boolean => socketNames.some((read) => DEV_SOCKET.test(read(target) ?? ''));

function hear({ conversation, unaskedAt }: Channel): void {
  const at = now();
  if (!isCaused(conversation)) return void (unaskedAt.push(at) > CHATTY.messages && unaskedAt.shift());
  const { firstAt = at, longestGap = 0 } = conversation.heard ?? {};
  const { wroteAt } = conversation.progress;
  conversation.heard = { firstAt, lastAt: at, longestGap: Math.max(longestGap, wroteAt >= firstAt ? at - wroteAt : 0) };
  tracking.activity += Number(!conversation.isChatty);
  tracking.hasHeard ||= conversation.kind === 'socket';
  tracking.wake();
}

function channelOf(target: object, kind: Channel['kind']): Channel {
  const known = channels.get(target);
  if (known) return known;
  const channel: Channel = { kind, signature: `${kind} ${++lastChannel}`, unaskedAt: [] };
  channels.set(target, channel);
  // Before the page's own handlers, whose changes are then put down to this message.
  listen(target, 'message', () => hear(channel), { capture: true });
  for (const type of ['error', 'close']) listen(target, type, () => finish(channel.conversation), {});
  return channel;
}

/** One piece of work for all that the action says to a channel. */
function converse(target: object, channel: Channel): Work {
  if (isCaused(channel.conversation)) {
    const speaker = currentWork();
    if (!speaker || (isCaused(speaker) && speaker.loopSince === undefined)) channel.conversation.startedAt = now();
    return channel.conversation;
  }
  const work = start(channel.kind, channel.signature);
  if (!isCaused(work)) return work;
  const [oldest = 0] = channel.unaskedAt;
  work.isChatty = channel.unaskedAt.length >= CHATTY.messages && now() - oldest < CHATTY.ms;
  work.progress = { ...work.progress, wroteAt: Number.NEGATIVE_INFINITY };
  channel.conversation = work;
  claimEvents(target, work);
  noteRun(work);
  return work;
}

/** For a change of the page in no known callback: a server may be pushing the outcome of a write. */
export function notePush(): Work | undefined {
  const event = currentEvent();
  const target = event && typeOf(event) !== 'open' && targetOf(event);
  if (!target || (socketStateOf(target) ?? streamStateOf(target)) !== 1 || isDevServers(target)) return undefined;
  const channel = channelOf(target, 'socket');
  if (!tracking.hasWritten) return undefined;
  const work = converse(target, channel);
  hear(channel);
  return work;
}

export function trackConversations(): void {
  const speaking = (kind: Channel['kind']) => (call: (args: unknown[]) => unknown, args: unknown[], self: unknown) => {
    const result = call(args);
    if (isObject(self) && !(kind === 'socket' && isDevServers(self))) converse(self, channelOf(self, kind));
    return result;
  };
  patch(WebSocket.prototype, 'send', speaking('socket'));
  patch(Worker.prototype, 'postMessage', speaking('worker'));
  patchSetter(WebSocket.prototype, 'onmessage', (call, args, socket) => {
    if (isObject(socket)) channelOf(socket, 'socket');
    return call(args);
  });
  // A port that is also listened on leads to a shared worker or a frame.
  // A framework's scheduler runs on one that is not.
  patch(MessagePort.prototype, 'postMessage', (call, args, port) => {
    if (!tracking.action) return call(args);
    if (messageHandlerOf(port)) return speaking('worker')(call, args, port);
    noteScheduling();
    return call(args);
  });
}
