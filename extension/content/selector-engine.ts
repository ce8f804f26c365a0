// Playwright's own selector engine. It is large, so it comes into a document only when a call there needs it.
import { InjectedScript } from 'playwright:injectedScript';

/** Tabwire guards its own clicks, so the engine adds no listener or observer to the page. */
class Engine extends InjectedScript {
  protected override _setupGlobalListenersRemovalDetection(): void {}
  protected override _setupHitTargetInterceptors(): void {}
  /** It would read the whole page each time that an `expect` does not hold yet. */
  protected override _ariaSnapshotForExpect(): undefined {}
}

const options = {
  sdkLanguage: 'javascript',
  browserName: 'chromium',
  testIdAttributeName: 'data-testid',
  isUtilityWorld: true,
  customEngines: [],
};

Object.assign(globalThis, { tabwireEngine: new Engine(globalThis, options) });
