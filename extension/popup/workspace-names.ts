// What the popup calls a workspace. No two have the same name, or the user could share a tab with the wrong one.
import type { Scope } from '../../protocol/wire.ts';

/** Its possible names, from the shortest to one that is certain to be unique. */
function namesOf(scope: Scope): string[] {
  if (scope.kind === 'all') return ['all tabs'];
  const tagged = (name: string) => [4, Infinity].map((length) => `${name} #${scope.id.slice(-length)}`);
  if (scope.kind === 'remote') return [`${scope.name} (remote)`, ...tagged(`${scope.name} (remote)`)];
  const folders = scope.root.split(/[/\\]/);
  const paths = folders.slice(1).map((_, index) => folders.slice(-index - 2).join('/'));
  return [scope.name, ...paths, ...tagged(scope.name)];
}

/** Worktrees with one name are told apart by the folders above, and workspaces in one folder by a tag. */
export function workspaceName(scope: Scope, all: Scope[]): string {
  const taken = new Set(all.filter(({ id }) => id !== scope.id).flatMap(namesOf));
  return namesOf(scope).find((name) => !taken.has(name)) ?? scope.id;
}
