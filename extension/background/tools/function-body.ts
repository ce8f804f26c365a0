import { type ExpressionStatement, type ModuleDeclaration, type Program, parse, type Statement } from 'acorn';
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

/** The statements that may give this one its value, in the order of the source. `finally` gives none. */
function valueStatements(statement: Statement | ModuleDeclaration | null | undefined): ExpressionStatement[] {
  switch (statement?.type) {
    case 'ExpressionStatement':
      return [statement];
    case 'BlockStatement':
      return statement.body.flatMap(valueStatements);
    case 'IfStatement':
      return [statement.consequent, statement.alternate].flatMap(valueStatements);
    case 'TryStatement':
      return [statement.block, statement.handler?.body].flatMap(valueStatements);
    case 'SwitchStatement':
      return statement.cases.flatMap(({ consequent }) => consequent).flatMap(valueStatements);
    case 'ForStatement':
    case 'ForInStatement':
    case 'ForOfStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'LabeledStatement':
    case 'WithStatement':
      return valueStatements(statement.body);
    default:
      return [];
  }
}

function returningValueOf(code: string, last: Statement | ModuleDeclaration): string {
  const noting = valueStatements(last).reduceRight(
    (text, { start, end, expression }) =>
      `${text.slice(0, start)}tabwireValue = (${code.slice(expression.start, expression.end)});${text.slice(end)}`,
    code,
  );
  return `${noting}\n;var tabwireValue; return tabwireValue`;
}

/**
 * Code as one types it into a console, as the body of an async function that returns its last statement's value.
 * If that statement is a function, it is called with `argument`, as other browser tools do.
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
  if (!last) return code;
  if (last.type !== 'ExpressionStatement') return returningValueOf(code, last);
  const { type, start, end } = last.expression;
  const call = type === 'ArrowFunctionExpression' || type === 'FunctionExpression' ? `(${argument})` : '';
  return `${code.slice(0, last.start)};return (${code.slice(start, end)})${call}`;
}
