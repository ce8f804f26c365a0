// A script's code in the page's own world: evaluate and waitForFunction.
import { abortable, ignore } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { SCRIPT_MESSAGE_CHARS } from '../../../../protocol/limits.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import type evaluateCode from '../../../content/script-evaluate.ts';
import evaluateSource from '../../../content/script-evaluate.ts?source';
import { bare, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Frame } from '../../cdp/frames.ts';
import { bundled, callOn, expression, RemoteArgument } from '../../cdp/page-functions.ts';
import type { Protocol } from '../../cdp/session.ts';
import { PageGone } from '../../model/errors.ts';
import type { Page } from '../../page/page.ts';
import { stepTarget } from '../../page/target.ts';
import { refuseMasks } from '../../tools/tool.ts';
import { type FoundElement, findOne, frameOf, readAll, scopesIn } from './locating.ts';
import type { ScriptTab, StepHandler, StepHandlers } from './script-tab.ts';
import { msLeft, NotYet } from './step.ts';

/** Chrome ends a function that runs without a pause for this long. */
const LOOP_MS = 10_000;
const evaluateInPage = bundled<typeof evaluateCode>(evaluateSource);

/** Runs in the page. */
function leaveElements(key: string, ...elements: unknown[]): void {
  (window as unknown as Record<symbol, unknown>)[Symbol.for(key)] = elements;
}

type Code = StepArgs<'evaluate'>;

/** The values that the script holds handles on, by id. The page keeps them until the call ends. */
class Handles extends Map<string, { value: Protocol.Runtime.CallArgument; frame: Frame }> {
  constructor(_: ScriptTab) {
    super();
  }
}

/** An element's handle is its ref, so that it can be acted on. */
async function handleFor(tab: ScriptTab, frame: Frame, result: Protocol.Runtime.RemoteObject): Promise<string> {
  const { objectId, value, unserializableValue, subtype } = result;
  if (subtype === 'node') {
    const page = await tab.pages.of(frame);
    const { node } = await tab.view.send('DOM.describeNode', { objectId }, page.session);
    const id = await page.callOnNodes('idOfNode', [node.backendNodeId]);
    const item = id && (await page.call('identify', id, false))?.item;
    if (item) return `aria-ref=${page.showName(item).ref}`;
  }
  const handles = tab.part(Handles);
  const id = `handle ${handles.size}`;
  handles.set(id, { value: { objectId, value, unserializableValue }, frame });
  return id;
}

/** Where the code runs, and the elements and handles that it gets there. */
interface CodeContext {
  frame: Frame | undefined;
  elements: ({ page: Page; id: number } | { value: Protocol.Runtime.CallArgument; frame: Frame })[];
  found?: FoundElement;
}

async function settingOf(tab: ScriptTab, { selector, frameId, all, handles }: Code): Promise<CodeContext | NotYet> {
  const elements: CodeContext['elements'] = [];
  for (const handle of handles) {
    const one = tab.part(Handles).get(handle) ?? (await findOne(tab, { selector: handle, frameId }, false));
    if (one instanceof NotYet) return one;
    elements.push(one);
  }
  if (selector === undefined) return { frame: frameOf(tab, frameId), elements };
  if (!all) {
    const found = await findOne(tab, { selector, frameId }, false);
    return found instanceof NotYet ? found : { frame: found.page.frame, elements: [...elements, found], found };
  }
  const scopes = await scopesIn(tab, { selector, frameId });
  const matches = (await readAll<number[]>(scopes, 'ids')).flatMap(({ page, value }) =>
    value.map((id) => ({ page, id })),
  );
  return { frame: (matches[0] ?? scopes[0])?.page.frame, elements: [...elements, ...matches] };
}

/** Starts the code, and gives its result as a separate promise, since a dialog or an action may have to come first. */
async function start(
  tab: ScriptTab,
  code: Code,
  { frame, elements }: CodeContext,
): Promise<{ outcome: Promise<string> }> {
  const { view, pages } = tab;
  const { source, isFunction, selector, all, givesHandle } = code;
  const { session, uniqueId, origin } = view.mainWorld(frame);
  if (elements.some((each) => ('page' in each ? each.page : each).frame !== (frame ?? view.top)))
    throw new TabwireError('A handle can be given only to code that runs in its own frame.');
  const key = `tabwire.${crypto.randomUUID()}`;
  // The code may read a password field, or empty it. It can also run in a document that the page script cannot.
  const findSecrets = () => pages.of(frame).then((page) => page.call('findSecrets'), pages.logAndIgnore);
  const [values] = await Promise.all([
    Promise.all(
      elements.map(async (each) => ('page' in each ? { objectId: await each.page.mainHandle(each.id) } : each.value)),
    ),
    findSecrets(),
  ]);
  if (values.length > 0) {
    await callOn({ session, uniqueId, via: view }, leaveElements, [
      key,
      ...values.map((each) => new RemoteArgument(each)),
    ]);
  }
  const takes = selector === undefined ? undefined : all ? 'all' : 'one';
  const invocation = { key, handles: code.handles.length, takes, givesHandle, maxChars: SCRIPT_MESSAGE_CHARS } as const;
  const callee = bundled<unknown>(isFunction ? `${source}\n` : `(0, eval)(${JSON.stringify(source)})`);
  const running = session.send('Runtime.evaluate', {
    expression: expression(evaluateInPage, callee, { ...invocation, argJson: code.arg }),
    uniqueContextId: uniqueId,
    awaitPromise: true,
    objectGroup: givesHandle ? view.objectGroupIn(session) : undefined,
    timeout: LOOP_MS,
  });
  const outcome = running.then(
    async ({ result, exceptionDetails: thrown }) => {
      if (!thrown) return givesHandle ? `1${await handleFor(tab, frame ?? view.top, result)}` : `${result.value}`;
      const description = thrown.exception?.description ?? `${thrown.exception?.value ?? thrown.text}`;
      const text = description.replace(/\n +at (?:.*\()?(?:<anonymous>|eval |tabwire-[\w-]+\.js).*/g, '');
      throw new Refusal(say`the code threw in the page: ${bare(text, { max: 3000, counting: true, site: origin })}`);
    },
    (error: Error) => {
      if (!/Internal error|terminated/.test(error.message)) throw error;
      throw new TabwireError(
        `The code ran for ${LOOP_MS / 1000} s without a pause and was ended. Check it for an endless loop.`,
      );
    },
  );
  outcome.catch(ignore);
  return { outcome };
}

function refuseMasksIn({ source, arg }: Code): void {
  refuseMasks(source + arg, 'The code');
}

const evaluate: StepHandler<'evaluate'> = async (tab, step) => {
  const { args } = step;
  refuseMasksIn(args);
  // Beside a running action, as in a route's handler, it only reads.
  const besideAction = async () => start(tab, args, await tab.retry(step, () => settingOf(tab, args)));
  const asAction = async () => {
    const setting = await tab.retry(step, () => settingOf(tab, args));
    const { found } = setting;
    if (args.source.includes('getComputedStyle')) await tab.untilTransitionsEnd(setting.frame);
    let started: Awaited<ReturnType<typeof start>> | undefined;
    await tab.perform(step, async (action) => {
      const [target] = await Promise.all([found && stepTarget(found), action.begin()]);
      started = await start(tab, args, setting);
      action.record({ kind: 'call', method: 'evaluate', args: [args], target });
      await tab.view.askUnless(started.outcome.catch(ignore), () => tab.isWanted, 2 ** 30);
      return undefined;
    });
    return started;
  };
  const started = await (tab.isActing ? besideAction() : tab.inTurn(step, asAction));
  if (!started) throw new PageGone();
  return (await abortable(started.outcome, tab.script.ended)).slice(1);
};

const waitForFunction: StepHandler<'waitForFunction'> = async (tab, step) => {
  const { args, options } = step;
  refuseMasksIn(args);
  const value = await tab.retry(step, async () => {
    const setting = await settingOf(tab, args);
    if (setting instanceof NotYet) return setting;
    const { outcome } = await start(tab, args, setting);
    const flagged = await tab.view.askUnless(outcome, () => false, Math.min(step.timeoutMs, 2 ** 30));
    if (flagged?.startsWith('1')) return flagged.slice(1);
    if (typeof options.polling === 'number') await tab.view.until(() => false, Math.min(options.polling, msLeft(step)));
    return new NotYet(() => say`the function never gave a truthy value`);
  });
  await tab.settle(step);
  return value;
};

export const evaluating: StepHandlers<'evaluate' | 'waitForFunction'> = { evaluate, waitForFunction };
