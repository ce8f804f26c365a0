// The script that Playwright puts into pages, as far as it is used. The build cuts it out of Playwright's bundle.
declare module 'playwright:injectedScript' {
  import type { ParsedSelector } from 'playwright:locatorParser';

  export class InjectedScript {
    constructor(window: object, options: object);
    /** Throws for an engine that does not exist. */
    parseSelector(selector: string): ParsedSelector;
    querySelectorAll(selector: ParsedSelector, root: Node): Element[];
    generateSelectorSimple(element: Element): string;
    /** With `follow-label`, the control that a label stands for. */
    retarget(element: Element, how: 'follow-label'): Element | null;
    elementState(element: Element, state: string, frameVisible: boolean): { matches: boolean; isRadio?: boolean };
    expect(
      element: Element | undefined,
      options: object,
      elements: Element[],
      frameVisible: boolean,
    ): Promise<{ matches: boolean; received?: { value?: unknown } }>;
    ariaSnapshot(element: Element, options: { mode: 'default' }): string;
    documentContent(includeShadow: boolean): string;
    /** Sets a date or the like, and selects the text of any other field, which then `needsinput`. */
    fill(element: Element, text: string): 'done' | 'needsinput' | 'error:notconnected';
    /** Gives the values that are now selected, or the name of an error. */
    selectOptions(element: Element, choices: object[]): string[] | string;
    selectText(element: Element): string;
    focusNode(element: Element, resetSelectionIfNotFocused: boolean): string;
    blurNode(element: Element): string;
    dispatchEvent(element: Element, type: string, init: object): void;
    protected _ariaSnapshotForExpect(): unknown;
    protected _setupGlobalListenersRemovalDetection(): void;
    protected _setupHitTargetInterceptors(): void;
  }
}
