// The folders that a client says it has open.
import { fileURLToPath } from 'node:url';
import * as z from 'zod';

export const ROOTS_MS = 5000;

/** Looser than the SDK's, which refuses the whole list over one root that is no `file:` URL. */
const answerSchema = z.object({ roots: z.array(z.object({ uri: z.string() })) });

type Ask = (
  request: { method: 'roots/list' },
  schema: typeof answerSchema,
  options: { timeout: number },
) => Promise<unknown>;

function pathOf(uri: string): string[] {
  try {
    return [fileURLToPath(uri)];
  } catch {
    return [];
  }
}

export function rootPaths(answer: unknown): string[] {
  return (answerSchema.safeParse(answer).data?.roots ?? []).flatMap(({ uri }) => pathOf(uri));
}

/** A client that fails to answer has none. */
export function askForRoots(ask: Ask): Promise<string[]> {
  return ask({ method: 'roots/list' }, answerSchema, { timeout: ROOTS_MS }).then(rootPaths, () => []);
}
