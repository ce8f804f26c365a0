// The one way in which a tool has a file written to its agent's folder, on whichever machine that is.
import { TabwireError } from '../../../protocol/errors.ts';
import { KiB, MAX_OUTPUT_BYTES, MiB } from '../../../protocol/limits.ts';
import type { Output } from '../../../protocol/wire.ts';
import { own, type Phrase, say } from '../../shared/phrase.ts';
import { quote } from '../../shared/text.ts';
import { type Call, infoOf } from './tool.ts';

export interface OutputFile {
  /** Which of the allowed endings the path has. */
  ending: string;
  /** Takes bytes or base64, writes all or nothing, and gives the reply's line: `saved /full/path (12 KB)`. */
  write(content: Uint8Array | string): Promise<Phrase>;
}

function sizePhrase(bytes: number): Phrase {
  return bytes < MiB ? say`${Math.ceil(bytes / KiB)} KB` : say`${Number((bytes / MiB).toFixed(1))} MB`;
}

/**
 * Call it before the work, so that a bad path is refused at once. `endings` are such as `.spec.ts`; an empty one allows
 * any.
 */
export async function outputFile(call: Call, { path, overwrite }: Output, endings: string[]): Promise<OutputFile> {
  const ending = endings.find((each) => path.toLowerCase().endsWith(each));
  if (ending === undefined) {
    const choice = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(endings);
    throw new TabwireError(
      `${quote(path)} has the wrong ending for what is written. Give a path that ends in ${choice}.`,
    );
  }
  const { host } = call.services;
  const file = { agent: infoOf(call.agent), output: { path, overwrite } };
  await host.connected.request('checkOutput', file, call.signal);
  return {
    ending,
    async write(content) {
      const bytes = typeof content === 'string' ? Math.floor(content.length * 0.75) : content.length;
      if (bytes > MAX_OUTPUT_BYTES)
        throw new TabwireError(
          `${quote(path)} was not written: it would be over ${MAX_OUTPUT_BYTES / MiB} MB. Ask for less at a time.`,
        );
      const base64 = typeof content === 'string' ? content : content.toBase64();
      const fullPath = await host.connected.request('writeOutput', { ...file, base64 }, call.signal);
      const elsewhere =
        call.agent.wantedFolder &&
        '; it is not in your project, which the user has yet to approve in the Tabwire popup';
      return say`saved ${own(fullPath)} (${sizePhrase(bytes)})${elsewhere && own(elsewhere)}`;
    },
  };
}
