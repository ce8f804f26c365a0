// A two-way stream of JSON messages, over the control socket or a WebSocket, and a peer on top of it.
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import { TabwireError } from '../../../protocol/errors.ts';
import { type Handlers, type Methods, Peer } from '../../../protocol/rpc.ts';
import { CONNECTION_BROKE } from '../agents.ts';
import { encodeMessage, readMessages } from './length-prefixed.ts';

export interface Channel {
  send(message: unknown): void;
  /** A message that `deliver` throws on ends the channel. */
  listen(deliver: (message: unknown) => void): void;
  close(reason?: string): void;
  /** Resolves with the other side's reason, if it gave one. */
  closed: Promise<string>;
}

export function socketChannel(socket: Socket): Channel {
  socket.on('error', () => {});
  return {
    send: (message) => socket.write(encodeMessage(JSON.stringify(message))),
    listen: (deliver) => readMessages(socket, deliver),
    close: () => socket.destroySoon(),
    closed: new Promise((resolve) => socket.once('close', () => resolve(''))),
  };
}

export function webSocketChannel(socket: WebSocket): Channel {
  return {
    send: (message) => socket.send(JSON.stringify(message)),
    listen(deliver) {
      socket.on('message', (data) => {
        try {
          deliver(JSON.parse(data.toString()));
        } catch {
          socket.close(1002, 'A message was malformed.');
        }
      });
      socket.resume();
    },
    close: (reason) => socket.close(1000, reason),
    closed: new Promise((resolve) => socket.once('close', (_, reason) => resolve(reason.toString()))),
  };
}

export function peerOver<Local extends Methods, Remote extends Methods>(
  channel: Channel,
  local: Local,
  remote: Remote,
  handlers: Handlers<Local>,
): Peer<Local, Remote> {
  const peer = new Peer({ local, remote, handlers, send: channel.send });
  channel.listen((message) => peer.receive(message));
  void channel.closed.then((reason) => peer.close(new TabwireError(`${reason} ${CONNECTION_BROKE}`.trim())));
  return peer;
}
