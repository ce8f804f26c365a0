import { randomUUID } from 'node:crypto';
import { ignore } from '../../../protocol/async.ts';
import { type AgentInfo, ALL_TABS } from '../../../protocol/wire.ts';
import { LocalHost } from '../control/client.ts';
import { ReconnectingClient } from '../control/reconnecting.ts';
import { folderAt } from '../folder/paths.ts';
import type { CallTool } from '../mcp/server.ts';
import { serveStdio } from '../mcp/stdio.ts';
import { currentWorkspace } from '../workspace/identify.ts';
import { enclosingRunId } from '../workspace/runs.ts';

export interface McpOptions {
  workspace?: string;
  allTabs?: boolean;
  browser?: string;
  remote?: string;
}

/** An agent with all tabs can do without one, so a working folder that has gone does not stop it. */
function folderIfAny(given: string | undefined): string | undefined {
  try {
    return currentWorkspace(given).root;
  } catch {
    return undefined;
  }
}

export async function mcp(options: McpOptions): Promise<void> {
  // `tabwire run` confines its command, whatever the client's entry says.
  const workspace =
    options.allTabs && !enclosingRunId()
      ? undefined
      : currentWorkspace(options.allTabs ? undefined : options.workspace);
  const scope = workspace ?? ALL_TABS;
  const folder = workspace?.root ?? folderIfAny(options.workspace);
  const agent: AgentInfo = { id: randomUUID(), name: 'agent', scope };
  const remote = options.remote
    ? new (await import('../remote/remote-host.ts')).RemoteHost(options.remote, () => folderAt(folder))
    : undefined;
  const host = remote ?? new LocalHost(options.browser);
  let hasCalled = false;
  const client = new ReconnectingClient(async () => {
    const connected = await host.connect();
    // A remote host decides the scope, and need not learn this machine's folders.
    await connected.peer.request('join', {
      agent: { ...agent, scope: remote ? ALL_TABS : scope, returning: hasCalled },
      folder: remote ? undefined : folder,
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
