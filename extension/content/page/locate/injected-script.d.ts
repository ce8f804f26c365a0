// The script that Playwright puts into pages, as far as it is used. The build cuts it out of Playwright's bundle.
declare module 'playwright:injectedScript' {
  import type { ParsedSelector } from 'playwright:locatorParser';

  export class InjectedScript {
    constructor(window: object, options: object);
    /** Throws for an engine that does not exist. */
    parseSelector(selector: string): ParsedSelector;
    querySelectorAll(selector: ParsedSelector, root: Node): Element[];
    protected _setupGlobalListenersRemovalDetection(): void;
    protected _setupHitTargetInterceptors(): void;
  }
}
