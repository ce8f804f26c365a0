import { TabwireError } from '../../../protocol/errors.ts';
import type { Handlers } from '../../../protocol/rpc.ts';
import type { Output, Upload } from '../../../protocol/wire.ts';
import type { agentMethods } from '../control/methods.ts';
import { isMacPrivacyRefusal } from '../state/access.ts';
import { Outputs, placeOutput } from './outputs.ts';
import { type Folder, KEPT_BY_MACOS, vetted } from './paths.ts';
import { readUploads } from './uploads.ts';

/** Asked at each use, since an agent's folder can change while it is connected. */
export type FindFolder = () => Folder | Promise<Folder>;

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
    const sources = { folder: await this.#folder(), added, isOwn: (real: string) => this.#outputs.isOwn(real) };
    return readUploads(paths, sources).catch((error: unknown) => {
      throw isMacPrivacyRefusal(error) ? new TabwireError(`Nothing was uploaded: ${KEPT_BY_MACOS}.`) : error;
    });
  }

  async checkOutput(output: Output): Promise<void> {
    this.#outputs.check(await placeOutput(output.path, await this.#folder()), output);
  }

  /** Gives the file's full path. */
  async writeOutput(output: Output, base64: string, signal: AbortSignal): Promise<string> {
    const real = await placeOutput(output.path, await this.#folder());
    signal.throwIfAborted();
    this.#outputs.write(real, output, Buffer.from(base64, 'base64'));
    return real;
  }

  async #folder(): Promise<Folder> {
    return vetted(await this.#find());
  }
}
