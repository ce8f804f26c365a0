import { TabwireError } from '../../../protocol/errors.ts';
import { EVALUATE_MS } from '../../../protocol/limits.ts';
import type evaluateInPage from '../../content/evaluate.ts';
import evaluateSource from '../../content/evaluate.ts?source';
import { json, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { TabView } from '../access/tab-view.ts';
import { bundled, callOn, expression } from '../cdp/page-functions.ts';
import type { Protocol } from '../cdp/session.ts';
import { findTarget } from '../page/target.ts';
import { errorPhrase } from '../render/reply.ts';
import { asFunctionBody } from './function-body.ts';
import type { Tool } from './tool.ts';
import { refuseMasks } from './tool.ts';

/** Chrome ends a script of the agent's that runs without a pause for this long. */
const LOOP_MS = 10_000;
/** For the note that says how much of a value is missing. */
const CUT_NOTE_CHARS = 100;
const ELEMENT_KEY = 'tabwire.element';
const NO_NEW_SECRETS = '0';

const runCode = bundled<typeof evaluateInPage>(evaluateSource);

function leaveOnWindow(this: Element, key: string): void {
  (window as unknown as Record<symbol, Element>)[Symbol.for(key)] = this;
}

function thrown({ exception, text }: Protocol.Runtime.ExceptionDetails, site: string): Refusal {
  const description = exception?.description ?? `${exception?.value ?? text}`;
  const ownFrames = /\n +at (?:.*\()?(?:<anonymous>|tabwire-\w+\.js):.*/g;
  const options = { max: 3000, counting: true, site };
  return new Refusal(say`The expression threw ${quoted(description.replace(ownFrames, ''), options)}`);
}

function explained(error: Error, { signal }: TabView): Error {
  if (signal.aborted)
    return new Refusal(say`${errorPhrase(error)} The script had been started, and may still be running.`);
  if (!/Internal error|terminated/.test(error.message)) return error;
  return new TabwireError(
    `The expression ran for ${LOOP_MS / 1000} s without a pause and was ended. Check it for an endless loop.`,
  );
}

async function unanswered(view: TabView): Promise<TabwireError> {
  return new TabwireError(
    (await view.answers())
      ? `The promise did not settle in ${EVALUATE_MS / 1000} s. It may still do so; use wait_for to wait for what it does.`
      : 'The page has stopped answering. Get it back with navigate (action: "reload").',
  );
}

export const evaluate: Tool<'evaluate'> = {
  doing: 'running a script',
  needs: 'page',
  async run({ call, view, pages, hooks }, { expression: code, ref }) {
    refuseMasks(code, 'expression');
    const body = asFunctionBody(code, ref ? 'el' : '');
    const target = await findTarget(pages, { ref });
    // The page script may be unable to run in this document, while the agent's code still can.
    const page = target?.page ?? (await pages.of().catch(pages.logAndIgnore));
    const findSecrets = () => page?.call('findSecrets').catch(pages.logAndIgnore);
    if (!page?.document.secretsKey) await findSecrets();
    const { session, uniqueId, origin } = view.mainWorld(target?.page.frame);
    await hooks.beforeLeaving();
    await view.input.beginActing();
    if (target) {
      const objectId = await target.page.mainHandle(target.id);
      await callOn({ session, objectId, via: view }, leaveOnWindow, [ELEMENT_KEY]);
    }
    // The inner function lets the code declare an `el` of its own.
    const agentsCode = bundled<() => Promise<unknown>>(`(${target ? 'el' : ''}) => (async () => {${body}\n})()`);
    const evaluation = {
      maxChars: call.budget - CUT_NOTE_CHARS,
      elementKey: target && ELEMENT_KEY,
      secretsKey: page?.document.secretsKey,
    };
    const params = {
      expression: expression(runCode, agentsCode, evaluation),
      uniqueContextId: uniqueId,
      awaitPromise: true,
      timeout: LOOP_MS,
    };
    view.signal.throwIfAborted();
    hooks.afterOtherStep({ kind: 'code', method: 'evaluate' });
    const running = session.send('Runtime.evaluate', params);
    const outcome = await view
      .askUnless(running, () => false, EVALUATE_MS)
      .catch((error: Error) => {
        throw explained(error, view);
      });
    if (!outcome) throw await unanswered(view);
    const flagged = `${outcome.result.value}`;
    if (!flagged.startsWith(NO_NEW_SECRETS)) await view.askUnless(findSecrets(), () => !!view.loading.fetching);
    if (outcome.exceptionDetails) throw thrown(outcome.exceptionDetails, origin);
    return { sections: [json(flagged.slice(1), { site: origin })] };
  },
};
