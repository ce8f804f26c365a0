// The service workers behind a tab. Other tabs of the site share them, so they are kept apart from the tab's own
// sessions: nothing that is set on the tab is set on them.
import { Signal } from '../model/signal.ts';
import type { EventName, EventOf, Session } from './session.ts';

export class ServiceWorkers {
  /** Fires each time that one starts, before its script runs, and for one that runs already. */
  readonly started = new Signal<[Session]>();
  readonly event = new Signal<[name: string, event: unknown, session: Session]>();
  readonly #sessions = new Map<string, Session>();

  get sessions(): Session[] {
    return [...this.#sessions.values()];
  }

  on<E extends EventName>(wanted: E, listener: (event: EventOf<E>, session: Session) => void): void {
    this.event.listen((name, event, session) => name === wanted && listener(event as EventOf<E>, session));
  }

  add(sessionId: string, session: Session): void {
    this.#sessions.set(sessionId, session);
    this.#start(session);
  }

  receive(sessionId: string, name: string, event: unknown): void {
    const session = this.#sessions.get(sessionId);
    // Chrome calls it a crash when it has stopped an idle worker.
    if (session && name === 'Inspector.targetReloadedAfterCrash') this.#start(session);
    else if (session) this.event.emit(name, event, session);
  }

  /** Without an id, it forgets all of them. */
  forget(sessionId?: string): void {
    if (sessionId) this.#sessions.delete(sessionId);
    else this.#sessions.clear();
  }

  #start(session: Session): void {
    this.started.emit(session);
    session.post('Runtime.runIfWaitingForDebugger');
  }
}
