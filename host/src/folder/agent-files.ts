// Takes the worker's reads and writes to where an agent's files are: a folder here, or the agent's own machine.
import { TabwireError } from '../../../protocol/errors.ts';
import type { AgentInfo, Output, Upload } from '../../../protocol/wire.ts';
import type { ControlServer } from '../control/server.ts';
import { AgentFolder } from './agent-folder.ts';
import { type Folder, folderAt } from './paths.ts';

export class AgentFiles {
  readonly #control: ControlServer;
  readonly #overHttp: (agent: AgentInfo) => Promise<Folder>;
  readonly #folders = new Map<string, AgentFolder>();

  constructor(control: ControlServer, overHttp: (agent: AgentInfo) => Promise<Folder>) {
    this.#control = control;
    this.#overHttp = overHttp;
  }

  readUploads(agent: AgentInfo, paths: string[], added: string[], signal: AbortSignal): Promise<Upload[]> {
    return this.#afar(agent)?.request('readUploads', { paths }, signal) ?? this.#here(agent).readUploads(paths, added);
  }

  checkOutput(agent: AgentInfo, output: Output, signal: AbortSignal): Promise<void> {
    return this.#afar(agent)?.request('checkOutput', { output }, signal) ?? this.#here(agent).checkOutput(output);
  }

  writeOutput(agent: AgentInfo, output: Output, base64: string, signal: AbortSignal): Promise<string> {
    return (
      this.#afar(agent)?.request('writeOutput', { output, base64 }, signal) ??
      this.#here(agent).writeOutput(output, base64, signal)
    );
  }

  isOutput(file: string): boolean {
    return [...this.#folders.values()].some(({ outputs }) => outputs.explains(file));
  }

  forget(agentId: string): void {
    this.#folders.delete(agentId);
  }

  /** The one place that says which folder an agent on this machine has. */
  #folderOf(agent: AgentInfo): Folder | Promise<Folder> {
    const { id, scope } = agent;
    if (scope.kind === 'workspace') return folderAt(scope.root);
    return this.#control.peerOf(id) ? folderAt(this.#control.folderOf(id)) : this.#overHttp(agent);
  }

  #here(agent: AgentInfo): AgentFolder {
    const folder = this.#folders.get(agent.id) ?? new AgentFolder(() => this.#folderOf(agent));
    this.#folders.set(agent.id, folder);
    return folder;
  }

  #afar({ id, scope }: AgentInfo): ReturnType<ControlServer['peerOf']> {
    if (scope.kind !== 'remote') return undefined;
    const peer = this.#control.peerOf(id);
    if (peer) return peer;
    throw new TabwireError(
      'A remote agent cannot read or write the browser machine\'s files. To use your own, connect with "tabwire mcp --remote FILE".',
    );
  }
}
