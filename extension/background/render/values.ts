// How the values of variables are written.
import { bare, joined, type Phrase, say } from '../../shared/phrase.ts';
import type { Locals, Variable } from '../model/values.ts';

const LOCAL_CHARS = 120;
const UNREAD = {
  'many throws': 'the page threw too many other errors first; the next action reads more',
  'large app': 'in an app this large they are read only from the first error on; repeat the action to get them',
  DevTools: "the user's DevTools is set to pause on exceptions",
} as const;

/** As an object's fields, so that a secret is known by its name. */
export function variablesPhrase(variables: Variable[], max: number, others = 0): Phrase {
  const fields = variables.map(({ name, text }) => bare(`${name}: ${text}`, { form: 'data', max: max + name.length }));
  return say`{${joined(', ', ...fields, others > 0 && say`… ${others} more`)}}`;
}

export function localsPhrase(locals: Locals): Phrase {
  if ('unread' in locals) return say`no locals: ${UNREAD[locals.unread]}`;
  const { functionName, variables, others } = locals;
  const owner = functionName && say` of ${bare(functionName, { max: 60 })}`;
  return say`locals${owner}: ${variablesPhrase(variables, LOCAL_CHARS, others)}`;
}
