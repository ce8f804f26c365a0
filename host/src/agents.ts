// What every transport has in common: HTTP, stdio, the shell and remote connections all pass calls to one gateway.
import type { AgentInfo, Reply } from '../../protocol/wire.ts';

/** Where an authenticated agent's calls go, whichever way it connected. */
export interface AgentGateway {
  joined(agent: AgentInfo): void;
  left(id: string): void;
  /** The agent may have quit: it holds no connection open between its calls. */
  quiet(id: string): void;
  call(agent: AgentInfo, tool: string, args: unknown, signal: AbortSignal): Promise<Reply>;
}

/** For the names of agents and remotes, which they choose themselves. */
export const MAX_NAME_CHARS = 60;

export const CONNECTION_BROKE =
  'The connection to the browser broke during this call. It is unknown whether it took effect, and it was not repeated. Look at the page before you try again.';
