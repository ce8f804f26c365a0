// Tells the user's input from an agent's. An agent's mouse presses carry a mark. Keys cannot, so a key is the user's if
// no agent's input is on its way.
import { within } from '../../../protocol/async.ts';
import { AGENT_TWIST } from '../../shared/page-model.ts';
import { Signal } from '../model/signal.ts';
import type { Frame } from './frames.ts';
import { evaluate, expression, type PageExpression, pingPage } from './page-functions.ts';
import type { TabPlugin } from './plugins.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';

/**
 * An isolated world that the debugger makes in every document before the page's scripts run, so its listeners come
 * first.
 */
export const LISTENER_WORLD = 'tabwire input';
const REPORT_MS = 1000;
const BINDING = 'tabwireInput';

/**
 * Runs in each document, again whenever the debugger attaches. It reports only the kind of event, never a key or a
 * text.
 */
function listenToInput(binding: string, agentTwist: number): void {
  const world = globalThis as Record<string, unknown>;
  if (world.listening) return;
  world.listening = true;
  const report = (event: Event) => {
    const tellWorker = world[binding] as ((type: string) => void) | undefined;
    if (event.isTrusted && (event as PointerEvent).twist !== agentTwist) tellWorker?.(event.type);
  };
  for (const type of ['pointerdown', 'keydown', 'beforeinput', 'drop'])
    addEventListener(type, report, { capture: true, passive: true });
}

export async function evaluateInListenerWorld<Result>(
  { id: frameId, main }: Frame,
  code: PageExpression<Result>,
): Promise<Result | undefined> {
  if (!main) return undefined;
  const { session } = main;
  const world = await session.send('Page.createIsolatedWorld', { frameId, worldName: LISTENER_WORLD });
  const options = { contextId: world.executionContextId, awaitPromise: false, silent: true };
  return (await evaluate({ session }, code, options)).result.value;
}

export class UserInput implements TabPlugin {
  readonly name = 'user input';
  readonly noticed = new Signal();
  /** The user has typed or dropped something here. */
  hasTyped = false;
  /** Since when the user may have typed unseen. */
  unwatchedSince: number | undefined;
  /** The agent that gave the last input, or the user. */
  lastFrom: string | undefined;
  /** When the user last gave input. */
  lastAt = Number.NEGATIVE_INFINITY;
  readonly #connection: Tab['connection'];
  /** How many of the agent's inputs Chrome has not confirmed yet. */
  #inFlight = 0;
  /** How many it has confirmed, but the page may still report. */
  #unreported = 0;
  #receivedAt = Number.NEGATIVE_INFINITY;

  constructor({ connection, signIns }: Tab) {
    this.#connection = connection;
    connection.on('Runtime.bindingCalled', ({ name, payload }) => {
      const isPress = payload === 'pointerdown';
      if (name !== BINDING || (this.#inFlight + this.#unreported > 0 && !isPress)) return;
      // Chrome delivers a drop after it has confirmed the input that ends the drag.
      if (payload === 'drop' && performance.now() - this.#receivedAt < REPORT_MS) return;
      this.hasTyped ||= !isPress;
      this.lastAt = performance.now();
      this.lastFrom = 'user';
      signIns.leaveToUser();
      this.noticed.emit();
    });
  }

  apply(session: Session): void {
    if (session.kind === 'worker') return;
    session.post('Runtime.addBinding', { name: BINDING, executionContextName: LISTENER_WORLD });
    session.post('Page.addScriptToEvaluateOnNewDocument', {
      source: expression(listenToInput, BINDING, AGENT_TWIST),
      worldName: LISTENER_WORLD,
      runImmediately: true,
    });
  }

  end(agentId?: string): undefined {
    if (!agentId) this.unwatchedSince ??= Date.now();
  }

  /** Input that the page reports until Chrome's `receipt` has come is this agent's. */
  async whileSending(agentId: string, receipt: Promise<void>, isMarked: boolean): Promise<void> {
    this.#inFlight++;
    this.lastFrom = agentId;
    await receipt.finally(() => {
      this.#receivedAt = performance.now();
      if (--this.#inFlight > 0 || isMarked) return;
      this.#unreported++;
      void this.#untilReported().then(() => this.#unreported--);
    });
  }

  /** Chrome's receipt for a key can overtake the page's report of it. The answer to a ping cannot. */
  #untilReported(): Promise<unknown> {
    const answers = this.#connection.frameSessions.map(pingPage);
    // A frame that is stuck must not hide the user's keys in the others.
    return within(REPORT_MS, Promise.allSettled(answers));
  }
}
