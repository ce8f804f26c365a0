// The service workers behind a tab. They send the page's requests for it, so network conditions must hold there too.
// Other tabs share them, so they are attached only for that, and nothing of theirs reaches a journal.
import { ignore } from '../../../protocol/async.ts';
import type { Session } from './session.ts';

export class ServiceWorkers {
  /** What is done to each. While it is unset, none is attached. */
  prepare: ((session: Session) => Promise<unknown>) | undefined;
  readonly #sessions = new Map<string, { session: Session; parent: Session }>();

  get any(): boolean {
    return this.#sessions.size > 0;
  }

  add(sessionId: string, session: Session, parent: Session): void {
    this.#sessions.set(sessionId, { session, parent });
    this.restarted(sessionId);
  }

  /** A worker waits for the debugger each time that it starts. */
  restarted(sessionId: string): void {
    const { session } = this.#sessions.get(sessionId) ?? {};
    if (session) this.prepare?.(session).catch(ignore);
    session?.post('Runtime.runIfWaitingForDebugger');
  }

  /** Without an id, all of them. */
  forget(sessionId?: string): void {
    if (sessionId) this.#sessions.delete(sessionId);
    else this.#sessions.clear();
  }

  async update(): Promise<void> {
    const { prepare } = this;
    const updates = [...this.#sessions].map(([sessionId, { session, parent }]) =>
      prepare ? prepare(session) : parent.send('Target.detachFromTarget', { sessionId }),
    );
    await Promise.allSettled(updates);
  }
}
