// An agent's folder on this machine, in which it may read uploads and write outputs.
import { TabwireError } from '../../../protocol/errors.ts';
import type { Handlers } from '../../../protocol/rpc.ts';
import type { Output, Upload } from '../../../protocol/wire.ts';
import type { agentMethods } from '../control/methods.ts';
import { isMacPrivacyRefusal } from '../system-errors.ts';
import { projectsAmong } from '../workspace/identify.ts';
import { Outputs, resolveOutputPath } from './outputs.ts';
import { BLOCKED_BY_MACOS, checkedFolder, type ProjectFolder } from './paths.ts';
import { readUploads } from './uploads.ts';

/** Asked at each use, since an agent's folder can change while it is connected. */
export type FindFolder = () => ProjectFolder | Promise<ProjectFolder>;

/** One agent's files on this machine. */
export class AgentFolder {
  /** For a host on this machine, which may ask for any file that the agent may use. */
  readonly handlers: Handlers<typeof agentMethods> = {
    readUploads: ({ paths, added }) => this.readUploads(paths, added),
    checkOutput: ({ output }) => this.checkOutput(output),
    writeOutput: ({ output, base64 }, signal) => this.writeOutput(output, base64, signal),
  };
  readonly #outputs = new Outputs();
  readonly #find: FindFolder;

  constructor(find: FindFolder) {
    this.#find = find;
  }

  async readUploads(paths: string[], added: string[] = []): Promise<Upload[]> {
    const sources = {
      folder: await this.#folder(),
      added,
      wasWrittenByAgent: (real: string) => this.#outputs.wasWrittenByAgent(real),
    };
    return readUploads(paths, sources).catch((error: unknown) => {
      throw isMacPrivacyRefusal(error) ? new TabwireError(`Nothing was uploaded: ${BLOCKED_BY_MACOS}.`) : error;
    });
  }

  async checkOutput(output: Output): Promise<void> {
    this.#outputs.check(await resolveOutputPath(output.path, await this.#folder()), output);
  }

  /** Gives the file's full path. */
  async writeOutput(output: Output, base64: string, signal: AbortSignal): Promise<string> {
    const real = await resolveOutputPath(output.path, await this.#folder());
    signal.throwIfAborted();
    this.#outputs.write(real, output, Buffer.from(base64, 'base64'));
    return real;
  }

  async #folder(): Promise<ProjectFolder> {
    return checkedFolder(await this.#find());
  }
}

/**
 * The folder of an agent over HTTP. Its token grants no files, so one of its roots counts only once the user has
 * approved it. `approved` gives the first such root, or else has the popup ask the user.
 */
export async function approvedFolderAmong(
  roots: string[],
  approved: (folders: string[]) => Promise<{ root?: string; declined: boolean }>,
): Promise<ProjectFolder> {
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
