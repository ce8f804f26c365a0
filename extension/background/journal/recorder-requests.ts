// The recorder's half for the network: documents, API calls and redirects, and anything that fails.
import type { FailedFile } from '../../shared/recording.ts';
import { journalOf } from './journal.ts';

type Details =
  | chrome.webRequest.OnCompletedDetails
  | chrome.webRequest.OnBeforeRedirectDetails
  | chrome.webRequest.OnErrorOccurredDetails;

const TYPE_NAMES: Record<string, string> = { main_frame: 'document', sub_frame: 'document', xmlhttprequest: 'fetch' };
const CALLS: `${chrome.webRequest.ResourceType}`[] = ['main_frame', 'sub_frame', 'xmlhttprequest'];
const MAX_STARTS = 2000;

const starts = new Map<string, number>();
let isRecorded = (_: string): boolean => false;

function concerns({ tabId, url, initiator = '', type }: Details | chrome.webRequest.OnBeforeRequestDetails): boolean {
  return tabId >= 0 && (isRecorded(url) || (type === 'xmlhttprequest' && isRecorded(initiator)));
}

function started(details: chrome.webRequest.OnBeforeRequestDetails): undefined {
  if (starts.size > MAX_STARTS) starts.clear();
  if (concerns(details)) starts.set(details.requestId, details.timeStamp);
}

function ended(details: Details): void {
  const { requestId, tabId, url, method, timeStamp, initiator } = details;
  const startedAt = starts.get(requestId) ?? timeStamp;
  starts.delete(requestId);
  const status = 'statusCode' in details ? details.statusCode : undefined;
  const redirectTo = 'redirectUrl' in details ? details.redirectUrl : undefined;
  const type = TYPE_NAMES[details.type] ?? details.type;
  // Chrome cancels a file whose status is an error, and the page reports that with the status.
  const isDroppedFile = !(details.type in TYPE_NAMES) && 'error' in details && details.error === 'net::ERR_ABORTED';
  if (isDroppedFile || !concerns(details)) return;
  const journal = journalOf(tabId);
  if (journal.debuggerSaw(startedAt) || journal.network.isOwnRequest(url, type)) return;
  const failure = 'error' in details ? details.error.replace('net::ERR_ABORTED', 'cancelled') : undefined;
  const sites = [details.type === 'main_frame' ? url : (initiator ?? url)];
  journal.recordedSince ??= startedAt;
  journal.network.add({
    method,
    url,
    type,
    startedAt,
    ms: timeStamp - startedAt,
    status,
    redirectTo,
    failure,
    sites,
    initiator: [],
  });
}

export function recordFailedFile(tabId: number, pageUrl: string, file: FailedFile): void {
  const journal = journalOf(tabId);
  if (!journal.debuggerSaw(file.startedAt))
    journal.network.add({ ...file, method: 'GET', sites: [pageUrl], initiator: [] });
}

/** A dev page's calls to an API elsewhere. Those to dev hosts have a listener of their own. */
function endedElsewhere(details: Details): void {
  if (!isRecorded(details.url)) ended(details);
}

export function recordRequestsOn(urls: string[], recorded: (address: string) => boolean): void {
  isRecorded = recorded;
  const { onBeforeRequest, onBeforeRedirect, onCompleted, onErrorOccurred } = chrome.webRequest;
  onBeforeRequest.removeListener(started);
  if (urls.length > 0) onBeforeRequest.addListener(started, { urls: ['<all_urls>'], types: CALLS });
  for (const event of [onBeforeRedirect, onCompleted, onErrorOccurred]) {
    event.removeListener(ended);
    event.removeListener(endedElsewhere);
    if (urls.length === 0) continue;
    event.addListener(ended, { urls, types: event === onCompleted ? CALLS : undefined });
    event.addListener(endedElsewhere, { urls: ['<all_urls>'], types: ['xmlhttprequest'] });
  }
}
