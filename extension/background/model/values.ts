// The values of a page's variables, as data.

/** Its value is written out already. */
export interface Variable {
  name: string;
  text: string;
}

/** Those of the function that threw an error. They are `unread` if the debugger was not looking at the time. */
export type Locals = { functionName: string; variables: Variable[]; others: number } | { unread: Unread };

export type Unread = 'not asked for' | 'many throws' | 'user' | 'DevTools';

/** Each hit slows the page, so a logpoint stops at this many until the next action. */
export const MAX_HITS = 50;

/** One pass of a logpoint. */
export interface Hit {
  /** Its file and line. */
  logpoint: string;
  variables: Variable[];
  isLast: boolean;
}
