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

declare module 'playwright:locatorUtils' {
  type Text = string | RegExp;
  type Exact = { exact?: boolean };
  export function escapeForTextSelector(text: Text, exact: boolean): string;
  export function getByAltTextSelector(text: Text, options?: Exact): string;
  export function getByLabelSelector(text: Text, options?: Exact): string;
  export function getByPlaceholderSelector(text: Text, options?: Exact): string;
  export function getByRoleSelector(role: string, options?: object): string;
  export function getByTestIdSelector(attribute: string, testId: Text): string;
  export function getByTextSelector(text: Text, options?: Exact): string;
  export function getByTitleSelector(text: Text, options?: Exact): string;
}

declare module 'playwright:urlMatch' {
  export type UrlMatch = string | RegExp | ((url: URL) => boolean);
  export function urlMatches(baseUrl: string | undefined, url: string, match: UrlMatch | undefined): boolean;
  export function urlMatchesEqual(a: UrlMatch, b: UrlMatch): boolean;
}

declare module 'playwright:utilityScriptSerializers' {
  /** `special` gives the index of a value that travels apart, as an element does. */
  export function serializeAsCallArgument(
    value: unknown,
    special: (value: unknown) => { h: number } | { fallThrough: unknown },
    options?: { extendedSerialization: boolean },
  ): unknown;
  export function parseEvaluationResultValue(written: unknown, handles?: unknown[]): unknown;
}
