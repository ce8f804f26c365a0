// Protects a remote agent's files from the browser's machine, which may read or write only those that a running call
// has named.
import type { Handlers } from '../../../protocol/rpc.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import { isToolName } from '../../../protocol/tools.ts';
import { type Output, outputSchema } from '../../../protocol/wire.ts';
import type { agentMethods } from '../control/methods.ts';
import type { AgentFolder } from '../files/agent-folder.ts';

type NamedFile = { upload: string } | Output;

/** Any string literal in a script counts as a file's name, but only if the script also uploads or saves. */
function namedInCode(code: string, overwrite: boolean | undefined): NamedFile[] {
  const strings = [...code.matchAll(/(?=(['"`])([^'"`\n]{1,1000})\1)/g)].map(([, , text]) => `${text}`);
  const uploads = /setInputFiles|setFiles|upload_file/.test(code) ? strings.map((upload) => ({ upload })) : [];
  const overwrites = overwrite || /\boverwrite\b/.test(code) ? [false, true] : [false];
  const saves = /\bpath\b|saveAs/.test(code)
    ? strings.flatMap((path) => overwrites.map((each) => ({ path, overwrite: each })))
    : [];
  return [...uploads, ...saves];
}

/** Wrong arguments name nothing, and the worker says what is wrong with them. */
function namedBy(tool: string, given: unknown): NamedFile[] {
  if (!isToolName(tool)) return [];
  try {
    if (tool === 'upload_file') return parseToolArgs(tool, given).paths.map((upload) => ({ upload }));
    const args = parseToolArgs(tool, given);
    const { data: output } = outputSchema.safeParse(args);
    const inSteps = ('steps' in args && args.steps?.flatMap((step) => namedBy(step.tool, step.args))) || [];
    const inCode = 'code' in args && args.code ? namedInCode(args.code, args.overwrite) : [];
    return [...(output ? [output] : []), ...inSteps, ...inCode];
  } catch {
    return [];
  }
}

export class NamedFiles {
  readonly handlers: Handlers<typeof agentMethods>;
  readonly #byCall = new Set<NamedFile[]>();

  constructor(folder: AgentFolder) {
    this.handlers = {
      readUploads: ({ paths }) => {
        for (const path of paths) this.#mustHave((named) => 'upload' in named && named.upload === path);
        return folder.readUploads(paths);
      },
      checkOutput: ({ output }) => folder.checkOutput(this.#asNamed(output)),
      writeOutput: ({ output, base64 }, signal) => folder.writeOutput(this.#asNamed(output), base64, signal),
    };
  }

  during<T>(tool: string, args: unknown, call: () => Promise<T>): Promise<T> {
    const named = namedBy(tool, args);
    this.#byCall.add(named);
    return call().finally(() => this.#byCall.delete(named));
  }

  #asNamed(output: Output): Output {
    this.#mustHave((named) => 'path' in named && named.path === output.path && !named.overwrite === !output.overwrite);
    return output;
  }

  #mustHave(matches: (named: NamedFile) => boolean): void {
    if (![...this.#byCall].flat().some(matches))
      throw new Error('The agent did not name this file. A script must have its path as one plain string.');
  }
}
