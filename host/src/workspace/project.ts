// Which project an MCP client works in. Editors start their servers in the home or root folder, whatever they have open.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import { ignore } from '../../../protocol/async.ts';
import { expandHome, isTooWide } from '../folder/paths.ts';
import { type FolderWorkspace, workspaceAt, workspaceOf } from './identify.ts';
import { currentPlace } from './place.ts';
import { enclosingRunId } from './runs.ts';

/** The real paths of those of a client's roots that can be an agent's folder. */
export async function projectsAmong(roots: string[]): Promise<string[]> {
  const projects: string[] = [];
  for (const root of roots) {
    const real = await fs.realpath(root).catch(ignore);
    if (real && (await fs.stat(real)).isDirectory() && !(await isTooWide(real))) projects.push(real);
  }
  return projects;
}

/** An editor with no folder open leaves `${workspaceFolder}` as it is, or empty. */
function namedFolder(given: string | undefined): string | undefined {
  return given && !/^\$\{.*\}$/.test(given) ? expandHome(given) : undefined;
}

export interface Project {
  /** Undefined for an agent that reaches all tabs and has no folder. */
  workspace: FolderWorkspace | undefined;
  /** Its workspace is shared with no other agent, since nothing told which project it is in. */
  isUnknown?: boolean;
}

export interface ProjectFinder {
  isConfined: boolean;
  needsRoots: boolean;
  find(clientName: string, roots: string[]): Promise<Project>;
}

export async function projectFinder(options: { workspace?: string; allTabs?: boolean }): Promise<ProjectFinder> {
  // `tabwire run` confines its command, whatever the client's entry says.
  const isOverruled = !!options.allTabs && !!enclosingRunId();
  const isConfined = !options.allTabs || isOverruled;
  const named = isOverruled ? undefined : namedFolder(options.workspace);
  let started: FolderWorkspace | undefined;
  let isInRun = false;
  try {
    const place = currentPlace(named);
    isInRun = !!place.runId;
    started = workspaceOf(place);
  } catch (error) {
    // An agent with all tabs can do without a folder.
    if (isConfined) throw error;
  }
  const needsRoots = !isInRun && (!started || (await isTooWide(started.root)));
  const ownId = randomBytes(8).toString('hex');
  return {
    isConfined,
    needsRoots,
    async find(clientName, roots) {
      const [root] = await projectsAmong(roots);
      if (root) return { workspace: workspaceAt(root) };
      const isMeant = !needsRoots || !!named || !!process.env.TABWIRE_WORKSPACE || roots.includes(started?.root ?? '');
      if (!started || isMeant) return { workspace: started };
      return { workspace: { ...started, id: ownId, name: clientName }, isUnknown: true };
    },
  };
}
