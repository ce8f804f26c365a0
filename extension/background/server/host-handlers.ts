// What the host may ask of the worker.
import type { Handlers } from '../../../protocol/rpc.ts';
import type { extensionMethods } from '../../../protocol/wire.ts';
import type { Dispatcher } from './dispatch.ts';
import type { WorkerParts } from './worker-parts.ts';
import type { WorkspacePages } from './workspace-pages.ts';

/** After the user has revoked a remote agent: its tabs become the user's, and its approved sites are dropped. */
async function forgetRemote({ store, workspaces }: WorkerParts, id: string): Promise<void> {
  const { [id]: _, ...remoteSites } = store.current.remoteSites;
  await Promise.all([store.save({ remoteSites }), ...workspaces.tabsOf(id).map((tabId) => workspaces.takeBack(tabId))]);
}

export function hostHandlers(
  worker: WorkerParts,
  dispatcher: Dispatcher,
  pages: WorkspacePages,
): Handlers<typeof extensionMethods> {
  const { agents, host, remotes, uiChanged } = worker;
  return {
    call: ({ agent, tool, args }, signal) => dispatcher.call(agent, tool, args, signal),
    scriptSent: ({ scriptId, message }) => host.scripts.get(scriptId)?.(message),
    agentJoined: ({ agent }) => void agents.join(agent),
    agentLeft: ({ id }) => agents.leave(id),
    agentQuiet({ id }) {
      const agent = agents.all.find((each) => each.id === id);
      if (agent) agent.quietSince ??= Date.now();
      uiChanged.emit();
    },
    approvedFolder({ agentId, folders }) {
      const approved = folders.find((folder) => worker.store.current.approvedFolders.includes(folder));
      const agent = agents.all.find(({ id }) => id === agentId);
      const declined = !approved && !!agent?.declinedFolders.has(folders[0] ?? '');
      if (agent) {
        agent.approvedFolder = approved;
        agent.wantedFolder = approved || declined ? undefined : folders[0];
      }
      uiChanged.emit();
      return { root: approved, declined };
    },
    endpointChanged({ endpoint }) {
      host.endpoint = endpoint;
      uiChanged.emit();
    },
    openLink: ({ agent, url }) => pages.openLink(agent, url),
    isPaused: () => worker.settings.paused,
    filesChanged: ({ root }) => pages.reloadLocalPages(root),
    remotesChanged({ remotes: paired, forwards }) {
      for (const { id } of remotes.paired)
        if (!paired.some((remote) => remote.id === id)) void forgetRemote(worker, id);
      remotes.set(paired, forwards);
    },
  };
}
