import type { AgentInfo, Reply } from '../../protocol/wire.ts';

/** Where an authenticated agent's calls go, whichever way it connected. */
export interface AgentGateway {
  joined(agent: AgentInfo): void;
  left(id: string): void;
  call(agent: AgentInfo, tool: string, args: unknown, signal: AbortSignal): Promise<Reply>;
}

export const CUT_OFF =
  'The connection to the browser broke during this call. It is unknown whether it took effect, and it was not repeated. Look at the page before you try again.';
