import type { Output, Upload } from '../../../protocol/wire.ts';
import { Outputs, placeOutput } from './outputs.ts';
import { type Folder, vetted } from './paths.ts';
import { readUploads } from './uploads.ts';

/** Asked at each use, since an agent's folder can change while it is connected. */
export type FindFolder = () => Folder | Promise<Folder>;

/** One agent's files on this machine. */
export class AgentFolder {
  readonly outputs = new Outputs();
  readonly #find: FindFolder;

  constructor(find: FindFolder) {
    this.#find = find;
  }

  async readUploads(paths: string[], added: string[] = []): Promise<Upload[]> {
    return readUploads(paths, { folder: await this.#folder(), added, isOwn: (real) => this.outputs.isOwn(real) });
  }

  async checkOutput(output: Output): Promise<void> {
    this.outputs.check(await placeOutput(output.path, await this.#folder()), output);
  }

  /** Gives the file's full path. */
  async writeOutput(output: Output, base64: string, signal: AbortSignal): Promise<string> {
    const real = await placeOutput(output.path, await this.#folder());
    signal.throwIfAborted();
    this.outputs.write(real, output, Buffer.from(base64, 'base64'));
    return real;
  }

  async #folder(): Promise<Folder> {
    return vetted(await this.#find());
  }
}
