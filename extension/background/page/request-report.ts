// Chooses the requests that a report lists, and gets what explains each failure.
import { within } from '../../../protocol/async.ts';
import type { PageText } from '../../shared/phrase.ts';
import { clip, squeeze } from '../../shared/text.ts';
import type { TabView } from '../access/tab-view.ts';
import {
  hasFailed,
  isApiCall,
  isFavicon,
  isStream,
  isWrite,
  type ListedRequest,
  markOvertaken,
  type RequestReport,
  type SeenRequest,
} from '../model/request.ts';
import { appPlace, type SourcePlace } from '../model/stack.ts';
import { findLocalNetworkHold } from './local-network.ts';
import { findRefusedName } from './refused-name.ts';
import { type PositionMapper, positionMapper } from './sources/map-positions.ts';
import { requestStack } from './tracker.ts';

const LISTED = 10;
const SENDER_MS = 500;
const BODY_CHARS = 2000;

const isTrouble = (request: SeenRequest): boolean => hasFailed(request) || !!request.rejected?.length;
const isCall = (request: SeenRequest): boolean =>
  isApiCall(request) || isStream(request) || request.type === 'document' || request.type === 'ping';

function rank(request: ListedRequest): number {
  return isTrouble(request) ? 0 : request.redirectTo || request.redirectsOutOfReach || request.overtakenBy ? 1 : 2;
}

async function bodyStart(view: TabView, request: SeenRequest): Promise<PageText | undefined> {
  // A document's body is the page, which the reply shows anyway.
  const body =
    request.status && isApiCall(request) && !request.graphqlErrors
      ? await view.journal.failedBody(request.id)
      : undefined;
  if (typeof body !== 'string') return undefined;
  return request.mimeType === 'text/html' && /^\s*</.test(body)
    ? { form: 'prose', text: squeeze(body.replace(/<(style|script)[\s\S]*?(?:<\/\1>|$)|<[^>]*>?/gi, ' ')) }
    : { form: 'data', text: squeeze(clip(body, BODY_CHARS)) };
}

async function sender(view: TabView, request: SeenRequest, locate: PositionMapper): Promise<SourcePlace | undefined> {
  const direct = appPlace(request.initiator.map(locate));
  const frame = view.frameById(request.frameId);
  if (direct || !request.tracked || !frame || !view.reachesFrame(frame) || view.dialog || view.loading.fetching)
    return direct;
  const stack = (await within(SENDER_MS, requestStack(frame, request.url))) ?? [];
  return appPlace(stack.map(await positionMapper(view, stack)));
}

/** A read that has failed, is pending or was overtaken is worth a line anywhere. */
const isPlainRead = (request: ListedRequest): boolean => !isWrite(request) && !!request.status && !request.overtakenBy;

/** Calls and whatever failed, with the other files only counted. With `brief`, reads that succeeded are left out. */
export async function reportRequests(
  view: TabView,
  all: SeenRequest[],
  pageUrl: string,
  brief = false,
): Promise<RequestReport> {
  const requests = markOvertaken(
    all.filter(
      (request) => !isFavicon(request.url) && !request.fromDevServer && (!request.polling || hasFailed(request)),
    ),
  ).filter((request) => !brief || isTrouble(request) || (isCall(request) && !isPlainRead(request)));
  const chosen = new Set(
    requests
      .filter((request) => isTrouble(request) || isCall(request))
      .sort((a, b) => rank(a) - rank(b))
      .filter((request, index) => index < (rank(request) === 1 ? 2 * LISTED : LISTED)),
  );
  const shown = requests.filter((request) => chosen.has(request));
  const senders = shown.filter(hasFailed).flatMap(({ initiator }) => initiator);
  const locate = await positionMapper(view, senders);
  const explain = async (request: ListedRequest): Promise<ListedRequest> =>
    hasFailed(request)
      ? { ...request, from: await sender(view, request, locate), bodyStart: await bodyStart(view, request) }
      : request;
  const [listed, refusedName, localNetworkHold] = await Promise.all([
    Promise.all(shown.map(explain)),
    findRefusedName(view, shown),
    findLocalNetworkHold(view, requests),
  ]);
  return { listed, others: requests.length - shown.length, pageUrl, refusedName, localNetworkHold };
}

/** The writes and failures since a mark, also of requests from before it. Of several to one address, the last is told. */
export async function requestsAsNews(view: TabView, mark: number): Promise<RequestReport> {
  const isNews = (request: SeenRequest) =>
    (request.answerMark ?? request.sequence) > mark &&
    (hasFailed(request) ||
      (isWrite(request) && !request.polling && request.type !== 'ping' && request.sentAs !== 'beacon'));
  const news = view.journal.requests().filter(isNews);
  const latest = new Map(news.map((each) => [`${each.method} ${each.url} ${each.operations} ${each.status}`, each]));
  const report = await reportRequests(view, [...latest.values()], view.hasPage ? view.top.url : '', true);
  return { ...report, others: report.others + news.length - latest.size };
}
