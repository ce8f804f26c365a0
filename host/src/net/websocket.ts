// WebSockets between machines: dialling with a verified or pinned certificate, accepting, and noticing a dead
// connection.

import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import getRawBody from 'raw-body';
import { WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { isLoopbackHost, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { KiB } from '../../../protocol/limits.ts';
import { portOf } from '../../../protocol/site-rules.ts';
import { errorCode } from '../system-errors.ts';

const CONNECT_MS = 10_000;
const PING_MS = 15_000;

export const pinnedAddressSchema = z.object({
  url: z.string(),
  /** The SHA-256 fingerprint of the certificate to accept. */
  pin: z.string().optional(),
  /** With a pin: a certificate that the system trusts will do as well, so that it can be renewed. */
  orTrusted: z.boolean().optional(),
});
export type PinnedAddress = z.infer<typeof pinnedAddressSchema>;

export function withPath(address: PinnedAddress, path: string): PinnedAddress {
  return { pin: address.pin, orTrusted: address.orTrusted, url: address.url.replace(/\/$/, '') + path };
}

const isSecure = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'wss:';

/** The certificate is checked before anything, the token above all, is sent. */
async function connect(url: URL, { pin, orTrusted }: PinnedAddress): Promise<net.Socket> {
  const secure = isSecure(url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = portOf(url);
  const socket = secure
    ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host, rejectUnauthorized: false })
    : net.connect(port, host);
  try {
    await once(socket, secure ? 'secureConnect' : 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
  } catch (error) {
    socket.destroy();
    const cause = errorCode(error) === 'ABORT_ERR' ? 'no answer' : (errorCode(error) ?? messageOf(error));
    throw new TabwireError(
      `Cannot reach ${url.host} (${cause}). Check that the ${secure ? 'relay is' : 'browser and any tunnel are'} running and reachable from here.`,
    );
  }
  if (!(socket instanceof tls.TLSSocket)) return socket;
  if (socket.getPeerCertificate().fingerprint256 === pin || (socket.authorized && (!pin || orTrusted))) return socket;
  socket.destroy();
  throw new TabwireError(
    pin
      ? `The certificate of ${url.host} does not match the pinned one, so nothing was sent. If the relay was set up anew, pair again.`
      : `The certificate of ${url.host} is not trusted (${socket.authorizationError}), so nothing was sent. Use a valid one, or name its authority in NODE_EXTRA_CA_CERTS.`,
  );
}

async function refusalIn(response: IncomingMessage): Promise<TabwireError> {
  const status = response.statusCode ?? 0;
  const body = await getRawBody(response, { limit: 8 * KiB, encoding: 'utf8' })
    .then(JSON.parse)
    .catch(ignore);
  const message = z.object({ error: z.object({ message: z.string() }) }).safeParse(body).data?.error.message;
  return new TabwireError(
    printable(
      message ??
        `The other side answered with status ${status}. Check that the address is Tabwire's, and that any proxy passes WebSockets on.`,
    ),
  );
}

/** Text from the other side is printed in a terminal, so control characters are taken out. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').slice(0, 500);
}

/** A connection that has gone dead, as after sleep, would otherwise look open for ever. Any traffic counts as life. */
function keepAlive(socket: WebSocket): WebSocket {
  let alive = true;
  for (const event of ['pong', 'ping', 'message']) {
    socket.on(event, () => {
      alive = true;
    });
  }
  const timer = setInterval(() => {
    if (!alive && !socket.isPaused) socket.terminate();
    alive = false;
    socket.ping();
  }, PING_MS).unref();
  return socket.on('error', () => {}).once('close', () => clearInterval(timer));
}

/** The socket comes paused, so that no message is lost before its listener is there. */
export async function dial(address: PinnedAddress, token: string, maxPayload: number): Promise<WebSocket> {
  const url = parseUrl(address.url);
  if (!url || !/^(?:http|ws)s?:$/.test(url.protocol))
    throw new TabwireError(`${JSON.stringify(printable(address.url))} is not the address of a Tabwire.`);
  if (!isSecure(url) && !isLoopbackHost(url.hostname)) {
    throw new TabwireError(
      `Plain ${url.protocol} is allowed only to a loopback address, and ${url.host} is none. Use a relay, or an SSH tunnel.`,
    );
  }
  const connection = await connect(url, address);
  const socket = new WebSocket(url, {
    createConnection: () => connection,
    headers: { authorization: `Bearer ${token}` },
    handshakeTimeout: CONNECT_MS,
    perMessageDeflate: false,
    maxPayload,
    // Masking protects proxies from web pages. There is no page here, and a zero mask skips a pass over every byte.
    generateMask: (mask) => mask.fill(0),
  });
  return new Promise((resolve, reject) => {
    socket.once('open', () => {
      socket.pause();
      resolve(keepAlive(socket));
    });
    socket.on('error', (error) =>
      reject(
        new TabwireError(
          `The connection to ${url.host} broke (${error.message}). Check that the browser is running with Tabwire on.`,
        ),
      ),
    );
    socket.once(
      'unexpected-response',
      (_, response) =>
        void refusalIn(response)
          .then(reject)
          .finally(() => connection.destroy()),
    );
  });
}

export function accept(
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  maxPayload: number,
  opened: (socket: WebSocket) => void,
): void {
  new WebSocketServer({ noServer: true, maxPayload, clientTracking: false }).handleUpgrade(
    request,
    socket,
    head,
    (accepted) => opened(keepAlive(accepted)),
  );
}
