// The host's HTTP server. It checks each request's credential, and routes it to MCP or to a WebSocket service.
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { bearerToken, type Credential, type Credentials } from './credentials.ts';
import { type HttpRefusal, pathOf, refusalForWebPage, refuse, refuseUpgrade } from './refusals.ts';
import { limitUnauthenticated } from './unauthenticated.ts';

export type Upgrade = (credential: Credential, request: http.IncomingMessage, socket: Duplex, head: Buffer) => void;

export interface HttpServices {
  credentials: Credentials;
  serveMcp(credential: Credential, request: http.IncomingMessage, response: http.ServerResponse): Promise<void>;
  /** By the first part of the path. */
  upgrades: Record<string, Upgrade>;
}

const NO_SUCH_SERVICE: HttpRefusal = { status: 400, message: 'This address is not for that kind of request.' };

export const BAD_CAPABILITY: HttpRefusal = {
  status: 401,
  message: 'This capability is wrong, already used, or its forward has ended. Make a new one with create_forward.',
};
export const BAD_CREDENTIAL: HttpRefusal = {
  status: 401,
  message:
    'This credential is wrong, or has ended or been revoked. Get a new one: start "tabwire run" again, or pair again.',
};
const BAD_TOKEN: HttpRefusal = {
  status: 401,
  message:
    'Tabwire needs its current token as "Authorization: Bearer TOKEN". Copy the config again from the Tabwire options page in your browser, or run "tabwire config CLIENT".',
};

/** A client that is told 401 at these goes on to an OAuth sign-in, which hides the real fault. */
const OAUTH_PATH = /\/\.well-known\/|^\/(?:register|authorize|token)$/;

function unauthorized(path: string, pathMeant: string | undefined): HttpRefusal {
  if (pathMeant) return { status: 404, message: `There is nothing at this path. Tabwire serves MCP at ${pathMeant}.` };
  if (OAUTH_PATH.test(path))
    return { status: 404, message: `There is no OAuth here, only MCP at /mcp. ${BAD_TOKEN.message}` };
  if (path.startsWith('/forward/')) return BAD_CAPABILITY;
  return /^\/(?:link|mcp)\/./.test(path) ? BAD_CREDENTIAL : BAD_TOKEN;
}

/** With `onlyScope`, the server takes one relay's connections, and accepts only that scope's credentials. */
export function createServer({ credentials, serveMcp, upgrades }: HttpServices, onlyScope?: string): http.Server {
  const server = http.createServer();
  const admit = onlyScope ? undefined : limitUnauthenticated(server);
  const check = (request: http.IncomingMessage): Credential | HttpRefusal => {
    const foreign = refusalForWebPage(request);
    if (foreign) return foreign;
    const [path, token] = [pathOf(request), bearerToken(request)];
    const credential = credentials.check(path, token);
    if (!credential || (onlyScope && credential.scope.id !== onlyScope))
      return unauthorized(path, onlyScope ? undefined : credentials.pathMeant(path, token));
    admit?.(request.socket);
    return credential;
  };
  const serviceOf = (request: http.IncomingMessage) => pathOf(request).split('/')[1] ?? '';
  server.on('request', (request, response) => {
    const outcome = check(request);
    if ('status' in outcome) refuse(response, outcome);
    else if (serviceOf(request) !== 'mcp') refuse(response, NO_SUCH_SERVICE);
    else void serveMcp(outcome, request, response);
  });
  server.on('upgrade', (request, socket, head) => {
    const outcome = check(request);
    const upgrade = upgrades[serviceOf(request)];
    if ('status' in outcome) refuseUpgrade(socket, outcome);
    else if (!upgrade) refuseUpgrade(socket, NO_SUCH_SERVICE);
    else upgrade(outcome, request, socket, head);
  });
  // Longer than any client's own idle limit, so that no request meets a connection that is just closing.
  server.keepAliveTimeout = 120_000;
  return server;
}
