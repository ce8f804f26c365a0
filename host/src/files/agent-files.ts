// Passes the worker's file reads and writes to the process that should do them. `tabwire mcp` does its own: it may be
// on another machine, and on macOS it has the terminal's rights to the project while the host has none. The host does
// them for other agents.
import fs from 'node:fs';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import { TabwireError } from '../../../protocol/errors.ts';
import type { AgentInfo, Output, Upload } from '../../../protocol/wire.ts';
import type { ControlServer } from '../control/server.ts';
import { AgentFolder } from './agent-folder.ts';
import { isTemporary } from './outputs.ts';
import { folderAt, type ProjectFolder } from './paths.ts';

export class AgentFiles {
  readonly #control: ControlServer;
  readonly #overHttp: (agent: AgentInfo) => Promise<ProjectFolder>;
  readonly #folders = new Map<string, AgentFolder>();
  readonly #written = new WrittenFiles();

  constructor(control: ControlServer, overHttp: (agent: AgentInfo) => Promise<ProjectFolder>) {
    this.#control = control;
    this.#overHttp = overHttp;
  }

  readUploads(agent: AgentInfo, paths: string[], added: string[], signal: AbortSignal): Promise<Upload[]> {
    // Another machine need not learn this one's folders.
    const params = agent.scope.kind === 'remote' ? { paths } : { paths, added };
    return (
      this.#agentProcess(agent)?.request('readUploads', params, signal) ??
      this.#folderInHost(agent).readUploads(paths, added)
    );
  }

  checkOutput(agent: AgentInfo, output: Output, signal: AbortSignal): Promise<void> {
    return (
      this.#agentProcess(agent)?.request('checkOutput', { output }, signal) ??
      this.#folderInHost(agent).checkOutput(output)
    );
  }

  writeOutput(agent: AgentInfo, output: Output, base64: string, signal: AbortSignal): Promise<string> {
    const writing =
      this.#agentProcess(agent)?.request('writeOutput', { output, base64 }, signal) ??
      this.#folderInHost(agent).writeOutput(output, base64, signal);
    return agent.scope.kind === 'remote' ? writing : this.#written.follow(output.path, writing);
  }

  isOutput(file: string): boolean {
    return this.#written.explains(file);
  }

  forget(agentId: string): void {
    this.#folders.delete(agentId);
  }

  /** For agents over HTTP, and `tabwire call`. */
  #folderInHost(agent: AgentInfo): AgentFolder {
    const { id, scope } = agent;
    const find = () => (scope.kind === 'workspace' ? folderAt(scope.root) : this.#overHttp(agent));
    const folder = this.#folders.get(id) ?? new AgentFolder(find);
    this.#folders.set(id, folder);
    return folder;
  }

  #agentProcess({ id, scope }: AgentInfo): ReturnType<ControlServer['peerOf']> {
    const peer = this.#control.peerOf(id);
    if (peer || scope.kind !== 'remote') return peer;
    throw new TabwireError(
      'A remote agent cannot read or write the browser machine\'s files. To use your own, connect with "tabwire mcp --remote FILE".',
    );
  }
}

/** Tells a file that an agent has just saved from an edit, so that saving a screenshot does not reload the page. */
class WrittenFiles {
  /** When another process does the writing, the watcher may report the file before its full path is known here. */
  readonly #underWay = new Set<{ name: string }>();
  readonly #writtenAt = new QuickLRU<string, number>({ maxSize: 1000 });

  /** `writing` gives the file's full path. */
  async follow(given: string, writing: Promise<string>): Promise<string> {
    const write = { name: path.basename(given) };
    this.#underWay.add(write);
    try {
      const file = await writing;
      this.#writtenAt.set(file, Date.now());
      return file;
    } finally {
      this.#underWay.delete(write);
    }
  }

  explains(changed: string): boolean {
    if (isTemporary(changed) || [...this.#underWay].some(({ name }) => name === path.basename(changed))) return true;
    const writtenAt = this.#writtenAt.get(changed);
    const stats = writtenAt && fs.lstatSync(changed, { throwIfNoEntry: false });
    return !!stats && Math.floor(stats.mtimeMs) <= writtenAt;
  }
}
