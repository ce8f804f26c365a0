// The progress of a navigation in a tab's top frame, from the page's asking for it to the load event.
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { Connection } from './connection.ts';
import type { Frames } from './frames.ts';

export class Loading {
  /** The address being fetched. Chrome holds back every command for the page meanwhile. */
  fetching: string | undefined;
  /** Counts the documents that the top frame has shown. */
  documents = 0;
  stage: 'parsing' | 'parsed' | 'loaded' = 'loaded';
  stageAt = 0;
  /** When the document last got further, by arriving or by one of its files arriving. */
  progressAt = 0;
  /** When the page last asked to be reloaded. */
  selfReloadAt = Number.NEGATIVE_INFINITY;
  #expectedUntil = 0;
  #throughHistory = false;

  constructor(connection: Connection, frames: Frames) {
    const isTop = (frameId: string) => frameId === frames.top?.id;
    const arrived = () => {
      this.fetching = undefined;
      this.#expectedUntil = 0;
    };
    connection.sessionEnded.listen((session) => {
      if (session !== connection.root) return;
      arrived();
      this.stage = 'loaded';
    });
    connection.on('Page.frameScheduledNavigation', ({ frameId, delay }) => {
      if (isTop(frameId) && delay > 0 && delay * 1000 <= WAIT.longestRefresh)
        this.expect(delay * 1000 + WAIT.navigationStart);
    });
    connection.on('Page.frameRequestedNavigation', ({ frameId, disposition, reason }) => {
      if (!isTop(frameId) || disposition !== 'currentTab') return;
      this.expect(WAIT.navigationStart);
      if (reason === 'reload') this.selfReloadAt = performance.now();
    });
    connection.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      if (!isTop(frameId) || /sameDocument/i.test(navigationType)) return;
      this.fetching = url;
      this.#throughHistory = navigationType === 'historyDifferentDocument';
    });
    connection.on('Page.frameNavigated', ({ frame, type }) => {
      if (!isTop(frame.id)) return;
      arrived();
      this.documents++;
      this.#reach(type === 'BackForwardCacheRestore' ? 'loaded' : 'parsing');
    });
    connection.on('Page.navigatedWithinDocument', ({ frameId }) => {
      if (isTop(frameId)) this.#expectedUntil = 0;
    });
    connection.on('Page.frameStoppedLoading', ({ frameId }) => {
      if (!isTop(frameId)) return;
      if (this.fetching) {
        arrived();
        // A document from the back-forward cache is announced after loading has stopped.
        if (this.#throughHistory) this.expect(WAIT.navigationStart);
      }
      this.#reach('loaded');
    });
    connection.on('Page.downloadWillBegin', ({ frameId }) => isTop(frameId) && arrived());
    connection.on('Page.javascriptDialogClosed', ({ result }) => result || arrived());
    connection.on('Page.domContentEventFired', (_, { kind }) => kind === 'page' && this.#reach('parsed'));
    connection.on('Page.loadEventFired', (_, { kind }) => kind === 'page' && this.#reach('loaded'));
    connection.on('Network.loadingFinished', () => {
      this.progressAt = performance.now();
    });
  }

  /** For how much longer a navigation may be about to start. */
  get expectedMs(): number {
    return Math.max(0, this.#expectedUntil - performance.now());
  }

  /** A navigation may start within this time, although Chrome has not announced one yet. */
  expect(ms: number): void {
    this.#expectedUntil = performance.now() + ms;
  }

  #reach(stage: Loading['stage']): void {
    if (stage === this.stage && stage !== 'parsing') return;
    this.stage = stage;
    this.stageAt = performance.now();
    this.progressAt = this.stageAt;
  }
}
