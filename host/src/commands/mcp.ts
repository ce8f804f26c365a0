import { randomUUID } from 'node:crypto';
import { ignore } from '../../../protocol/async.ts';
import { type AgentInfo, ALL_TABS } from '../../../protocol/wire.ts';
import { LocalHost } from '../control/client.ts';
import { ReconnectingClient } from '../control/reconnecting.ts';
import type { CallTool } from '../mcp/server.ts';
import { serveStdio } from '../mcp/stdio.ts';
import { currentWorkspace } from '../workspace/identify.ts';

export interface McpOptions {
  workspace?: string;
  allTabs?: boolean;
  browser?: string;
  remote?: string;
}

export async function mcp(options: McpOptions): Promise<void> {
  const scope = options.allTabs ? ALL_TABS : currentWorkspace(options.workspace);
  const agent: AgentInfo = { id: randomUUID(), name: 'agent', scope };
  const remote = options.remote
    ? new (await import('../remote/remote-host.ts')).RemoteHost(options.remote, scope)
    : undefined;
  const host = remote ?? new LocalHost(options.browser);
  let hasCalled = false;
  const client = new ReconnectingClient(async () => {
    const connected = await host.connect();
    // A remote host decides the scope, and need not learn this machine's folders.
    await connected.peer.request('join', {
      agent: { ...agent, scope: remote ? ALL_TABS : scope, returning: hasCalled },
    });
    return connected;
  });
  const call: CallTool = async (name, input, signal) => {
    const { peer } = await client.get();
    hasCalled = true;
    const send = (tool: string, args: unknown) => peer.request('call', { tool, args }, signal);
    return remote ? remote.call(name, input, send) : send(name, input);
  };
  await serveStdio(call, (name) => {
    agent.name = name;
    client.get().catch(ignore);
  });
}
