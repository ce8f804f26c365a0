import { type Program, parse } from 'acorn';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';

function parseBody(code: string): Program {
  return parse(code, { ecmaVersion: 'latest', allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true });
}

function isObjectOrFunction(code: string): boolean {
  try {
    return /^\s*(?:\{|(?:async\s+)?function\b)/.test(code) && parseBody(`(${code}\n)`).body.length === 1;
  } catch {
    return false;
  }
}

/**
 * Code as one types it into a console, as the body of an async function that returns its last expression.
 * If that expression is a function, it is called with `argument`, as other browser tools do.
 */
export function asFunctionBody(typed: string, argument: string): string {
  const code = isObjectOrFunction(typed) ? `(${typed}\n)` : typed;
  let program: Program;
  try {
    program = parseBody(code);
  } catch (error) {
    throw new TabwireError(
      `The expression is not valid JavaScript: SyntaxError: ${messageOf(error)}. Mend it and call again.`,
    );
  }
  const last = program.body.findLast(({ type }) => type !== 'EmptyStatement');
  if (last?.type !== 'ExpressionStatement') return code;
  const { type, start, end } = last.expression;
  const call = type === 'ArrowFunctionExpression' || type === 'FunctionExpression' ? `(${argument})` : '';
  return `${code.slice(0, last.start)};return (${code.slice(start, end)})${call}`;
}
