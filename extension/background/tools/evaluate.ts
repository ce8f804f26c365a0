import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import describeSource from '../../content/describe.ts?source';
import { clipCounting } from '../../shared/text.ts';
import type { Handler } from '../call.ts';
import { mainWorldOf } from '../page/page.ts';
import { findTarget } from '../page/target.ts';
import type { Protocol } from '../tab/cdp.ts';
import { asFunctionBody } from './function-body.ts';

const PROMISE_MS = 30_000;
/** Chrome ends a script of the agent's that runs without a pause for this long. */
const LOOP_MS = 10_000;
const ELEMENT_KEY = "Symbol.for('tabwire.element')";

function thrown({ exception, text }: Protocol.Runtime.ExceptionDetails): TabwireError {
  const description = exception?.description ?? `${exception?.value ?? text}`;
  const ownFrames = /\n +at (?:.*\()?(?:<anonymous>|tabwire-\w+\.js):.*/g;
  return new TabwireError(`The expression threw ${clipCounting(description.replace(ownFrames, ''), 3000)}`);
}

export const evaluate: Handler<'evaluate'> = {
  on: 'page',
  async run(call, { expression: code, ref }) {
    const { tab } = call;
    const body = asFunctionBody(code, ref ? 'el' : '');
    const target = await findTarget(call, { ref });
    const { session, uniqueId } = mainWorldOf(tab, target?.page.frame ?? tab.top);
    await tab.interception.guardDocuments(tab.scope);
    if (target) {
      const objectId = await target.page.mainHandle(target.id);
      await tab.send(
        'Runtime.callFunctionOn',
        { objectId, functionDeclaration: `function () { window[${ELEMENT_KEY}] = this }` },
        session,
      );
    }
    const element = target ? `const el = window[${ELEMENT_KEY}]; delete window[${ELEMENT_KEY}];` : '';
    // The value is written out in the page, so that a huge one never crosses the debugger.
    const expression = `(async () => { ${element}
return (${describeSource})(await (async () => {${body}\n})(), ${call.room - 100}, true) })()`;
    const params = { expression, uniqueContextId: uniqueId, awaitPromise: true, timeout: LOOP_MS };
    const outcome = await tab
      .askUnless(session.send('Runtime.evaluate', params), () => false, PROMISE_MS)
      .catch((error: Error) => {
        if (!/Internal error|terminated/.test(error.message)) throw error;
        throw new TabwireError(
          'The expression ran for 10 s without a pause and was ended. Check it for an endless loop.',
        );
      });
    if (!outcome) {
      const stuck = !(await tab.answers().catch(ignore));
      throw new TabwireError(
        stuck
          ? 'The page has stopped answering. Get it back with navigate (action: "reload").'
          : 'The promise did not settle in 30 s. It may still do so; use wait_for to wait for what it does.',
      );
    }
    if (outcome.exceptionDetails) throw thrown(outcome.exceptionDetails);
    return { sections: [{ verbatim: `${outcome.result.value}` }] };
  },
};
