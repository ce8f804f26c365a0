// The shared workers of the sites that agents are on. Chrome does not attach to them by way of a tab, and allows one
// attachment to each however many tabs use it.
import { ignore } from '../../../protocol/async.ts';
import { originOf } from '../model/tab-info.ts';
import { Session } from './session.ts';
import type { Tab } from './tab.ts';

export class SharedWorkers {
  readonly #allTabs: () => Tab[];
  readonly #sessions = new Map<string, Session>();
  #updating: Promise<unknown> = Promise.resolve();

  constructor(allTabs: () => Tab[]) {
    this.#allTabs = allTabs;
  }

  watch({ connection }: Tab): void {
    const update = () => {
      this.#updating = this.#updating.then(() => this.#update()).catch(ignore);
    };
    // A main world is announced for each new document, and for the present one when the debugger attaches.
    connection.on('Runtime.executionContextCreated', ({ context }, { kind }) => {
      if (kind === 'page' && context.auxData?.isDefault) update();
    });
    // A script that belongs to no document is a worker's.
    connection.on('Network.requestWillBeSent', ({ type, loaderId }) => type === 'Script' && !loaderId && update());
    connection.sessionEnded.listen((session) => session === connection.root && update());
  }

  receive(targetId: string, name: string, event: unknown): void {
    const session = this.#sessions.get(targetId);
    // If we stayed on a worker that has ended, its next start would wait for the debugger, in the user's tabs too.
    if (!session || name === 'Inspector.targetCrashed') this.drop(targetId);
    else for (const tab of this.#tabsAt(session.url)) tab.sharedWorkerEvent.emit(name, event, session);
  }

  drop(targetId: string): void {
    this.#sessions.delete(targetId);
    chrome.debugger.detach({ targetId }).catch(ignore);
  }

  #tabsAt(url: string): Tab[] {
    return this.#allTabs().filter(({ frames: { top } }) => top && originOf(top.url) === originOf(url));
  }

  async #update(): Promise<void> {
    for (const [targetId, { url }] of this.#sessions) if (this.#tabsAt(url).length === 0) this.drop(targetId);
    for (const { id: targetId, type, title, url } of await chrome.debugger.getTargets()) {
      const isShared = type === 'worker' && !title.startsWith('Service Worker ');
      if (!isShared || this.#sessions.has(targetId) || this.#tabsAt(url).length === 0) continue;
      const session = new Session({ targetId }, 'worker', url);
      this.#sessions.set(targetId, session);
      await chrome.debugger.attach({ targetId }, '1.3').then(
        () => session.post('Runtime.enable'),
        () => this.drop(targetId),
      );
    }
  }
}
