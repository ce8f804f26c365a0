// The facade: Playwright's client classes, as far as agents use them. It runs inside the sandbox, beside the script,
// and turns its calls into steps for the worker. thread.ts calls what is exported here.
import type { ScriptEnd, ScriptStart } from '../../../../protocol/script.ts';
import type { Timing } from '../source.ts';
import { expect, hasJudgedValue, softFailures } from './expect.ts';
import { addGlobals } from './globals.ts';
import * as link from './link.ts';
import { addPage, onEvent } from './page.ts';
import { heldRoutes } from './routes.ts';
import { asJson } from './values.ts';

/** Steps that only read or wait. They may never be answered, so a script that has returned does not wait for them. */
const MERE_WAITS = /^(?:waitFor|evaluate|read|responseBody|download)/;

function endWith(value: unknown, maxChars: number): ScriptEnd {
  try {
    const json = asJson(value);
    return { json: json?.slice(0, maxChars), cutChars: Math.max(0, (json?.length ?? 0) - maxChars) };
  } catch (error) {
    return { failure: { kind: 'value', message: (error as Error).message } };
  }
}

/** An action or an `expect` that lacks its `await` is still carried out, and its failure is the script's. */
async function finish(value: unknown, maxChars: number): Promise<void> {
  const owed = () => [...link.openSteps.values()].filter(({ step }) => !MERE_WAITS.test(step));
  do {
    await Promise.allSettled(owed().map(({ answered }) => answered));
    await link.sleep(0);
  } while (owed().length > 0);
  const [soft, ...others] = softFailures;
  for (const other of others) console.log(other);
  const failure = soft ?? link.unhandledRejection();
  if (failure === undefined) link.end(endWith(value, maxChars));
  else link.fail(failure);
}

let stalledStep: object | undefined;

/** Avoids a deadlock: an action waits for a request that a route holds until that action has resolved. */
function tellOfStall(): void {
  const [only, other] = link.openSteps.values();
  if (!only || other || only === stalledStep || only.step.startsWith('fetch') || link.isSleeping()) return;
  for (const { state } of new Set(heldRoutes.values())) {
    stalledStep = only;
    link.send({ kind: 'stalled', tabId: state.tabId });
  }
}

export default {
  start(host: link.HostFunctions, setup: string, script: () => Promise<unknown>): void {
    const { page: state, maxValueChars, ...timing }: ScriptStart & Timing = JSON.parse(setup);
    link.connect(host, timing);
    addGlobals();
    const { tab, page } = addPage(state);
    const toolNamed = (_: object, name: string | symbol) =>
      typeof name === 'string' && name !== 'then'
        ? (inputs: unknown) => tab.ask('tabwire', 'tool', { name, inputs })
        : undefined;
    Object.assign(globalThis, { page, context: page.context(), expect, tabwire: new Proxy({}, { get: toolNamed }) });
    link.runApart(async () => {
      const value = await script();
      if (hasJudgedValue) void tab.ask('expect', 'expectValue', {});
      await finish(value, maxValueChars);
    });
  },

  receive: (message: string): void => link.receive(JSON.parse(message), onEvent),

  wake: link.runDueTimer,

  /** Called whenever the script has yielded. */
  rest(): void {
    link.setAlarm();
    tellOfStall();
    link.flush();
  },
};
