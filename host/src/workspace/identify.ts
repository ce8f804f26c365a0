// Which workspace a folder belongs to, and which project an MCP client works in.

import { randomBytes } from 'node:crypto';
import fs from 'node:fs';

import os from 'node:os';
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { digest } from '../crypto.ts';
import { expandHome, isHomeOrAbove } from '../files/paths.ts';
import { type CommandLocation, currentLocation, enclosingRunId } from './location.ts';

export type FolderWorkspace = Extract<Scope, { kind: 'workspace' }>;

/** The git worktree around a folder. A home folder kept in git is not one project. */
export function worktreeOf(folder: string): string | undefined {
  for (
    let current = folder;
    current !== os.homedir() && current !== path.dirname(current);
    current = path.dirname(current)
  ) {
    if (fs.existsSync(path.join(current, '.git'))) return current;
  }
  return undefined;
}

export function workspaceAt(folder: string): FolderWorkspace {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TabwireError(`The workspace ${folder} is not a folder. Check --workspace and TABWIRE_WORKSPACE.`);
  }
  const real = fs.realpathSync.native(folder);
  const root = worktreeOf(real) ?? real;
  return { kind: 'workspace', id: digest(root).slice(0, 16), name: path.basename(root) || root, root };
}

export function workspaceOf({ folder, runId }: CommandLocation): FolderWorkspace {
  const workspace = workspaceAt(folder);
  return runId ? { ...workspace, id: runId } : workspace;
}

export function currentWorkspace(): FolderWorkspace {
  return workspaceOf(currentLocation());
}

/** The real paths of the client's roots that are folders, and are narrower than the home folder. */
export async function projectsAmong(roots: string[]): Promise<string[]> {
  const projects: string[] = [];
  for (const root of roots) {
    const real = await fs.promises.realpath(root).catch(ignore);
    if (real && (await fs.promises.stat(real)).isDirectory() && !(await isHomeOrAbove(real))) projects.push(real);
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
  /** Nothing told which project it is in, so it gets a workspace that no other agent shares. */
  isUnknown?: boolean;
}

export interface ProjectFinder {
  isConfined: boolean;
  needsRoots: boolean;
  find(clientName: string, roots: string[]): Promise<Project>;
}

/**
 * Editors start their servers in the home or root folder, whatever they have open. Their MCP roots then name the
 * project.
 */
export async function projectFinder(options: { workspace?: string; allTabs?: boolean }): Promise<ProjectFinder> {
  // `tabwire run` confines its command, whatever the client's entry says.
  const isOverruled = !!options.allTabs && !!enclosingRunId();
  const isConfined = !options.allTabs || isOverruled;
  const named = isOverruled ? undefined : namedFolder(options.workspace);
  let started: FolderWorkspace | undefined;
  let isInRun = false;
  try {
    const location = currentLocation(named);
    isInRun = !!location.runId;
    started = workspaceOf(location);
  } catch (error) {
    // An agent with all tabs can do without a folder.
    if (isConfined) throw error;
  }
  const needsRoots = !isInRun && (!started || (await isHomeOrAbove(started.root)));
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
