import type { MethodResult } from '../../../protocol/rpc.ts';
import type { controlMethods } from '../control/methods.ts';

export type Outcome = MethodResult<typeof controlMethods, 'shellCall'>;

/** Prints what came of a call, and exits once a pipe has taken all of it. */
export function finish({ output, isError }: Outcome): void {
  if (isError) process.stderr.write(`tabwire: ${output}\n`, () => process.exit(1));
  else process.stdout.write(`${output}\n`, () => process.exit(0));
}
