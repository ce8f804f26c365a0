// How a script's outcome is written. It repeats neither code nor steps, unless it failed.
import { MiB, SCRIPT_MEMORY_BYTES, SCRIPT_MS } from '../../../protocol/limits.ts';
import type { ScriptEnd } from '../../../protocol/script.ts';
import { bare, block, count, json, type Phrase, say } from '../../shared/phrase.ts';
import type { ScriptOutcome } from '../model/result.ts';
import { actPhrase } from './step.ts';
import { lastFitting } from './write.ts';

const LISTED_STEPS = 8;
const LOG_CHARS = { each: 8000, all: 16_000 };
export const VALUE_CHARS = 20_000;

const WHAT_IS_DEFINED = say`\nA script is a test's body, with page, context, expect and tabwire, and no modules. A second user is context.newPage({ identity }). The page's own globals, such as document and fetch, are there only inside page.evaluate().`;

export function failurePhrase(
  kind: NonNullable<ScriptEnd['failure']>['kind'],
  message = '',
  timeoutMs: number,
): Phrase {
  const text = bare(message, { max: 4000, counting: true });
  switch (kind) {
    case 'syntax':
      return say`it is not valid JavaScript, so nothing was run: ${text}\nGive a function body, or async page => {…}, with no imports or types.`;
    case 'thrown':
      return say`${text}${/^ReferenceError: .* is not defined$/.test(message) && WHAT_IS_DEFINED}`;
    case 'value':
      return say`it ran to its end, but its value is no JSON: ${text}`;
    case 'time':
      return say`it was still waiting when its ${timeoutMs} ms were up. Do less in one script${timeoutMs < SCRIPT_MS.max && ', or raise timeoutMs'}.`;
    case 'loop':
      return say`it was still computing when its ${timeoutMs} ms were up. Check it for an endless loop.`;
    case 'memory':
      return say`it needed more than its ${SCRIPT_MEMORY_BYTES / MiB} MB of memory. Keep less, or do the work in page.evaluate().`;
    case 'flood':
      return say`it sent too many steps, or too large a one. Check it for a loop with no await.`;
  }
}

const lineOf = (line: number | undefined): Phrase => !!line && say`line ${line}: `;

function sentSection(all: ScriptOutcome['steps']): Phrase {
  // Calls of `evaluate` mostly only read, and would crowd out the clicks and keys.
  const input = all.filter(({ step: { act } }) => act?.kind !== 'call' || !act.method.includes('eval'));
  const steps = all.length > LISTED_STEPS && input.length > 0 ? input : all;
  const isOneLine = all.every(({ line }) => line === 1);
  const lines = steps
    .slice(-LISTED_STEPS)
    .map(
      ({ step: { act, ending }, line }) =>
        act && say`${!isOneLine && lineOf(line)}${ending === 'cut short' && 'under way: '}${actPhrase(act)}`,
    );
  const others = all.length - lines.length;
  return (
    block(say`sent before that${others > 0 && say`, with ${count(others, 'other step')}`}:`, lines) ??
    say`no input had been sent`
  );
}

export function scriptSections({
  json: value,
  cutChars,
  saved,
  site,
  failure,
  logs,
  notes,
  steps,
}: ScriptOutcome): Phrase[] {
  const cut = { max: VALUE_CHARS, counting: true, unread: cutChars, advice: 'return less, or give path' };
  const logged = lastFitting(
    logs.map((text) => bare(text, { form: 'data', site, max: LOG_CHARS.each, counting: true })),
    LOG_CHARS.all,
  );
  const earlier = logs.length - logged.length;
  // If the last step is unfinished, the report says so.
  const unfinished = steps.slice(0, -1).filter(({ step }) => step.ending === 'unfinished');
  return [
    failure && say`The script failed${!!failure.line && say` at line ${failure.line}`}:\n${failure.cause}`,
    !failure && (saved ?? (value === undefined ? say`the script ran to its end` : json(value, { site, ...cut }))),
    block(say`logs${earlier > 0 && say`, after ${count(earlier, 'earlier one')}`}:`, logged),
    failure && sentSection(steps),
    block(
      say`it went on while these were unfinished:`,
      unfinished.slice(0, LISTED_STEPS).map(({ step: { act }, line }) => act && say`${lineOf(line)}${actPhrase(act)}`),
    ),
    ...steps.flatMap(({ step }) => step.warnings ?? []).slice(0, LISTED_STEPS),
    ...notes,
  ];
}
