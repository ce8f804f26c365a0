// The recorder's part for the network, which needs no debugger: documents, API calls, redirects, and whatever fails.
import browser from 'webextension-polyfill';
import { hasFailed } from '../model/request.ts';
import type { Signal } from '../model/signal.ts';
import type { Journals } from './journal.ts';

type RequestStart = chrome.webRequest.OnBeforeRequestDetails;
type RequestEnd =
  | chrome.webRequest.OnCompletedDetails
  | chrome.webRequest.OnBeforeRedirectDetails
  | chrome.webRequest.OnErrorOccurredDetails;

const TYPE_NAMES: Record<string, string> = { main_frame: 'document', sub_frame: 'document', xmlhttprequest: 'fetch' };
const CALLS: `${chrome.webRequest.ResourceType}`[] = ['main_frame', 'sub_frame', 'xmlhttprequest'];
const MAX_STARTS = 2000;

export class RequestRecorder {
  readonly #journals: Journals;
  readonly #isRecorded: (address: string) => boolean;
  readonly #uiChanged: Signal;
  readonly #starts = new Map<string, number>();

  constructor(journals: Journals, isRecorded: (address: string) => boolean, uiChanged: Signal) {
    this.#uiChanged = uiChanged;
    this.#journals = journals;
    this.#isRecorded = isRecorded;
  }

  /** Replaces the patterns of the hosts that are recorded. */
  listenOn(urls: string[]): void {
    const { onBeforeRequest, onBeforeRedirect, onCompleted, onErrorOccurred } = browser.webRequest;
    onBeforeRequest.removeListener(this.#started);
    if (urls.length > 0) onBeforeRequest.addListener(this.#started, { urls: ['<all_urls>'], types: CALLS });
    for (const event of [onBeforeRedirect, onCompleted, onErrorOccurred]) {
      event.removeListener(this.#ended);
      event.removeListener(this.#endedElsewhere);
      if (urls.length === 0) continue;
      event.addListener(this.#ended, { urls, types: event === onCompleted ? CALLS : undefined });
      event.addListener(this.#endedElsewhere, {
        urls: ['<all_urls>'],
        types: event === onErrorOccurred ? undefined : ['xmlhttprequest'],
      });
    }
  }

  #concerns({ tabId, url, initiator = '', type }: RequestStart | RequestEnd): boolean {
    return tabId >= 0 && (this.#isRecorded(url) || (!type.endsWith('_frame') && this.#isRecorded(initiator)));
  }

  readonly #started = (details: RequestStart): undefined => {
    if (this.#starts.size > MAX_STARTS) this.#starts.clear();
    if (this.#concerns(details)) this.#starts.set(details.requestId, details.timeStamp);
  };

  readonly #ended = (details: RequestEnd): void => {
    const { requestId, tabId, url, method, timeStamp, initiator } = details;
    const startedAt = this.#starts.get(requestId) ?? timeStamp;
    this.#starts.delete(requestId);
    const type = TYPE_NAMES[details.type] ?? details.type;
    const error = 'error' in details ? details.error : undefined;
    const cancelled = error === 'net::ERR_ABORTED';
    // Chrome cancels a script or image whose status is an error. `failed-files.ts` reports those, with the status.
    if ((cancelled && !(details.type in TYPE_NAMES)) || !this.#concerns(details)) return;
    const journal = this.#journals.of(tabId);
    if (journal.debuggerSaw(startedAt) || journal.network.isExtensionRequest(url, type)) return;
    journal.recordedSince ??= startedAt;
    const request = journal.network.add({
      method,
      url,
      type,
      startedAt,
      ms: timeStamp - startedAt,
      status: 'statusCode' in details ? details.statusCode : undefined,
      redirectTo: 'redirectUrl' in details ? details.redirectUrl : undefined,
      failure: cancelled ? undefined : error,
      cancelled,
      sites: [details.type === 'main_frame' ? url : (initiator ?? url)],
      initiator: [],
    });
    if (hasFailed(request)) this.#uiChanged.emit();
  };

  /**
   * A dev page's calls to an API elsewhere, and its files from there that fail. Those to dev hosts have a listener of
   * their own.
   */
  readonly #endedElsewhere = (details: RequestEnd): void => {
    if (!this.#isRecorded(details.url)) this.#ended(details);
  };
}
