// One agent's input to a tab: it gives way to the user's, and cannot take the tab out of the agent's reach.

import { TabwireError } from '../../../protocol/errors.ts';
import { SETTLE_MS } from '../../../protocol/limits.ts';
import type { Point } from '../../shared/page-model.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { InputCommand } from '../cdp/commands.ts';
import type { PausedRequest } from '../cdp/interception.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { ParamsOf, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { UserInput } from '../cdp/user-input.ts';
import { Detached } from '../model/errors.ts';
import type { Act } from '../model/step.ts';
import type { SubViewParts } from './frames-view.ts';

const USER_PAUSE_MS = 700;

/** Slows a tab's input down and draws it, for a video. Points are in the top frame's viewport. */
export interface InputAnimator {
  /** Resolves once the drawn pointer is there. */
  moveTo(point: Point, isDragging?: boolean): Promise<void>;
  press(point: Point): void;
  announce(act: Act): void;
  /** The time between the keys of a text. */
  keyMs(characters: number): number;
}

/** Keeps a redirect, a link or a script from taking an agent's tab where the agent may not go. */
class DocumentGuard implements TabPlugin {
  readonly name = 'document guard';
  /** Set only while an agent acts. Between calls the tab is the user's, who may go anywhere. */
  refuses: ((url: string) => boolean) | undefined;
  readonly #tab: Tab;
  #started = false;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  /** It stays on afterwards, which saves later calls the round trip. */
  async start(): Promise<void> {
    if (this.#started) return;
    this.#started = true;
    await this.#tab.interception.set(this, {
      patterns: [{ resourceType: 'Document' }],
      order: 'first',
      answer: (paused, session) => this.#answer(paused, session),
    });
  }

  end(agentId?: string): Promise<void> | undefined {
    if (agentId) return undefined;
    this.#started = false;
    return this.#tab.interception.set(this, undefined);
  }

  #answer({ requestId, request, resourceType, frameId }: PausedRequest, session: Session): boolean {
    const isTop = resourceType === 'Document' && frameId === this.#tab.frames.top?.id;
    if (!isTop || !this.refuses?.(request.url)) return false;
    session.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    return true;
  }
}

export class InputView {
  /** Set while a video is recorded. */
  animator: InputAnimator | undefined;
  /** Where this call has last put the pointer. */
  pointerAt = { x: 0, y: 0 };
  /** Why the top frame was last kept from going somewhere. */
  refusedNavigation: string | undefined;
  readonly #parts: SubViewParts;
  #guard: DocumentGuard | undefined;

  constructor(parts: SubViewParts) {
    this.#parts = parts;
  }

  get isAgentActing(): boolean {
    return this.#parts.tab.agentIsActing;
  }

  /** The user, or another agent, has clicked or typed here since this agent last did. */
  get othersGaveInput(): boolean {
    const { view, agent } = this.#parts;
    const { lastFrom = agent.id } = view.use(UserInput);
    return lastFrom !== agent.id;
  }

  /**
   * From now until `endActing`, what the page does counts as the agent's doing. For that long the tab holds two tests
   * of the agent's scope: which sign-in prompts it may answer, and where the page may navigate.
   */
  async beginActing(): Promise<void> {
    const { tab, view, policy, agent } = this.#parts;
    tab.agentIsActing = true;
    tab.signIns.agentMayAnswer = (site) => view.reaches(site);
    if (!policy.hasSiteLimits(agent.scope)) return;
    this.#guard = view.use(DocumentGuard);
    this.#guard.refuses = (url) => {
      const refusal = policy.refusalOf(agent.scope, policy.arrivalOf(url));
      this.refusedNavigation = refusal ?? this.refusedNavigation;
      return !!refusal;
    };
    await this.#guard.start();
  }

  endActing(): void {
    const { tab } = this.#parts;
    tab.agentIsActing = false;
    tab.signIns.agentMayAnswer = undefined;
    if (this.#guard) this.#guard.refuses = undefined;
  }

  send<C extends InputCommand>(command: C, params: ParamsOf<C>): Promise<void> {
    const { view, agent } = this.#parts;
    const isMarked = command === 'Input.dispatchMouseEvent';
    if (params && 'x' in params && 'y' in params) this.pointerAt = { x: params.x, y: params.y };
    const send = () => view.use(UserInput).whileSending(agent.id, this.#dispatch(command, params), isMarked);
    const event = params && 'type' in params ? params : {};
    const sender = view.plugins.find((plugin) => plugin.sendInput);
    return sender?.sendInput?.({ event, send, ask: (work) => view.ask(work) }) ?? send();
  }

  onUserInput(listener: () => void): () => void {
    return this.#parts.view.use(UserInput).noticed.listen(listener);
  }

  /** Input while the user is typing would move the focus, and their next keys would go to the wrong field. */
  async untilUserPauses(): Promise<void> {
    const { view } = this.#parts;
    const user = view.use(UserInput);
    const leftMs = () => user.lastAt + USER_PAUSE_MS - performance.now();
    for (const deadline = performance.now() + SETTLE_MS; leftMs() > 0; await view.until(() => false, leftMs())) {
      if (performance.now() > deadline)
        throw new TabwireError(
          'The user is working in this tab, so nothing was done. Try again later, or use open_tab.',
        );
    }
  }

  /** Input that was on its way when Chrome detached has reached the page. Only Chrome's confirmation is lost. */
  async #dispatch<C extends InputCommand>(command: C, params: ParamsOf<C>): Promise<void> {
    await this.#parts.sendAny(command, params, undefined, WAIT.computing).catch((error: unknown) => {
      if (!(error instanceof Detached && error.wasSent)) throw error;
    });
  }
}
