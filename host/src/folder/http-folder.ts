// The folder of an agent over HTTP. Its token grants no files, so a root counts only once the user has approved it.
import { projectsAmong } from '../workspace/project.ts';
import type { Folder } from './paths.ts';

/** `approved` gives the first of the folders that the user has approved, or else puts the first before them. */
export async function folderAmong(
  roots: string[],
  approved: (folders: string[]) => Promise<{ root?: string; declined: boolean }>,
): Promise<Folder> {
  const folders = await projectsAmong(roots);
  if (folders.length === 0) {
    return {
      missing:
        'You have no folder: your client names no project in its MCP roots. With "tabwire mcp" started in a project, an agent has one.',
    };
  }
  const { root, declined } = await approved(folders);
  if (declined) return { missing: `The user has declined to let you read and write files in ${folders[0]}.` };
  return root
    ? { root }
    : {
        missing: `Your project, ${folders[0]}, needs the user's approval: ask them to approve it in the Tabwire popup.`,
      };
}
