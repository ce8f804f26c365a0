// Chrome's sign-in prompt, for HTTP authentication. It is caught with `webRequest`, because the debugger
// would have to pause every request of the tab for it.
import browser from 'webextension-polyfill';
import { originOf } from '../model/tab-info.ts';
import type { Connection } from './connection.ts';
import type { Dialogs, OpenDialog, SignInCredentials } from './dialogs.ts';

type Respond = (verdict: chrome.webRequest.BlockingResponse) => void;
type AuthListener = (details: chrome.webRequest.OnAuthRequiredDetails, respond?: Respond) => void;

const SHOW_TO_USER: chrome.webRequest.BlockingResponse = {};

/**
 * One listener for all tabs. It is never removed: that would make Chrome drop its cached pages, and Back reload them.
 */
export class AuthRequests {
  readonly #byTab = new Map<number, AuthListener>();

  /** Gives the function that stops listening. */
  listen(tabId: number, listener: AuthListener): () => void {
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

interface Challenge {
  site: string;
  realm: string;
  /** The server has turned down what was given for this request. */
  refused: boolean;
  respond: Respond;
}

export class SignIns {
  /** Set only while an agent acts. Any other prompt is the user's, and Chrome shows it. */
  agentMayAnswer: ((site: string) => boolean) | undefined;
  readonly #dialogs: Dialogs;
  /** The challenges that wait for the agent, by request. The dialog is about the first. */
  readonly #held = new Map<string, Challenge>();
  /** Requests that the agent has answered, and whose outcome has not come yet. */
  readonly #answered = new Set<string>();
  readonly #shownToUser = new Set<string>();
  #asking: OpenDialog | undefined;
  #stopListening: (() => void) | undefined;

  constructor(tabId: number, requests: AuthRequests, connection: Connection, dialogs: Dialogs, changed: () => void) {
    this.#dialogs = dialogs;
    connection.sessionStarted.listen((session) => {
      if (session === connection.root) this.#listen(tabId, requests, changed);
    });
    connection.sessionEnded.listen((session) => {
      if (session !== connection.root) return;
      this.leaveToUser();
      this.#stopListening?.();
    });
    connection.on('Page.javascriptDialogClosed', () => this.#ask());
  }

  get awaitsServer(): boolean {
    return this.#answered.size > 0;
  }

  get awaitsUser(): boolean {
    return this.#shownToUser.size > 0;
  }

  leaveToUser(): void {
    for (const [requestId, { respond }] of this.#held) {
      this.#shownToUser.add(requestId);
      respond(SHOW_TO_USER);
    }
    this.#held.clear();
    this.#answered.clear();
    this.#ask();
  }

  #listen(tabId: number, requests: AuthRequests, changed: () => void): void {
    const { onResponseStarted, onErrorOccurred } = browser.webRequest;
    const filter = { urls: ['<all_urls>'], tabId };
    const challenged = (details: chrome.webRequest.OnAuthRequiredDetails, respond?: Respond) => {
      const { requestId, url, realm = '', isProxy } = details;
      const refused = this.#answered.delete(requestId);
      const site = originOf(url.replace(/^ws/, 'http'));
      // Requests that were sent together are challenged one by one, some after the call has ended.
      const joins = this.#held.values().some((held) => held.site === site && held.realm === realm);
      if (respond && !isProxy && (joins || this.agentMayAnswer?.(site)))
        this.#held.set(requestId, { site, realm, refused, respond });
      else {
        this.#shownToUser.add(requestId);
        respond?.(SHOW_TO_USER);
      }
      // Hearing of every response would slow each load, so that begins with the first prompt.
      for (const event of [onResponseStarted, onErrorOccurred])
        if (!event.hasListener(ended)) event.addListener(ended, filter);
      this.#ask();
      changed();
    };
    const ended = ({ requestId }: { requestId: string }) => {
      this.#shownToUser.delete(requestId);
      if (!this.#answered.delete(requestId) && !this.#held.delete(requestId)) return;
      this.#ask();
      changed();
    };
    const stop = requests.listen(tabId, challenged);
    this.#stopListening = () => {
      this.#shownToUser.clear();
      stop();
      onResponseStarted.removeListener(ended);
      onErrorOccurred.removeListener(ended);
    };
  }

  /** Makes the tab's dialog show the first challenge, if there is one. */
  #ask(): void {
    const [first] = this.#held.values();
    const asking = this.#dialogs.open === this.#asking ? this.#asking : undefined;
    if (asking && (asking.site !== first?.site || asking.message !== first.realm)) this.#dialogs.withdraw(asking);
    if (!first || this.#dialogs.open) return;
    const { site, realm, refused } = first;
    const onSignIn = (credentials?: SignInCredentials) => this.#answer(first, credentials);
    this.#asking = { type: 'sign-in', message: realm, site, refused, repeats: false, onSignIn };
    this.#dialogs.raise(this.#asking);
  }

  /** As in Chrome, one answer serves all requests for the same realm. */
  #answer({ site, realm }: Challenge, authCredentials: SignInCredentials | undefined): void {
    for (const [requestId, challenge] of this.#held) {
      if (challenge.site !== site || challenge.realm !== realm) continue;
      this.#held.delete(requestId);
      this.#answered.add(requestId);
      challenge.respond(authCredentials ? { authCredentials } : { cancel: true });
    }
    this.#ask();
  }
}
