// The debugger's connection to one tab: attaching and detaching, the sessions of its frames and workers, and their
// events.

import browser from 'webextension-polyfill';
import { ignore, within } from '../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { WarningPage } from '../model/errors.ts';
import { Signal } from '../model/signal.ts';
import { DocumentPorts } from './document-ports.ts';
import { ServiceWorkers } from './service-workers.ts';
import { type EventName, type EventOf, FOREIGN_FRAME, Session } from './session.ts';

const UNBLOCK_ATTEMPTS = 8;
const UNBLOCK_PAUSE_MS = 50;

export class Connection {
  readonly root: Session;
  /** Open from the first attempt to attach until Tabwire detaches. They stay open when Chrome detaches unasked. */
  readonly ports: DocumentPorts;
  /** Chrome may detach at any time, so each part of a tab sets itself up again in every new session. */
  readonly sessionStarted = new Signal<[Session]>();
  readonly sessionEnded = new Signal<[Session]>();
  readonly serviceWorkers = new ServiceWorkers();
  readonly tabId: number;
  readonly #children = new Map<string, Session>();
  readonly #events = new Map<string, Signal<[never, Session]>>();
  #attaching: Promise<void> | undefined;
  #attached = false;

  constructor(tabId: number) {
    this.tabId = tabId;
    this.ports = new DocumentPorts(tabId);
    this.root = new Session({ tabId }, 'page');
    this.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const session = new Session(
        { tabId, sessionId },
        targetInfo.type === 'iframe' ? 'iframe' : 'worker',
        targetInfo.url,
      );
      if (targetInfo.type === 'service_worker') return this.serviceWorkers.add(sessionId, session);
      this.#children.set(sessionId, session);
      this.#start(session);
      session.post('Runtime.runIfWaitingForDebugger');
    });
    this.on('Target.detachedFromTarget', ({ sessionId }) => {
      const session = this.#children.get(sessionId);
      this.#children.delete(sessionId);
      this.serviceWorkers.forget(sessionId);
      if (session) this.sessionEnded.emit(session);
    });
  }

  get attached(): boolean {
    return this.#attached;
  }

  get sessions(): Session[] {
    return this.#attached ? [this.root, ...this.#children.values()] : [];
  }

  get frameSessions(): Session[] {
    return this.sessions.filter((session) => session.kind !== 'worker');
  }

  on<E extends EventName>(name: E, listener: (event: EventOf<E>, session: Session) => void): () => void {
    const signal = this.#events.get(name) ?? new Signal();
    this.#events.set(name, signal);
    return signal.listen(listener);
  }

  receive(sessionId: string | undefined, name: string, event: unknown): void {
    // Chrome refuses even to detach while it shows a warning page. An event after we let go shows that, so try again.
    if (!this.#attaching) chrome.debugger.detach({ tabId: this.tabId }).catch(ignore);
    if (sessionId) this.serviceWorkers.receive(sessionId, name, event);
    const session = sessionId ? this.#children.get(sessionId) : this.root;
    if (session && this.#attached) this.#events.get(name)?.emit(event as never, session);
  }

  attach(): Promise<void> {
    this.#attaching ??= this.#attach().catch(async (error: unknown) => {
      this.#attaching = undefined;
      this.ports.close();
      throw await refusalToAttach(this.tabId, messageOf(error));
    });
    return this.#attaching;
  }

  async detach(): Promise<void> {
    await this.#attaching?.catch(ignore);
    this.ports.close();
    if (!this.#attached) return;
    this.detached();
    await chrome.debugger.detach({ tabId: this.tabId }).catch(ignore);
  }

  /** Call on learning that the debugger is off the tab. */
  detached(): void {
    // One detach is reported several times. Resetting twice would run two attempts to attach, which undo each other.
    if (!this.#attached) return;
    const { sessions } = this;
    this.#attached = false;
    this.#attaching = undefined;
    this.#children.clear();
    this.serviceWorkers.forget();
    for (const session of sessions.reverse()) this.sessionEnded.emit(session);
  }

  async #attach(): Promise<void> {
    const tabId = this.tabId;
    this.ports.open();
    for (let attempt = 1; !this.#attached; attempt++) {
      try {
        await chrome.debugger.attach({ tabId }, '1.3');
        this.#attached = true;
      } catch (error) {
        if (attempt === UNBLOCK_ATTEMPTS) throw error;
        // Chrome keeps the debugger attached when it stops this worker.
        if (/already attached/.test(messageOf(error))) await chrome.debugger.detach({ tabId }).catch(ignore);
        else if (FOREIGN_FRAME.test(messageOf(error))) await this.#setForeignFramesAside();
        else throw error;
        // The frame of Chrome's PDF viewer cannot be set aside, but it blocks the debugger only while it starts.
        if (attempt > 2) await new Promise((resolve) => setTimeout(resolve, attempt * UNBLOCK_PAUSE_MS));
      }
    }
    this.#start(this.root);
  }

  async #setForeignFramesAside(): Promise<void> {
    const target = { tabId: this.tabId, allFrames: true };
    const injection = browser.scripting.executeScript({ target, files: ['unblock.js'], injectImmediately: true });
    const top = (await within(1000, injection))?.find(({ frameId }) => frameId === 0);
    if (top) this.ports.noteFramesAside(top.documentId);
  }

  #start(session: Session): void {
    // While a PDF's viewer starts, Chrome refuses commands without detaching, and the tab would stay half set up.
    session.onSend = () => {
      const attachment = this.#attaching;
      return () => this.#attached && attachment === this.#attaching && this.detached();
    };
    this.sessionStarted.emit(session);
    const filter = ['iframe', 'worker', 'service_worker'].map((type) => ({ type }));
    session.post('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter });
  }
}

const TELL_THE_USER =
  'Tell the user: chrome://policy lists the policies, and only their administrator can change them.';

/** Why Chrome keeps the debugger out of a tab, and what can be done. `reason` is Chrome's message. */
async function refusalToAttach(tabId: number, reason: string): Promise<TabwireError> {
  if (/restricted by policy/.test(reason)) {
    return new TabwireError(
      `This browser is managed, and its policy forbids the debugging by which agents work in tabs (${reason}). No reload or other tab helps. ${TELL_THE_USER}`,
    );
  }
  if (!WarningPage.REFUSAL.test(reason))
    return new TabwireError(
      `Chrome does not let agents into this tab (${reason}). Reload it with navigate, or use another tab.`,
    );
  // Chrome gives the same message for a warning page and for a policy. Only a warning page follows a failed load.
  const frame = await browser.webNavigation.getFrame({ tabId, frameId: 0 }).catch(ignore);
  if (frame?.errorOccurred !== false) return new WarningPage();
  return new TabwireError(
    `Chrome does not let agents into this tab. If it is the same in another, the browser is managed and its policy DeveloperToolsAvailability forbids debugging. ${TELL_THE_USER}`,
  );
}
