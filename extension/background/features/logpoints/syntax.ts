// Reads "FILE:LINE expr, expr if TEST", and finds a file and a line again.
import { type ArrayExpression, parse } from 'acorn';
import { messageOf, TabwireError } from '../../../../protocol/errors.ts';
import { quote } from '../../../shared/text.ts';
import { followLines } from '../../page/sources/follow-lines.ts';
import { namesUsedIn } from './bindings.ts';

const MAX_EXPRESSIONS = 10;
const SPEC = /^\s*(.+?):(\d+)(?::\d+)?(?:[\s,]+(.*))?$/s;

export interface Expression {
  text: string;
  /** The variables that it uses. */
  names: string[];
  /** The logpoint reports only where this holds. */
  isCondition?: boolean;
}

export interface LogpointSpec {
  file: string;
  /** From 1. */
  line: number;
  /** A condition comes first. */
  expressions: Expression[];
}

function parseList(code: string): ArrayExpression {
  const [, statement, ...more] = parse(code, { ecmaVersion: 'latest', checkPrivateFields: false }).body;
  const list = statement?.type === 'ExpressionStatement' && more.length === 0 ? statement.expression : undefined;
  if (list?.type !== 'ArrayExpression' || list.elements.some((each) => each?.type === 'SpreadElement'))
    throw new SyntaxError('Not a list of expressions');
  return list;
}

function parseExpressions(written: string): Expression[] {
  const code = `'use strict';[${written}\n]`;
  return parseList(code).elements.flatMap((node) =>
    node ? { text: code.slice(node.start, node.end), names: [...namesUsedIn(node).keys()] } : [],
  );
}

/** An `if` may also stand in a string or a function, where the text before it does not parse. */
function parseWithCondition(written: string): Expression[] {
  for (const { index, 0: keyword } of written.matchAll(/(?:^|\s)if\b/g)) {
    try {
      const [test, ...more] = parseExpressions(written.slice(index + keyword.length));
      if (test && more.length === 0)
        return [{ ...test, isCondition: true }, ...parseExpressions(written.slice(0, index))];
    } catch {}
  }
  return parseExpressions(written);
}

function parseWritten(written: string, spec: string): Expression[] {
  try {
    return parseWithCondition(written);
  } catch (error) {
    throw new TabwireError(
      `${quote(spec)} has a syntax error: ${messageOf(error).replace(/ \(\d+:\d+\)$/, '')}. Give JavaScript expressions with commas between them and no await, and then any "if TEST".`,
    );
  }
}

export function parseLogpoint(spec: string): LogpointSpec {
  const [, file, line, written = ''] = SPEC.exec(spec) ?? [];
  if (!file || !Number(line))
    throw new TabwireError(`${quote(spec)} is not a logpoint. Write one as "src/cart.ts:42 total, item.price".`);
  const expressions = parseWritten(written, spec);
  if (expressions.filter(({ isCondition }) => !isCondition).length > MAX_EXPRESSIONS)
    throw new TabwireError(`A logpoint takes up to ${MAX_EXPRESSIONS} expressions. Put more into an object.`);
  return { file: file.replaceAll('\\', '/').replace(/^(?:\.\.?\/)+/, ''), line: Number(line), expressions };
}

/** Whether one path is the end of the other, in whole names. An agent may know a file by its path on the disk. */
export function isSameFile(given: string, path: string): boolean {
  const [a = '', b = ''] = [given, path].map((each) => `/${each.replace(/^\/+/, '')}`);
  return b.endsWith(a) || (path.includes('/') && a.endsWith(b));
}

/** The paths whose file names share most pairs of letters with the given one. */
export function nearestFiles(given: string, paths: string[], max: number): string[] {
  const pairsOf = (path: string) => {
    const name = `/${path.slice(path.lastIndexOf('/') + 1).toLowerCase()}`;
    return new Set([...name].slice(1).map((letter, index) => name[index] + letter));
  };
  const wanted = pairsOf(given);
  const likeness = (path: string) => pairsOf(path).intersection(wanted).size / pairsOf(path).union(wanted).size;
  const scored = [...new Set(paths)].map((path) => ({ path, score: likeness(path) }));
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, max)
    .map(({ path }) => path);
}

/** The number of a line after an edit, from 0. If only that line was rewritten, it keeps its number. */
export function lineAfterEdit(before: string[], after: string[], line: number): number | undefined {
  if (line >= before.length) return undefined;
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (line < head || (before.length === after.length && head + tail + 1 === shortest)) return line;
  return line >= before.length - tail ? line + after.length - before.length : followLines(before, after)[line];
}
