// The browser's end of one forward.

import type net from 'node:net';
import type { WebSocket } from 'ws';
import { FORWARD_BYTES, FORWARD_CONNECTIONS } from '../../../protocol/limits.ts';
import type { ForwardInfo } from '../../../protocol/wire.ts';
import { CLOSE_FAILED, CLOSE_NORMAL, OUT_OF_TIME, OVER_BYTE_LIMIT } from './packets.ts';
import { Streams } from './streams.ts';

const CLOSE_MS = 1000;
const UNREACHABLE_CODES = ['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'EADDRNOTAVAIL'];

export class Forward {
  readonly #info: ForwardInfo;
  readonly #listeners: net.Server[];
  readonly #changed: () => void;
  readonly #timer: NodeJS.Timeout;
  #webSocket: WebSocket | undefined;
  #streams: Streams | undefined;
  /** The current `problem` is that the target was unreachable, so its next answer clears it. */
  #targetUnreachable = false;

  constructor(info: ForwardInfo, listeners: net.Server[], changed: () => void) {
    this.#info = info;
    this.#listeners = listeners;
    this.#changed = changed;
    this.#timer = setTimeout(() => this.end(OUT_OF_TIME), info.expiresAt - Date.now());
    for (const listener of listeners) {
      listener.on('error', () => this.end('its listener failed', CLOSE_FAILED));
      listener.on('connection', (socket) => this.#accept(socket));
    }
  }

  get info(): ForwardInfo {
    return { ...this.#info, connections: this.#streams?.size ?? 0 };
  }

  /** Called when the agent's end has connected. */
  join(webSocket: WebSocket): void {
    this.#webSocket = webSocket;
    this.#streams = new Streams(webSocket, {
      counted: (bytes) => {
        this.#info.bytes += bytes;
        if (this.#info.bytes > FORWARD_BYTES) this.end(OVER_BYTE_LIMIT, CLOSE_FAILED);
      },
      failed: (code) => {
        const { targetHost, targetPort } = this.#info;
        const other = targetHost === '::1' ? '127.0.0.1' : '::1';
        if (!UNREACHABLE_CODES.includes(code)) return;
        this.#targetUnreachable = true;
        this.#info.problem = `the target was unreachable at ${new Date().toLocaleTimeString('en-GB')} (${code}): start a server on port ${targetPort}, or try targetHost ${other}`;
      },
      answered: () => {
        if (!this.#targetUnreachable) return;
        this.#targetUnreachable = false;
        this.#info.problem = undefined;
      },
      violated: (why) => this.end(why, CLOSE_FAILED),
    });
    webSocket.once('close', () => this.end("the agent's end stopped, or its connection broke"));
    Object.assign(this.#info, { state: 'listener-ready', problem: undefined });
    this.#changed();
  }

  end(reason: string, code = CLOSE_NORMAL): void {
    if (this.#info.state === 'ended') return;
    Object.assign(this.#info, { state: 'ended', problem: reason });
    this.#targetUnreachable = false;
    clearTimeout(this.#timer);
    for (const listener of this.#listeners) listener.close();
    this.#streams?.closeAll();
    this.#webSocket?.close(code, reason.slice(0, 100));
    setTimeout(() => this.#webSocket?.terminate(), CLOSE_MS).unref();
    this.#changed();
  }

  #accept(socket: net.Socket): void {
    const streams = this.#streams;
    if (streams && streams.size < FORWARD_CONNECTIONS) {
      streams.open(socket, { hostname: this.#info.hostname, port: this.#info.browserPort });
      return;
    }
    this.#targetUnreachable = false;
    this.#info.problem = streams
      ? `a connection was refused: ${FORWARD_CONNECTIONS} were open, which is the limit`
      : "a connection was refused: the agent's end is not running yet";
    socket.on('error', () => {}).resetAndDestroy();
  }
}
