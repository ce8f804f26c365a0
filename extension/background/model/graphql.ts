// GraphQL sends everything to one address and answers failures with 200, so requests are told apart by their bodies.
import * as z from 'zod';
import { parseUrl } from '../../../protocol/address.ts';
import { clip, parseJson } from '../../shared/text.ts';

export interface GraphqlErrors {
  count: number;
  /** The first one's message, and the field that it is about. */
  message?: string;
  path?: string;
}

const MESSAGE_CHARS = 2000;
const MENTIONS_OPERATION = /query|operationName/;
const STRINGS_AND_COMMENTS = /"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|#.*/g;
const DEFINITION = /^\s*(?:(query|mutation|subscription|fragment)\b\s*(\w*)\s*(?:on\s+\w+\s*)?(?:[(@][\s\S]*)?)?$/;

const sentSchema = z.object({
  query: z.string().nullish(),
  operationName: z.string().nullish(),
  // A persisted query is sent as a hash or an id, in place of its text.
  extensions: z.unknown().optional(),
  variables: z.unknown().optional(),
});
const errorsSchema = z.object({ errors: z.array(z.unknown()) });
const errorSchema = z.object({ message: z.string(), path: z.array(z.string().or(z.number())).catch([]) });

/** The operations of a document, in its order. Text that is no GraphQL has none. */
function definitionsIn(document: string): { kind: string; name: string; field: string }[] {
  const text = document.replace(STRINGS_AND_COMMENTS, '');
  const found = [];
  let [depth, start] = [0, 0];
  for (const { 0: bracket, index } of text.matchAll(/[{}()]/g)) {
    if (bracket === '{' && depth === 0) {
      const head = DEFINITION.exec(text.slice(start, index).trim());
      const field = /^\s*(?:\w+\s*:\s*)?(\w+|\.\.\.)/.exec(text.slice(index + 1, index + 200))?.[1];
      if (!head || !field) return [];
      if (head[1] !== 'fragment') found.push({ kind: head[1] ?? 'query', name: head[2] ?? '', field });
    }
    depth += bracket === '{' || bracket === '(' ? 1 : -1;
    if (bracket === '}' && depth === 0) start = index + 1;
  }
  return found;
}

function operationOf(sent: unknown): string[] {
  const { query, operationName, extensions, variables } = sentSchema.safeParse(sent).data ?? {};
  if (!query) return operationName && (extensions || variables) ? [clip(operationName, 100)] : [];
  const all = definitionsIn(query);
  const chosen = all.find(({ name }) => name === operationName) ?? all[0];
  return chosen ? [clip(`${chosen.kind} ${chosen.name || `{ ${chosen.field} }`}`, 100)] : [];
}

/** Such as `query Orders`. One without a name goes by its first field, and a batch has several. */
export function graphqlOperations(url: string, body: string | undefined): string[] {
  if (!body) {
    const parameters = MENTIONS_OPERATION.test(url) ? parseUrl(url)?.searchParams : undefined;
    return parameters ? operationOf(Object.fromEntries(parameters)) : [];
  }
  if (/^\s*(?:query|mutation)\b/.test(body)) return operationOf({ query: body });
  return MENTIONS_OPERATION.test(body) ? [parseJson(body)].flat().flatMap(operationOf) : [];
}

export function graphqlErrors(body: string): GraphqlErrors | undefined {
  if (!body.includes('"errors"')) return undefined;
  const errors = [parseJson(body)].flat().flatMap((answer) => errorsSchema.safeParse(answer).data?.errors ?? []);
  if (errors.length === 0) return undefined;
  const { message, path } = errorSchema.safeParse(errors[0]).data ?? {};
  return { count: errors.length, message: message && clip(message, MESSAGE_CHARS), path: path?.join('.') };
}
