// The failures that the worker's own code reacts to, and how foreseen ones are told from its mistakes.
import { TabwireError } from '../../../protocol/errors.ts';
import { NETWORK_ENTRIES } from '../../../protocol/limits.ts';
import type { Fault } from '../../../protocol/wire.ts';

/** The document, frame or debugger session went away under a command. A read can simply be tried again. */
export class PageGone extends TabwireError {
  constructor() {
    super(
      'The page was replaced during this call, so it is unknown what took effect. Take a snapshot before you go on.',
    );
  }
}

/** Chrome detached, which it also does with the page unchanged, as when another extension adds a frame. */
export class Detached extends PageGone {
  /** False if the command certainly never left. */
  readonly wasSent: boolean;

  constructor(wasSent: boolean) {
    super();
    this.wasSent = wasSent;
  }
}

export class Unresponsive extends TabwireError {}

/** Chrome's warning about a certificate or an unsafe site. It keeps the debugger out of the tab while that shows. */
export class WarningPage extends TabwireError {
  static readonly REFUSAL = /Cannot attach to this target/;

  constructor() {
    super(
      'Chrome shows its own warning in this tab, for a certificate that it does not trust or an unsafe site. Agents cannot read it or go past it: ask the user to decide, or navigate elsewhere.',
    );
  }
}

/** The agent has no tab for this call. */
export class NoTab extends TabwireError {}

/** A mistake in the script that Tabwire runs in a page. */
export class PageScriptFault extends Error {
  constructor({ name, message, stack }: Pick<Error, 'name' | 'message' | 'stack'>) {
    super(message);
    Object.assign(this, { name, stack });
  }
}

export function pausedError(): TabwireError {
  return new TabwireError(
    'The user has paused all agents. Tell them what you need; they can press Resume in the Tabwire popup.',
  );
}

/** Also for a tab that exists but is out of the agent's reach, so that the error does not give it away. */
export function unknownTab(tabId: number): TabwireError {
  return new TabwireError(`There is no tab ${tabId} among yours; it may have been closed. See list_tabs.`);
}

export function unknownRef(ref: string): TabwireError {
  return new TabwireError(
    `There is no element ${ref} in your tabs; its page may be gone. Take a snapshot for current refs.`,
  );
}

export function unknownRequest(id: string): TabwireError {
  return new TabwireError(
    `There is no request ${id} in your tabs; only the last ${NETWORK_ENTRIES} of each are kept. See network.`,
  );
}

/**
 * Chrome's APIs reject with a plain `Error`, which the worker never throws. Whatever else is unforeseen is our mistake.
 */
export function isFault(error: unknown): boolean {
  const fromBrowser = error instanceof DOMException || (error instanceof Error && error.constructor === Error);
  return !fromBrowser && !(error instanceof TabwireError);
}

export function faultOf(error: unknown, during: string): Fault {
  const { name = 'Error', message = '', stack = '' } = error instanceof Error ? error : {};
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/(?<=^ +at ).*/gm) ?? [];
  return { during, name, stack: frames.slice(0, 10) };
}
