// Writes what the agent gave in Playwright's own terms: selectors, a script's `expect`s and its other calls.
// A spec runs unconfined, so nothing is copied into it as code. All of it is written anew from data.
import { asLocator } from 'playwright:locatorParser';
import { type AnyNode, parseExpressionAt } from 'acorn';
import type { Expectation } from '../../../../../protocol/script-steps.ts';
import { call, object, pattern, string } from './literals.ts';
import { NotExportable, type SpecFile } from './spec-file.ts';

const LOCATOR_METHOD =
  /^(?:getBy[A-Z]\w+|locator|filter|first|last|nth|and|or|visible|describe|contentFrame|frameLocator)$/;
/** Options such as `{ visible: false }` ask for these in place of the matcher's own state. */
const OPPOSITE =
  /^(?:toBeAttached to.be.detached|toBeEditable to.be.readonly|toBeEnabled to.be.disabled|toBeVisible to.be.hidden)$/;

function withoutSecret(file: SpecFile, text: string): string {
  if (file.literals.masked(text) !== text) throw new NotExportable('it names a secret');
  return text;
}

function nodeCode(node: AnyNode, page: string): string {
  if (node.type === 'Literal' && node.regex) return pattern(node.regex.pattern) + node.regex.flags;
  if (node.type === 'Literal') return typeof node.value === 'string' ? string(node.value) : `${node.value}`;
  if (node.type === 'UnaryExpression' && node.operator === '-') return `-${nodeCode(node.argument, page)}`;
  if (node.type === 'ObjectExpression') {
    const fields = node.properties.map((each) => {
      if (each.type !== 'Property' || each.key.type !== 'Identifier') throw new SyntaxError();
      return `${each.key.name}: ${nodeCode(each.value, page)}`;
    });
    return `{ ${fields.join(', ')} }`;
  }
  if (node.type !== 'CallExpression') throw new SyntaxError();
  const { callee } = node;
  const [owner, name] =
    callee.type === 'MemberExpression' ? [nodeCode(callee.object, page), callee.property] : [page, callee];
  if (name.type !== 'Identifier' || !LOCATOR_METHOD.test(name.name)) throw new SyntaxError();
  // Older releases of Playwright have only the longer form.
  if (name.name === 'visible') return `${owner}.filter({ visible: true })`;
  return call(`${owner}.${name.name}`, ...node.arguments.map((each) => nodeCode(each, page)));
}

/** As `getByRole(…)` and the like, where the selector has such a form. */
export function selectorCode(file: SpecFile, page: string, selector: string): string {
  const code = asLocator('javascript', withoutSecret(file, selector));
  try {
    const node = parseExpressionAt(code, 0, { ecmaVersion: 'latest' });
    if (node.end === code.length) return nodeCode(node, page);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return `${page}.locator(${string(selector)})`;
}

/** For JSON. */
export function valueCode(file: SpecFile, value: unknown): string {
  if (typeof value === 'string') return file.input(value);
  if (Array.isArray(value)) return `[${value.map((each) => valueCode(file, each)).join(', ')}]`;
  if (!value || typeof value !== 'object') return `${value}`;
  const fields = Object.entries(value).map(
    ([name, each]) => `${/^[a-z]\w*$/i.test(name) ? name : `[${string(name)}]`}: ${valueCode(file, each)}`,
  );
  return `{ ${fields.join(', ')} }`;
}

/** Such as `not.toHaveText('Saved')`. */
export function matcherCode(file: SpecFile, matcher: string, expectation: Expectation, timeout?: string): string {
  const { expression, expressionArg, expectedText = [], expectedNumber, expectedValue, useInnerText } = expectation;
  const texts = expectedText.map(({ string: text = '', regexSource, regexFlags = '' }) => {
    if (regexSource !== undefined)
      return pattern(withoutSecret(file, regexSource)) + regexFlags.replace(/[^imsu]/g, '');
    return matcher === 'toHaveURL' ? file.input(file.relative(text), 'url') : file.input(text);
  });
  const isList = /\.(?:array|values)$/.test(expression);
  const isNot = expectation.isNot !== OPPOSITE.test(`${matcher} ${expression}`);
  const options = object({
    checked: expectedValue?.checked?.toString(),
    indeterminate: expectedValue?.indeterminate,
    ratio: matcher === 'toBeInViewport' ? expectedNumber : undefined,
    ignoreCase: expectedText[0]?.ignoreCase,
    useInnerText,
    timeout,
  });
  const wanted = matcher === 'toHaveCount' ? expectedNumber : isList ? `[${texts.join(', ')}]` : texts[0];
  return call(`${isNot ? 'not.' : ''}${matcher}`, expressionArg && string(expressionArg), wanted, options);
}
