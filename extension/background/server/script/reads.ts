// What a script reads from the page, waits for and expects.
import { type Expectation, READS_OF_ALL } from '../../../../protocol/script-steps.ts';
import type { Box, Item } from '../../../shared/page-model.ts';
import { bare, json, own, type Phrase, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { nameOf } from '../../page/target.ts';
import { absence, findOne, locatorPhrase, readAll, readOne, scopesIn, strictError } from './locating.ts';
import type { ScriptTab, StepHandler, StepHandlers } from './script-tab.ts';
import { NotYet, type ScriptStep, TimeoutError } from './step.ts';

async function readEvery(tab: ScriptTab, { args }: ScriptStep<'read'>): Promise<unknown> {
  const answers = await readAll<unknown[]>(await scopesIn(tab, args), args.read);
  if (args.read === 'count') return answers.reduce((sum, { matches }) => sum + matches, 0);
  if (args.read !== 'elementHandles') return answers.flatMap(({ value }) => value);
  return answers.flatMap(({ page, value }) => value.map((item) => page.showName(item as Item).ref));
}

async function readSingle(tab: ScriptTab, { args }: ScriptStep<'read'>): Promise<unknown> {
  const { read, name } = args;
  const one = await readOne<unknown>(tab, args, read === 'isHidden' ? 'isVisible' : read, name);
  if (read === 'isVisible' || read === 'isHidden') {
    const isVisible = !(one instanceof NotYet) && !!one.value && (await one.page.isShown());
    return isVisible === (read === 'isVisible');
  }
  if (one instanceof NotYet) return one;
  const { page, value } = one;
  if (read === 'elementHandle') return page.showName(value as Item).ref;
  return read === 'boundingBox' && value ? page.boxInTab(value as Box) : value;
}

const waitFor: StepHandler<'waitFor'> = async (tab, step) => {
  const { args, options } = step;
  const { state = 'visible' } = options;
  const ref = await tab.retry(step, async () => {
    const found = await findOne(tab, args, state === 'visible');
    if (state === 'attached' || state === 'visible')
      return found instanceof NotYet ? found : args.givesHandle ? found.page.showName(found.item).ref : null;
    if (found instanceof NotYet || (state === 'hidden' && !found.isVisible)) return null;
    return new NotYet(() => say`${nameOf(found)} is still ${state === 'hidden' ? 'visible' : 'attached'}`);
  });
  await tab.settle(step);
  return ref ?? undefined;
};

/** Whether an expectation holds when no element matches. Undefined if it needs an element, with or without `not`. */
function matchesAbsent({ expression, expectedNumber, expectedText }: Expectation): boolean | undefined {
  if (expression === 'to.have.count') return expectedNumber === 0;
  if (expression.endsWith('.array')) return !expectedText?.length;
  if (/^to\.be\.(?:hidden|detached)$/.test(expression)) return true;
  return /^to\.be\.(?:visible|attached|in\.viewport)$/.test(expression) ? false : undefined;
}

async function judge(tab: ScriptTab, { args }: ScriptStep<'expect'>): Promise<true | NotYet> {
  const { expectation, frameId, selector = ':root' } = args;
  const { expression, isNot } = expectation;
  const locator = { frameId, selector };
  const isOfAll = expression === 'to.have.count' || expression.endsWith('.array');
  const scopes = await scopesIn(tab, locator);
  const judging = scopes.map(async ({ page, query }) => ({
    site: page.site,
    ...(await page.call('expectOf', query, expectation, isOfAll, await page.isShown())),
  }));
  const answers = (await Promise.all(judging)).filter(({ count }) => count > 0);
  const matches = answers.reduce((sum, { count }) => sum + count, 0);
  if ((!isOfAll && matches > 1) || answers.length > 1) throw await strictError(locator, scopes, matches);
  const [answer] = answers;
  if ((answer ? answer.matches : matchesAbsent(expectation)) === !isNot) return true;
  if (!answer) return new NotYet(() => absence(locator, scopes));
  const got = json(JSON.stringify(answer.received) ?? 'null', { max: 2000, counting: true, site: answer.site });
  return new NotYet(() => say`it got ${got}`);
}

function claimPhrase({ selector, matcher, code, message, expectation }: ScriptStep<'expect'>['args']): Phrase {
  const subject = selector === undefined ? 'page' : locatorPhrase(selector);
  return say`${message && say`${bare(message, { max: 300 })}: `}expect(${subject})${expectation.isNot && '.not'}.${own(matcher)}(${bare(code, { max: 1000 })}) failed`;
}

/** Every `expect` of a locator or a page comes through here. */
const expect: StepHandler<'expect'> = async (tab, step) => {
  await tab
    .retry(step, () => judge(tab, step))
    .catch((error: unknown) => {
      // As in Playwright, an `expect` that runs out of time has failed, and is no TimeoutError.
      throw error instanceof TimeoutError ? new Refusal(say`${claimPhrase(step.args)}. ${error.phrase}`) : error;
    });
};

export const reads: StepHandlers<'read' | 'waitFor' | 'expect' | 'content' | 'settle'> = {
  read: (tab, step) =>
    tab.retry(step, () => (READS_OF_ALL.some((read) => read === step.args.read) ? readEvery : readSingle)(tab, step)),
  waitFor,
  expect,
  content: (tab, step) =>
    tab.retry(step, async () => {
      const [scope] = await scopesIn(tab, { frameId: step.args.frameId, selector: ':root' });
      return scope?.page.call('documentPart', step.args.part);
    }),
  settle: (tab, step) => tab.settle(step),
};
