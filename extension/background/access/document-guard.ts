import type { TabFeature } from '../cdp/features.ts';
import type { PausedRequest } from '../cdp/interception.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';

/** Keeps a redirect, a link or a script from taking an agent's tab where the agent may not go. */
export class DocumentGuard implements TabFeature {
  readonly name = 'document guard';
  /** Set only while an agent acts. Between calls the tab is the user's, who may go anywhere. */
  refuses: ((url: string) => boolean) | undefined;
  readonly #tab: Tab;
  #started = false;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  /** It stays on, which saves later calls the round trip. */
  async start(): Promise<void> {
    if (this.#started) return;
    this.#started = true;
    await this.#tab.interception.set(this, {
      patterns: [{ resourceType: 'Document' }],
      turn: 'first',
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
