// "Send to agent": the user's reports on pages, kept for `read_report`.
import { within } from '../../../protocol/async.ts';
import { bare, block, fromSite, own, type Phrase, say } from '../../shared/phrase.ts';
import { siteOf } from '../cdp/frames.ts';
import { hasFailed } from '../model/request.ts';
import { addressOf, originOf, type TabSummary } from '../model/tab-info.ts';
import { locateMessages } from '../page/messages.ts';
import type { Pages } from '../page/pages.ts';
import { reportRequests } from '../page/requests.ts';
import { consoleLine } from '../render/console.ts';
import { reportedRequests } from '../render/requests.ts';
import { tabLine } from '../render/tabs.ts';
import { clockTime } from './listing.ts';

const LISTED_ERRORS = 15;
const LISTED_REQUESTS = 10;
const REQUESTS_MS = 5000;
const NOTE_CHARS = 4000;

export interface UserReport {
  sections: Phrase[];
  png?: string;
  /** Every address that it shows something of. It is withheld if the user blocks one of them later. */
  sites: string[];
}

/** The latest for each scope, by its id. */
export type UserReports = Map<string, UserReport>;

export interface Draft {
  note: string;
  element?: string;
}

export async function composeReport(
  { view }: Pages,
  tab: TabSummary,
  { note, element }: Draft,
  picture: { png?: string; file?: string },
): Promise<UserReport> {
  const pageUrl = addressOf(view.info);
  // The user is sending this page, not all that the tab has shown.
  const isFromHere = ({ sites }: { sites: string[] }) => sites.some((site) => originOf(site) === originOf(pageUrl));
  const errors = view.journal
    .problems()
    .filter((entry) => entry.level === 'error' && isFromHere(entry))
    .slice(-LISTED_ERRORS);
  const failed = view.journal
    .requests()
    .filter((request) => hasFailed(request) && isFromHere(request))
    .slice(-LISTED_REQUESTS);
  const messages = (await locateMessages(view, errors)).map((message) => consoleLine(message, true));
  const requests = await within(REQUESTS_MS, reportRequests(view, failed, pageUrl));
  const sections = [
    tabLine(tab),
    say`sent by the user at ${clockTime(Date.now())}`,
    note.trim() && say`their note:\n${bare(note.trim(), { max: NOTE_CHARS, counting: true })}`,
    element && say`picked element:\n${bare(element)}`,
    block(say`console errors:`, messages) ?? say`no console errors`,
    requests && block(say`failed requests:`, reportedRequests(requests)),
    picture.file && say`screenshot: ${own(picture.file)}`,
  ];
  const sites = [
    pageUrl,
    ...view.frames.map(siteOf),
    ...[...errors, ...failed].flatMap((entry) => entry.sites),
    ...failed.flatMap(({ url, withheld }) => (withheld ? [] : url.replace(/^ws/, 'http'))),
  ];
  return { sections: sections.map((section) => fromSite(originOf(pageUrl), section)), png: picture.png, sites };
}
