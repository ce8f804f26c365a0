// Which workspace a folder belongs to.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { digest } from '../secrets.ts';
import { currentPlace, type Place } from './place.ts';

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

export function workspaceOf({ folder, runId }: Place): FolderWorkspace {
  const workspace = workspaceAt(folder);
  return runId ? { ...workspace, id: runId } : workspace;
}

export function currentWorkspace(): FolderWorkspace {
  return workspaceOf(currentPlace());
}
