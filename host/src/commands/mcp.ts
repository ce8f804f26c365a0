// `tabwire mcp`: serves MCP over stdio, and passes each call to a host on this machine or another.
import { randomUUID } from 'node:crypto';
import { ignore } from '../../../protocol/async.ts';
import { ALL_TABS } from '../../../protocol/wire.ts';
import { type HostConnection, LocalHost, ReconnectingClient } from '../control/client.ts';
import { AgentFolder } from '../files/agent-folder.ts';
import { folderAt } from '../files/paths.ts';
import { serveStdio } from '../mcp/stdio.ts';
import { type Project, projectFinder } from '../workspace/identify.ts';

const UNKNOWN_PROJECT =
  'Your client named no project, so your workspace is yours alone, ends with this connection and has no folder. Tell the user: --workspace DIR in its Tabwire entry names one.';

export interface McpOptions {
  workspace?: string;
  allTabs?: boolean;
  browser?: string;
  remote?: string;
}

export async function mcp(options: McpOptions): Promise<void> {
  const { isConfined, needsRoots, find } = await projectFinder(options);
  const agent = { id: randomUUID(), name: 'agent', returning: false };
  let project: Project = { workspace: undefined };
  let hasCalled = false;
  const findFolder = () => folderAt(project.workspace?.root);
  const remote = options.remote
    ? new (await import('../remote/remote-host.ts')).RemoteHost(options.remote, findFolder)
    : undefined;
  const host = remote ?? new LocalHost(options.browser, new AgentFolder(findFolder).handlers);
  const join = async (connection: HostConnection) => {
    // A remote host decides the scope, and need not learn this machine's folders.
    const workspace = remote ? undefined : project.workspace;
    const scope = (isConfined && workspace) || ALL_TABS;
    await connection.peer.request('join', { agent: { ...agent, scope }, folder: workspace?.root });
    return connection;
  };
  const client = new ReconnectingClient(() => {
    agent.returning = hasCalled;
    return host.connect().then(join);
  });
  await serveStdio({
    needsRoots,
    async identify(name, roots) {
      agent.name = name;
      project = await find(name, roots);
      client.get().then(join).catch(ignore);
    },
    async call(name, input, signal) {
      const { peer } = await client.get();
      const mustTell = !hasCalled && isConfined && !remote && project.isUnknown;
      hasCalled = true;
      const send = (tool: string, args: unknown) => peer.request('call', { tool, args }, signal);
      const reply = await (remote ? remote.call(name, input, send) : send(name, input));
      return mustTell ? { ...reply, text: `${reply.text}\n${UNKNOWN_PROJECT}` } : reply;
    },
  });
}
