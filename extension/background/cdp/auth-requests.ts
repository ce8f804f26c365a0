// One listener for every tab's HTTP authentication. It is never removed: removing a `webRequest` listener
// makes Chrome drop its cached pages, so that Back would reload them.
import browser from 'webextension-polyfill';

export type Respond = (verdict: chrome.webRequest.BlockingResponse) => void;
type Listener = (details: chrome.webRequest.OnAuthRequiredDetails, respond?: Respond) => void;

export const SHOW_TO_USER: chrome.webRequest.BlockingResponse = {};

export class AuthRequests {
  readonly #byTab = new Map<number, Listener>();

  /** Gives the function that stops listening. */
  listen(tabId: number, listener: Listener): () => void {
    const { onAuthRequired } = browser.webRequest;
    if (!onAuthRequired.hasListener(this.#pass))
      onAuthRequired.addListener(this.#pass, { urls: ['<all_urls>'] }, ['asyncBlocking']);
    this.#byTab.set(tabId, listener);
    return () => this.#byTab.delete(tabId);
  }

  readonly #pass = (details: chrome.webRequest.OnAuthRequiredDetails, respond?: Respond): undefined => {
    const listener = this.#byTab.get(details.tabId);
    if (listener) listener(details, respond);
    else respond?.(SHOW_TO_USER);
  };
}
