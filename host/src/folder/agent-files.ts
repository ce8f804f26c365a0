// Takes the worker's reads and writes to the process that should do them. `tabwire mcp` does its own, on another
// machine or on this one, where macOS gives it the terminal's rights to the project and gives the host none.
import { TabwireError } from '../../../protocol/errors.ts';
import type { AgentInfo, Output, Upload } from '../../../protocol/wire.ts';
import type { ControlServer } from '../control/server.ts';
import { AgentFolder } from './agent-folder.ts';
import { type Folder, folderAt } from './paths.ts';
import { WrittenFiles } from './written-files.ts';

export class AgentFiles {
  readonly #control: ControlServer;
  readonly #overHttp: (agent: AgentInfo) => Promise<Folder>;
  readonly #folders = new Map<string, AgentFolder>();
  readonly #written = new WrittenFiles();

  constructor(control: ControlServer, overHttp: (agent: AgentInfo) => Promise<Folder>) {
    this.#control = control;
    this.#overHttp = overHttp;
  }

  readUploads(agent: AgentInfo, paths: string[], added: string[], signal: AbortSignal): Promise<Upload[]> {
    // Another machine need not learn this one's folders.
    const params = agent.scope.kind === 'remote' ? { paths } : { paths, added };
    return this.#ownEnd(agent)?.request('readUploads', params, signal) ?? this.#here(agent).readUploads(paths, added);
  }

  checkOutput(agent: AgentInfo, output: Output, signal: AbortSignal): Promise<void> {
    return this.#ownEnd(agent)?.request('checkOutput', { output }, signal) ?? this.#here(agent).checkOutput(output);
  }

  writeOutput(agent: AgentInfo, output: Output, base64: string, signal: AbortSignal): Promise<string> {
    const writing =
      this.#ownEnd(agent)?.request('writeOutput', { output, base64 }, signal) ??
      this.#here(agent).writeOutput(output, base64, signal);
    return agent.scope.kind === 'remote' ? writing : this.#written.follow(output.path, writing);
  }

  isOutput(file: string): boolean {
    return this.#written.explains(file);
  }

  forget(agentId: string): void {
    this.#folders.delete(agentId);
  }

  /** For agents over HTTP, and `tabwire call`. */
  #here(agent: AgentInfo): AgentFolder {
    const { id, scope } = agent;
    const find = () => (scope.kind === 'workspace' ? folderAt(scope.root) : this.#overHttp(agent));
    const folder = this.#folders.get(id) ?? new AgentFolder(find);
    this.#folders.set(id, folder);
    return folder;
  }

  #ownEnd({ id, scope }: AgentInfo): ReturnType<ControlServer['peerOf']> {
    const peer = this.#control.peerOf(id);
    if (peer || scope.kind !== 'remote') return peer;
    throw new TabwireError(
      'A remote agent cannot read or write the browser machine\'s files. To use your own, connect with "tabwire mcp --remote FILE".',
    );
  }
}
