// How console entries are written.
import { within } from '../../../protocol/async.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { clipCounting } from '../../shared/text.ts';
import type { ConsoleEntry } from '../journal/console.ts';
import { reaches } from '../policy.ts';
import { bestPlace, type Locate, locator, stackLines } from '../sources/places.ts';
import { type Position, parseStack } from '../sources/stack.ts';
import type { Tab } from '../tab/tab.ts';

const EXPAND_MS = 1000;
const BRIEF_CHARS = 500;
const STACK_IN_TEXT = /((?:\n +at .*)+)/;

export function mayRead(scope: Scope, { sites }: { sites: string[] }): boolean {
  return sites.every((site) => reaches(scope, site));
}

/** An error's own stack says more than the place where it was logged. */
function stackOf({ text, stack }: ConsoleEntry): Position[] {
  const own = parseStack(STACK_IN_TEXT.exec(text)?.[0] ?? '');
  return own.length > 0 ? own : stack;
}

function write(entry: ConsoleEntry, locate: Locate, brief: boolean): string {
  const { kind, level, text, count, from } = entry;
  if (kind === 'navigation') return `-- loaded ${text}`;
  if (kind === 'click') return `-- the user clicked ${text}`;
  // Messages and stacks alternate.
  const [head = '', ...rest] = text.split(STACK_IN_TEXT);
  const stack = stackOf(entry);
  const place = bestPlace(stack, locate);
  const tail = [place && `at ${place.text}`, from && `(in ${from})`, count > 1 && `(${count} times)`].filter(Boolean);
  const first = [level, brief ? clipCounting(head, BRIEF_CHARS) : head, ...tail].join(' ');
  if (brief) return first + clipCounting(rest.filter((_, index) => index % 2 === 1).join(''), BRIEF_CHARS);
  const stacks = rest.map((part, index) =>
    index % 2 === 1
      ? part
      : stackLines(parseStack(part), locate)
          .map((line) => `\n${line}`)
          .join(''),
  );
  const logged = rest.length === 0 && level === 'error' && stack.length > 1 ? stackLines(stack, locate) : [];
  return [first + stacks.join(''), ...logged].join('\n');
}

export async function consoleLines(tab: Tab | undefined, entries: ConsoleEntry[], brief: boolean): Promise<string[]> {
  if (!tab?.dialog) await within(EXPAND_MS, Promise.all(entries.map((entry) => entry.expand?.())));
  const positions = entries.toReversed().flatMap((entry) => [...parseStack(entry.text), ...entry.stack]);
  const locate = await locator(tab, positions);
  return entries.map((entry) => write(entry, locate, brief));
}

/** The errors, and with `warningsToo` the warnings, that came after a moment: a few of them, each once. */
export async function problemLines(
  tab: Tab,
  scope: Scope,
  since: number,
  warningsToo: boolean,
  max: number,
): Promise<string[]> {
  const problems = tab.journal.console.problems.entries.filter(
    (entry) =>
      entry.sequence > since &&
      mayRead(scope, entry) &&
      (warningsToo ? entry.kind !== 'request' : entry.level === 'error' && !entry.text.endsWith('/favicon.ico')),
  );
  const distinct = [
    ...Map.groupBy(problems, ({ text, expand, sequence }) => (expand ? sequence : text)).values(),
  ].flatMap((same) =>
    same[0] ? (same.length > 1 ? { ...same[0], count: same.reduce((sum, { count }) => sum + count, 0) } : same[0]) : [],
  );
  const shown = distinct.toSorted((a, b) => Number(b.level === 'error') - Number(a.level === 'error')).slice(0, max);
  const lines = await consoleLines(
    tab,
    distinct.filter((entry) => shown.includes(entry)),
    true,
  );
  return distinct.length > max ? [...lines, `… ${distinct.length - max} more; see console_logs`] : lines;
}
