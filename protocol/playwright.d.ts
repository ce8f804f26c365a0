// The parts of Playwright that the build cuts out of its bundle (scripts/playwright-parts.ts), as far as they are used.

declare module 'playwright:locatorParser' {
  export interface ParsedSelector {
    parts: { name: string; body: unknown; source: string }[];
    capture?: number;
  }
  export function parseSelector(selector: string): ParsedSelector;
  export function splitSelectorByFrame(selector: string): { anyFrame: boolean; chunks: ParsedSelector[] };
  export function stringifySelector(selector: ParsedSelector): string;
  /** Gives a selector as it is, and turns `getByRole(…)` into one. */
  export function unsafeLocatorOrSelectorAsSelector(language: 'javascript', text: string): string;
  /** Writes a selector as code, such as `getByRole('button').first()`. */
  export function asLocator(language: 'javascript', selector: string): string;
}
