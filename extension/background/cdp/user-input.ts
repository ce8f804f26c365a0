// Tells the user's own input from an agent's. Our presses are marked; a key is the user's if none of ours is on its way.
import { AGENT_TWIST } from '../../shared/page-model.ts';
import { Signal } from '../model/signal.ts';
import type { TabFeature } from './features.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';

export const INPUT_WORLD = 'tabwire input';
const BINDING = 'tabwireInput';
/** It runs in a world of its own in every document, and tells only the kind of event. */
const LISTEN = `if (!globalThis.listening) for (const type of ['pointerdown', 'keydown', 'beforeinput', 'drop'])
  addEventListener(type, globalThis.listening ??= (event) => event.isTrusted && event.twist !== ${AGENT_TWIST} && globalThis.${BINDING}?.(event.type), { capture: true, passive: true })`;

export class UserInput implements TabFeature {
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
  #underWay = 0;

  constructor({ connection, signIns }: Tab) {
    connection.on('Runtime.bindingCalled', ({ name, payload }) => {
      const isPress = payload === 'pointerdown';
      if (name !== BINDING || (this.#underWay > 0 && !isPress)) return;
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

  /** What the page reports before `receipt` comes is this agent's. */
  async whileSending(agentId: string, receipt: Promise<void>): Promise<void> {
    this.#underWay++;
    this.lastFrom = agentId;
    await receipt.finally(() => this.#underWay--);
  }
}
