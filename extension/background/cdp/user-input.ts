// Tells the user's own input from an agent's. Our presses are marked; a key is the user's if none of ours is on its way.
import { within } from '../../../protocol/async.ts';
import { AGENT_TWIST } from '../../shared/page-model.ts';
import { Signal } from '../model/signal.ts';
import type { Frame } from './frames.ts';
import type { TabPlugin } from './plugins.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';

export const INPUT_WORLD = 'tabwire input';
const REPORT_MS = 1000;
const BINDING = 'tabwireInput';
/** It runs in a world of its own in every document, and tells only the kind of event. */
const LISTEN = `if (!globalThis.listening) for (const type of ['pointerdown', 'keydown', 'beforeinput', 'drop'])
  addEventListener(type, globalThis.listening ??= (event) => event.isTrusted && event.twist !== ${AGENT_TWIST} && globalThis.${BINDING}?.(event.type), { capture: true, passive: true })`;

/** The value of an expression in the world that listens to input, where the page has replaced nothing. */
export async function evaluateApart({ id: frameId, main }: Frame, expression: string): Promise<unknown> {
  if (!main) return undefined;
  const world = await main.session.send('Page.createIsolatedWorld', { frameId, worldName: INPUT_WORLD });
  const params = { expression, contextId: world.executionContextId, returnByValue: true, silent: true };
  return (await main.session.send('Runtime.evaluate', params)).result.value;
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
  /** When the user last did. */
  lastAt = Number.NEGATIVE_INFINITY;
  readonly #connection: Tab['connection'];
  /** Inputs without a receipt, and receipts whose report from the page may still come. */
  #inFlight = 0;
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
    session.post('Runtime.addBinding', { name: BINDING, executionContextName: INPUT_WORLD });
    session.post('Page.addScriptToEvaluateOnNewDocument', {
      source: LISTEN,
      worldName: INPUT_WORLD,
      runImmediately: true,
    });
  }

  end(agentId?: string): undefined {
    if (!agentId) this.unwatchedSince ??= Date.now();
  }

  /** What the page reports of input until `receipt` is this agent's. */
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

  /** A key's receipt can overtake the page's report of it, but the answer to a script cannot. */
  #untilReported(): Promise<unknown> {
    const sessions = this.#connection.frameSessions;
    const answers = sessions.map((session) => session.send('Runtime.evaluate', { expression: '0' }));
    // A frame that is stuck must not hide the user's keys in the others.
    return within(REPORT_MS, Promise.allSettled(answers));
  }
}
