// One end of a forward: its TCP connections and their packets. Each connection has a window of its own,
// so a slow reader holds back only its own sender and memory stays level.
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import { FORWARD_CONNECTIONS, FORWARD_IDLE_MS, MiB } from '../../../protocol/limits.ts';
import { makeRoomForTraffic } from '../heap.ts';
import { errorCode } from '../system-errors.ts';
import type { ForwardSite } from './first-request.ts';
import { Gate } from './gate.ts';
import { decode, encode, MAX_DATA_BYTES, MalformedPacket, type Packet } from './packets.ts';

const WINDOW_BYTES = 2 * MiB;
const CREDIT_STEP = WINDOW_BYTES / 4;
/** More than this can be waiting only if the other side gives credit and does not read. */
const MAX_UNSENT_BYTES = (FORWARD_CONNECTIONS + 1) * (WINDOW_BYTES + MAX_DATA_BYTES);
/** Time for a client that was refused to read why. */
const REFUSAL_LINGER_MS = 1000;

interface Stream {
  socket: Socket;
  /** Only at the browser's end. */
  gate?: Gate;
  /** Bytes that may still be sent. */
  credit: number;
  /** Bytes received and not yet credited, and the part of them that has been passed on. */
  received: number;
  passedOn: number;
  endSent: boolean;
  endReceived: boolean;
}

export interface StreamHooks {
  /** Only the agent's end has this: the other side asks for a connection to the target. */
  connect?(): Socket;
  /** Hears of all bytes in both directions. */
  counted(bytes: number): void;
  /** The other side's connection has sent something. */
  answered?(): void;
  /** The other side's connection failed. */
  failed?(code: string): void;
  /** The other side broke the protocol. */
  violated(why: string): void;
}

export class Streams {
  readonly #webSocket: WebSocket;
  readonly #hooks: StreamHooks;
  readonly #streams = new Map<number, Stream>();
  #lastId = 0;

  constructor(webSocket: WebSocket, hooks: StreamHooks) {
    this.#webSocket = webSocket;
    this.#hooks = hooks;
    webSocket.on('message', (data, isBinary) => {
      try {
        if (!isBinary) throw new MalformedPacket('a packet was malformed');
        this.#receive(decode(data as Buffer));
      } catch (error) {
        if (!(error instanceof MalformedPacket)) throw error;
        hooks.violated(error.message);
      }
    });
    webSocket.on('error', (error) =>
      hooks.violated(
        errorCode(error) === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH' ? 'a packet was oversized' : 'a packet was malformed',
      ),
    );
    webSocket.once('close', makeRoomForTraffic()).resume();
  }

  get size(): number {
    return this.#streams.size;
  }

  /** Carries a connection that the browser's side has accepted. */
  open(socket: Socket, site: ForwardSite): void {
    const id = ++this.#lastId;
    this.#send({ kind: 'open', stream: id });
    const stream = this.#adopt(id, socket);
    stream.gate = new Gate(site, {
      toTarget: (data) => {
        for (let at = 0; at < data.length; at += MAX_DATA_BYTES)
          this.#carry(id, stream, data.subarray(at, at + MAX_DATA_BYTES));
      },
      toClient: (data) => {
        if (socket.writable) socket.write(data);
      },
      turnAway: (answer) => {
        if (this.#streams.delete(id)) this.#send({ kind: 'reset', stream: id, code: '' });
        socket.setTimeout(REFUSAL_LINGER_MS);
        if (socket.writable) socket.end(answer);
      },
    });
  }

  closeAll(): void {
    for (const id of this.#streams.keys()) this.#abort(id);
    this.#webSocket.removeAllListeners('message');
  }

  #send(packet: Packet): void {
    this.#webSocket.send(encode(packet));
  }

  /** A reset tells the program at this end that it did not get everything, which a plain close would hide. */
  #abort(id: number): void {
    const socket = this.#streams.get(id)?.socket;
    this.#streams.delete(id);
    if (socket && !socket.connecting && !socket.destroyed && !socket.writableEnded) socket.resetAndDestroy();
    else socket?.destroy();
  }

  #adopt(id: number, socket: Socket): Stream {
    const stream: Stream = {
      socket,
      credit: WINDOW_BYTES,
      received: 0,
      passedOn: 0,
      endSent: false,
      endReceived: false,
    };
    let code = '';
    this.#streams.set(id, stream);
    socket.setNoDelay(true).setTimeout(FORWARD_IDLE_MS, () => socket.destroy());
    socket.on('data', (data: Buffer) => {
      if (stream.gate?.isOpen === false) stream.gate.fromClient(data);
      else this.#carry(id, stream, data);
    });
    socket.on('end', () => {
      stream.gate?.clientEnded();
      stream.endSent = true;
      this.#send({ kind: 'end', stream: id });
    });
    socket.on('error', (error) => {
      code = errorCode(error) ?? '';
    });
    socket.on('close', () => {
      const wasOpen = this.#streams.delete(id);
      if (wasOpen && !(stream.endSent && stream.endReceived)) this.#send({ kind: 'reset', stream: id, code });
    });
    return stream;
  }

  #carry(id: number, stream: Stream, data: Buffer): void {
    this.#send({ kind: 'data', stream: id, data });
    stream.credit -= data.length;
    if (stream.credit <= 0) stream.socket.pause();
    this.#hooks.counted(data.length);
    if (this.#webSocket.bufferedAmount > MAX_UNSENT_BYTES) this.#hooks.violated('the other side does not read');
  }

  #receive(packet: Packet): void {
    const id = packet.stream;
    const stream = this.#streams.get(id);
    if (packet.kind === 'open') {
      if (!this.#hooks.connect || stream) throw new MalformedPacket('a connection was opened from the wrong side');
      // This end may still be closing connections that the other end no longer counts.
      if (this.size >= 2 * FORWARD_CONNECTIONS) this.#send({ kind: 'reset', stream: id, code: '' });
      else this.#adopt(id, this.#hooks.connect());
    } else if (!stream) {
      // The packet was sent before the other end heard that its connection was reset.
    } else if (packet.kind === 'data') {
      this.#pass(id, stream, packet.data);
    } else if (packet.kind === 'credit') {
      stream.credit += packet.bytes;
      if (stream.credit > WINDOW_BYTES) throw new MalformedPacket('more credit was given than was used');
      if (stream.credit > 0) stream.socket.resume();
    } else if (packet.kind === 'reset') {
      this.#hooks.failed?.(packet.code);
      // A server that answered in full and closed must not lose the end of its answer.
      if (stream.endReceived) stream.socket.destroySoon();
      else this.#abort(id);
    } else {
      stream.endReceived = true;
      stream.socket.end();
    }
  }

  #pass(id: number, stream: Stream, data: Buffer): void {
    stream.received += data.length;
    if (stream.endReceived || stream.received > WINDOW_BYTES + MAX_DATA_BYTES)
      throw new MalformedPacket('more was sent than there was room for');
    const passedOn = () => {
      stream.passedOn += data.length;
      if (stream.passedOn < CREDIT_STEP) return;
      this.#send({ kind: 'credit', stream: id, bytes: stream.passedOn });
      stream.received -= stream.passedOn;
      stream.passedOn = 0;
    };
    if (stream.gate?.isOpen === false) {
      stream.gate.fromTarget(data);
      // An empty write waits its turn, so a slow reader still holds back the sender.
      if (stream.socket.writable) stream.socket.write('', passedOn);
    } else {
      stream.socket.write(data, passedOn);
    }
    this.#hooks.answered?.();
    this.#hooks.counted(data.length);
  }
}
