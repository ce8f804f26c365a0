// The values of a page's variables: as data, and as a reply writes them.
import { bare, joined, type Phrase, say } from '../../../shared/phrase.ts';

/** Its value is written out already. */
export interface Variable {
  name: string;
  text: string;
}

/** The variables of the function that threw an error. They are `unread` if the debugger was not pausing at the time. */
export type Locals = { functionName: string; variables: Variable[]; others: number } | { unread: Unread };

export type Unread = 'not asked for' | 'many throws' | 'user' | 'DevTools';

/** Each hit slows the page, so a logpoint stops at this many until the next action. */
export const MAX_HITS = 50;

/** One pass of a logpoint. */
export interface Hit {
  /** Its file and line. */
  logpoint: string;
  variables: Variable[];
  isLast: boolean;
}

const LOCAL_CHARS = 120;
const HIT_CHARS = 400;
const LISTED_HITS = { first: 4, last: 2 };
const UNREAD = {
  'not asked for': 'for its locals, call logpoints with errors: true',
  'many throws': 'no locals: the page threw too many other errors first, so set a logpoint',
  user: 'no locals: the user is typing or clicking, and a pause would lose their input',
  DevTools: "no locals: the user's DevTools is set to pause on exceptions",
} as const;
const TOKEN = /"(?:[^"\\]|\\.)*(?:":?|$)|-?\d[\d.e+-]*|[\w$]+|\[\]|[[{]/g;

/** Written as an object's fields, so that a secret is recognised by its name. */
function variablesPhrase(variables: Variable[], max: number, others = 0): Phrase {
  const fields = variables.map(({ name, text }) => bare(`${name}: ${text}`, { form: 'data', max: max + name.length }));
  return say`{${joined(', ', ...fields, others > 0 && say`… ${others} more`)}}`;
}

export function localsPhrase(locals: Locals): Phrase {
  if ('unread' in locals) return say`${UNREAD[locals.unread]}`;
  const { functionName, variables, others } = locals;
  const owner = functionName && say` of ${bare(functionName, { max: 60 })}`;
  return say`locals${owner}: ${variablesPhrase(variables, LOCAL_CHARS, others)}`;
}

export function hitPhrase({ logpoint, variables }: Hit): Phrase {
  return say`${bare(logpoint, { max: 200 })} ${variablesPhrase(variables, HIT_CHARS)}`;
}

/** Equal for hits whose values differ only in their numbers and texts: `7` is not `"7"`, `NaN` or `null`. */
function kindOf({ variables }: Hit): string {
  const kindOfToken = (token: string) =>
    /^-?\d/.test(token) ? '0' : /^".*[^:]$/.test(token) && token !== '""' ? '"' : token;
  return variables.map(({ text }) => [...new Set(text.match(TOKEN)?.map(kindOfToken))].sort().join()).join(';');
}

/**
 * The hits in order, with equal ones in a row folded. Each logpoint shows the first of each kind, and its first and
 * last few.
 */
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
    const its = runs.filter(({ hit }) => hit.logpoint === logpoint);
    const last = its.slice(-LISTED_HITS.last);
    // The rarest first, since the odd value is what the agent is looking for.
    const kinds = [...Map.groupBy(its, ({ hit }) => kindOf(hit)).values()].sort((a, b) => a.length - b.length);
    const preferred = new Set([...kinds.flatMap((kind) => kind.slice(0, 1)), ...its]);
    const listed = [...[...preferred].slice(0, LISTED_HITS.first), ...last];
    const left = its.filter((run) => !listed.includes(run));
    const total = left.reduce((sum, { times }) => sum + times, 0);
    const note = say`… ${total} more hits of ${bare(logpoint, { max: 200 })}; see console_logs`;
    if (left.length > 1) for (const [index, run] of left.entries()) lines.set(run, index === 0 && note);
  }
  const stopped = new Set(hits.flatMap(({ logpoint, isLast }) => (isLast ? logpoint : [])));
  const stopLine = (logpoint: string) =>
    say`${bare(logpoint, { max: 200 })} stopped at ${MAX_HITS} hits, until your next action`;
  return [...lines.values(), ...[...stopped].map(stopLine)];
}
