import http from 'node:http';
import type { McpSessions } from '../mcp/http-sessions.ts';
import { bearerToken, type Credentials } from './credentials.ts';
import { pathOf, type Refusal, refuse, refuseForeign, refuseUpgrade } from './guards.ts';

const UNAUTHORIZED: Refusal = {
  status: 401,
  message:
    'Tabwire needs its current token as "Authorization: Bearer TOKEN". Copy the config again from the Tabwire options page in your browser, or run "tabwire config CLIENT".',
};

export function createLoopbackServer(credentials: Credentials, sessions: McpSessions): http.Server {
  const server = http.createServer((request, response) => {
    const foreign = refuseForeign(request);
    if (foreign) return refuse(response, foreign);
    const credential = credentials.check(pathOf(request), bearerToken(request));
    if (!credential) return refuse(response, UNAUTHORIZED);
    void sessions.handle(credential, request, response);
  });
  server.on('upgrade', (request, socket) => refuseUpgrade(socket, refuseForeign(request) ?? UNAUTHORIZED));
  // Longer than any client's own idle limit, so that no request meets a connection that is just closing.
  server.keepAliveTimeout = 120_000;
  return server;
}
