// MCP over stdio, for every revision of the protocol. Each agent has a process of its own, so no session is needed.
import { inputRequired, type Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio as serveEitherEra } from '@modelcontextprotocol/server/stdio';
import type { ToolName } from '../../../protocol/tools.ts';
import type { Reply } from '../../../protocol/wire.ts';
import { refusingLongLines } from './long-lines.ts';
import { askForRoots, ROOTS_MS, rootPaths } from './roots.ts';
import { clientInfoOf, createMcpServer, type McpRequest } from './server.ts';

export interface StdioAgent {
  /** Only the client's roots can tell which project it works in. */
  readonly needsRoots: boolean;
  /** Comes before the first call, and again when the client's roots change. */
  identify(clientName: string, roots: string[]): Promise<void>;
  call(tool: ToolName, args: unknown, signal: AbortSignal): Promise<Reply>;
}

/** Up to 2025-11-25: the client introduces itself once, and can be asked at any time. */
function serverWithHandshake(agent: StdioAgent): Server {
  let identified: Promise<void> | undefined;
  const identify = () => {
    const { name, hasRoots } = clientInfoOf(server);
    const roots = agent.needsRoots && hasRoots ? askForRoots(server.request.bind(server)) : [];
    identified = Promise.all([roots, identified]).then(([paths]) => agent.identify(name, paths));
    return identified;
  };
  const server = createMcpServer({
    async call(tool, args, { signal }) {
      await (identified ?? identify());
      return agent.call(tool, args, signal);
    },
  });
  server.oninitialized = identify;
  server.setNotificationHandler('notifications/roots/list_changed', identify);
  return server;
}

/** From 2026-07-28 on: the client can be asked only by answering its call with a question. */
function serverWithoutHandshake(agent: StdioAgent): Server {
  let identified: Promise<void> | undefined;
  let askUntil = Number.POSITIVE_INFINITY;
  const identify = (request: McpRequest): boolean => {
    if (identified) return true;
    const { name, hasRoots } = clientInfoOf(server, request);
    if (agent.needsRoots && hasRoots && !request.inputResponses && performance.now() < askUntil) return false;
    identified = agent.identify(name, rootPaths(request.inputResponses?.roots));
    return true;
  };
  const server = createMcpServer({
    listed: identify,
    prepare(request) {
      if (identify(request)) return undefined;
      // A client that never answers must not be kept from every call.
      askUntil = Math.min(askUntil, performance.now() + ROOTS_MS);
      return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    },
    async call(tool, args, { signal }) {
      await identified;
      return agent.call(tool, args, signal);
    },
  });
  return server;
}

/** Serves one client until it closes its end. */
export async function serveStdio(agent: StdioAgent): Promise<void> {
  const lines = process.stdin.pipe(refusingLongLines((refusal) => process.stdout.write(refusal)));
  serveEitherEra(({ era }) => (era === 'modern' ? serverWithoutHandshake(agent) : serverWithHandshake(agent)), {
    transport: new StdioServerTransport(lines),
  });
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('error', resolve);
    process.stdout.on('error', resolve);
  });
}
