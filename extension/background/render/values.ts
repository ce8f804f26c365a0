// How the values of variables are written.
import { bare, joined, type Phrase, say } from '../../shared/phrase.ts';
import { type Hit, type Locals, MAX_HITS, type Variable } from '../model/values.ts';

const LOCAL_CHARS = 120;
const HIT_CHARS = 400;
const LISTED_HITS = { first: 4, last: 2 };
const UNREAD = {
  'many throws': 'the page threw too many other errors first; the next action reads more',
  'large app': 'in an app this large they are read only if you repeat the action',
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

export function hitPhrase({ logpoint, variables }: Hit): Phrase {
  return say`${bare(logpoint, { max: 200 })} ${variablesPhrase(variables, HIT_CHARS)}`;
}

/** In their order: of each logpoint the first and the last few, with equal ones in a row folded. */
export function hitLines(hits: Hit[]): Phrase[] {
  const runs: { hit: Hit; times: number }[] = [];
  const keyOf = ({ logpoint, variables }: Hit) => JSON.stringify([logpoint, variables]);
  for (const hit of hits) {
    const last = runs.at(-1);
    if (last && keyOf(last.hit) === keyOf(hit)) last.times++;
    else runs.push({ hit, times: 1 });
  }
  const lines = new Map(
    runs.map((run) => [run, say`${hitPhrase(run.hit)}${run.times > 1 && say` (${run.times} times)`}`]),
  );
  for (const logpoint of new Set(hits.map((hit) => hit.logpoint))) {
    const own = runs.filter(({ hit }) => hit.logpoint === logpoint);
    const between = own.slice(LISTED_HITS.first, -LISTED_HITS.last);
    const total = between.reduce((sum, { times }) => sum + times, 0);
    const note = say`… ${total} more hits of ${bare(logpoint, { max: 200 })}; see console_logs`;
    if (between.length > 1) for (const [index, run] of between.entries()) lines.set(run, index === 0 && note);
  }
  const stopped = new Set(hits.flatMap(({ logpoint, isLast }) => (isLast ? logpoint : [])));
  const stopLine = (logpoint: string) =>
    say`${bare(logpoint, { max: 200 })} stopped at ${MAX_HITS} hits, until your next action`;
  return [...lines.values(), ...[...stopped].map(stopLine)];
}
