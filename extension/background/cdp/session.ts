// Chrome's debugging protocol, typed by method name.
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { Detached, PageGone, WarningPage } from '../model/errors.ts';

export type { Protocol };
export type RemoteObject = Protocol.Runtime.RemoteObject;
export type Command = keyof ProtocolMapping.Commands;
export type ParamsOf<C extends Command> = ProtocolMapping.Commands[C]['paramsType'][0];
export type ResultOf<C extends Command> = ProtocolMapping.Commands[C]['returnType'];
export type EventName = keyof ProtocolMapping.Events;
export type EventOf<E extends EventName> = ProtocolMapping.Events[E][0];

/** Chrome refuses to debug a tab that holds another extension's frame. */
export const FOREIGN_FRAME = /chrome-extension:\/\/ URL of different extension/;
/** Chrome's ways of saying that the document, frame or tab is no longer there. */
const GONE =
  /Not attached to an active page|context (?:was destroyed|with specified id)|ContextId not found|navigated or closed|Session with given id|No (?:tab|frame) |Promise was collected/i;

/** Turns Chrome's error into one of ours. Chrome gives a protocol error as JSON inside the message. */
function protocolError(error: unknown): Error {
  // Chrome throws this for arguments of the wrong shape, which are our mistake.
  if (error instanceof TypeError) return error;
  const message = messageOf(error);
  if (WarningPage.REFUSAL.test(message)) return new WarningPage();
  if (/Detached while|Debugger is not attached|Cannot access/.test(message))
    return new Detached(message.includes('Detached while'));
  return GONE.test(message) ? new PageGone() : new Error(/"message":"(.*?)"[,}]/.exec(message)?.[1] ?? message);
}

/** The tab itself, or a cross-site frame or a worker in it. */
export class Session {
  readonly kind: 'page' | 'iframe' | 'worker';
  readonly #target: chrome.debugger.DebuggerSession;
  readonly url: string;
  readonly #holders = { CSS: 0, DOM: 0 };
  /** Called as a command is sent. The function that it returns is called if Chrome refuses with `FOREIGN_FRAME`. */
  onSend: (() => () => void) | undefined;

  constructor(target: chrome.debugger.DebuggerSession, kind: Session['kind'], url = '') {
    this.#target = target;
    this.kind = kind;
    this.url = url;
  }

  /**
   * A stuck page never answers, and no time limit applies here. An agent's call sends through its `TabView` instead.
   */
  async send<C extends Command>(command: C, params?: ParamsOf<C>): Promise<ResultOf<C>> {
    const onRefused = this.onSend?.();
    try {
      const result: unknown = await chrome.debugger.sendCommand(
        this.#target,
        command,
        params as Record<string, unknown>,
      );
      return result as ResultOf<C>;
    } catch (error) {
      if (FOREIGN_FRAME.test(messageOf(error))) onRefused?.();
      const failure = protocolError(error);
      // Chrome fails commands before it says why it detached. One round trip lets the user's Cancel be heard first.
      if (failure instanceof Detached && failure.wasSent) await browser.runtime.getPlatformInfo().catch(ignore);
      throw failure;
    }
  }

  /**
   * Keeps a domain that slows the page switched on until its last holder has called the function that this gives.
   * That resolves once the domain's events so far have come.
   */
  hold(domain: 'CSS' | 'DOM'): () => Promise<void> {
    if (++this.#holders[domain] === 1) this.post(`${domain}.enable`);
    return async () => {
      await this.send(--this.#holders[domain] === 0 ? `${domain}.disable` : 'Runtime.getIsolateId').catch(ignore);
    };
  }

  /** Sends a command whose outcome does not matter. */
  post<C extends Command>(command: C, params?: ParamsOf<C>): void {
    this.send(command, params).catch(ignore);
  }
}
