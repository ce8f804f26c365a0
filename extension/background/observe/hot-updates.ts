// Notices when a dev server changes the page, from its socket's messages and its client's logs and requests.
import { isLocalHost, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { DEV_GREETING, DEV_SOCKET, type EventPattern, ofDevServers } from '../../shared/dev-servers.ts';
import type { TabCommands } from '../cdp/commands.ts';
import { expression } from '../cdp/page-functions.ts';
import type { Tab } from '../cdp/tab.ts';
import { projectPath } from '../model/project-paths.ts';
import { isApiCall, isOpen, isPolling, type RequestStatus } from '../model/request.ts';
import type { Journal } from './journal.ts';

/** The longest that a call waits for an update to reach the page. */
const APPLY_MS = 5000;
/** React's refresh renders a moment after the module has loaded. */
const RENDER_MS = 120;
/** How long a reload that the server asks for is expected. It may concern another page, and never come. */
const RELOAD_MS = 500;
/** What a message means is said at its start; the rest may be megabytes of code. */
const HEAD_CHARS = 1000;
const MAX_FILES = 6;

/** A task that runs only once the page has no others, such as the slices of a render. */
const untilIdle = () => scheduler.postTask(() => {}, { priority: 'background' });
const IDLE = { expression: expression(untilIdle), awaitPromise: true, silent: true };

const MESSAGES = ofDevServers('messages').flat();
const LOGS = ofDevServers('logs').flat();
const FETCHES = ofDevServers('fetches').flat();

function hear({ hot }: Journal, patterns: EventPattern[], text: string, at?: number): void {
  const head = text.slice(0, HEAD_CHARS);
  const found = patterns.find(({ match }) => match.test(head));
  if (!found) return;
  const named = found.files ? [...text.matchAll(found.files).take(MAX_FILES)] : [];
  const files = named.map(([, file = '']) => projectPath(file));
  hot.hear(found.means, head, files, at);
}

/** For a console message from the debugger or the recorder. */
export function noteIfHotUpdate(journal: Journal, text: string, at: number): void {
  if (text.startsWith('[')) hear(journal, LOGS, text, at);
}

export function followHotUpdates({ connection, frames }: Tab, journal: Journal): void {
  const socketOf = (id: string) => journal.network.sockets.get(id);
  // After a detach the end of a running build would go unheard, so it is forgotten.
  connection.sessionEnded.listen((session) => session === connection.root && journal.hot.noteLoad());
  connection.on('Runtime.consoleAPICalled', ({ args: [first, second], timestamp }) => {
    if (timestamp > journal.detachedAt && typeof first?.value === 'string')
      noteIfHotUpdate(journal, `${first.value} ${second?.value ?? ''}`, timestamp);
  });
  connection.on('Network.requestWillBeSent', ({ request, type }) => {
    if (type === 'Script') hear(journal, FETCHES, request.url);
  });
  connection.on('Network.webSocketWillSendHandshakeRequest', ({ requestId, request: { headers } }) => {
    const socket = socketOf(requestId);
    if (socket) socket.fromDevServer ||= DEV_SOCKET.test(headers['Sec-WebSocket-Protocol'] ?? '');
  });
  connection.on('Network.webSocketFrameReceived', ({ requestId, response: { payloadData } }) => {
    if (!payloadData.startsWith('{"')) return;
    const socket = socketOf(requestId);
    if (socket && DEV_GREETING.test(payloadData.slice(0, HEAD_CHARS))) socket.fromDevServer = true;
    // A socket from before the debugger came has no known address. On a local page it may be the dev server's.
    const isHeeded = socket ? socket.fromDevServer : isLocalHost(parseUrl(frames.top?.url ?? '')?.hostname ?? '');
    if (isHeeded) hear(journal, MESSAGES, payloadData);
  });
}

const bringsCode = (request: RequestStatus): boolean =>
  !isPolling(request) && (isApiCall(request) || request.type === 'script' || request.type === 'stylesheet');

/** Waits until what the page has fetched for the update is there, and has had a moment to render. */
async function awaitArrival(tab: TabCommands, { hot, network }: Journal, deadline: number): Promise<void> {
  const { loading } = tab;
  const fetched = () => network.since(hot.arriving?.since ?? Number.POSITIVE_INFINITY).filter(bringsCode);
  const isBusy = () =>
    hot.buildingSince !== undefined ||
    !!loading.fetching ||
    loading.expectedMs > 0 ||
    loading.stage === 'parsing' ||
    fetched().some(isOpen);
  const quietAt = () => {
    const { at = 0, isReload } = hot.arriving ?? {};
    const ends = fetched().map(({ startedAt, ms = 0 }) => startedAt + ms + RENDER_MS);
    // Part of a server component's render comes over the socket.
    const heard = network.sockets.values().map((socket) => (socket.fromDevServer && socket.lastMessageAt) || 0);
    return Math.max(at + (isReload ? RELOAD_MS : RENDER_MS), ...ends, Math.max(...heard) + RENDER_MS);
  };
  while (Date.now() < deadline) {
    if (isBusy()) await tab.until(() => !isBusy(), Math.min(RENDER_MS, deadline - Date.now()));
    else if (Date.now() < quietAt()) await tab.until(isBusy, quietAt() - Date.now());
    else {
      // A page that is still running the new code answers only afterwards, and may have asked for more by then.
      const askedAt = Date.now();
      await tab.askUnless(tab.send('Runtime.evaluate', IDLE).catch(ignore), isBusy, deadline - askedAt);
      if (!isBusy() && quietAt() <= askedAt && Date.now() - askedAt < RENDER_MS / 2) return;
    }
  }
}

/** An agent often calls straight after saving a file, while the update is still being built or on its way. */
export async function awaitHotUpdate(tab: TabCommands, journal: Journal): Promise<void> {
  const { hot } = journal;
  if (hot.buildLeftMs) await tab.until(() => hot.buildingSince === undefined, hot.buildLeftMs);
  const deadline = (hot.arriving?.at ?? 0) + APPLY_MS;
  if (hot.arriving && hot.buildingSince === undefined) await awaitArrival(tab, journal, deadline);
  hot.arriving = undefined;
}
