// MCP over stdio, in every revision: here the process tells one agent from another, and no session is needed.
import { inputRequired, type Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio as serveEitherEra } from '@modelcontextprotocol/server/stdio';
import type { ToolName } from '../../../protocol/tools.ts';
import type { Reply } from '../../../protocol/wire.ts';
import { refusingLongLines } from './long-lines.ts';
import { askForRoots, ROOTS_MS, rootPaths } from './roots.ts';
import { clientFactsOf, createMcpServer, type McpRequest } from './server.ts';

export interface StdioAgent {
  /** Nothing else has told which project it works in. */
  readonly needsRoots: boolean;
  /** Comes before the first call, and again when the client's roots change. */
  meet(clientName: string, roots: string[]): Promise<void>;
  call(tool: ToolName, args: unknown, signal: AbortSignal): Promise<Reply>;
}

/** Up to 2025-11-25: the client introduces itself once, and can be asked at any time. */
function serverWithHandshake(agent: StdioAgent): Server {
  let met: Promise<void> | undefined;
  const meet = () => {
    const { name, hasRoots } = clientFactsOf(server);
    const roots = agent.needsRoots && hasRoots ? askForRoots(server.request.bind(server)) : [];
    met = Promise.all([roots, met]).then(([paths]) => agent.meet(name, paths));
    return met;
  };
  const server = createMcpServer({
    async call(tool, args, { signal }) {
      await (met ?? meet());
      return agent.call(tool, args, signal);
    },
  });
  server.oninitialized = meet;
  server.setNotificationHandler('notifications/roots/list_changed', meet);
  return server;
}

/** From 2026-07-28 on: the client can be asked only by answering its call with a question. */
function serverWithoutHandshake(agent: StdioAgent): Server {
  let met: Promise<void> | undefined;
  let askUntil = Number.POSITIVE_INFINITY;
  const meet = (request: McpRequest): boolean => {
    if (met) return true;
    const { name, hasRoots } = clientFactsOf(server, request);
    if (agent.needsRoots && hasRoots && !request.inputResponses && performance.now() < askUntil) return false;
    met = agent.meet(name, rootPaths(request.inputResponses?.roots));
    return true;
  };
  const server = createMcpServer({
    listed: meet,
    prepare(request) {
      if (meet(request)) return undefined;
      // A client that never answers must not be kept from every call.
      askUntil = Math.min(askUntil, performance.now() + ROOTS_MS);
      return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    },
    async call(tool, args, { signal }) {
      await met;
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
