// Puts a user's report into words: their notes, the elements that they picked, and what has gone wrong on the page.
import { within } from '../../../../protocol/async.ts';
import { address, bare, block, count, fromSite, own, type Phrase, quoted, say } from '../../../shared/phrase.ts';
import { type Draft, NOTE_CHARS } from '../../../shared/ui-messages.ts';
import { siteOf } from '../../cdp/frames.ts';
import { addressOf, originOf, type TabSummary } from '../../model/tab-info.ts';
import type { ConsoleEntry } from '../../observe/console-journal.ts';
import { locateMessages } from '../../page/console-report.ts';
import type { Pages } from '../../page/pages.ts';
import { reportRequests } from '../../page/request-report.ts';
import { frameworkSections } from '../../render/components.ts';
import { consoleLine } from '../../render/console.ts';
import { itemPhrase } from '../../render/elements.ts';
import { tabLine } from '../../render/page.ts';
import { reportedRequests } from '../../render/requests.ts';
import { frameworkOf } from '../../tools/inspect/components.ts';
import { Functions } from '../../tools/inspect/functions.ts';
import { clockTime } from '../../tools/listing.ts';
import type { UserReport } from './inboxes.ts';

const LISTED_ERRORS = 15;
const PAGE_MS = 5000;

type DraftPick = Draft['picks'][number];

const NOTE = { max: NOTE_CHARS, counting: true };

/** A picked element's line with a ref, then its components. Null if it is gone. */
async function findPick(pages: Pages, { note, ...picked }: DraftPick): Promise<Phrase[] | null> {
  await pages.untilFramesAnswer();
  const matches = await pages.inEvery(async (page) => {
    const found = await page.call('pickedItem', picked);
    return found && { page, ...found };
  });
  const match = matches.find((each) => each?.isSame) ?? (matches.length === 1 ? matches[0] : undefined);
  if (!match) return null;
  const { page, item } = match;
  const framework = await page
    .mainHandle(item.id)
    .then((objectId) => frameworkOf(page, objectId, new Functions(page)))
    .catch(pages.logAndIgnore);
  return [itemPhrase(page.show(item)), ...(framework ? frameworkSections(framework, 0) : [])];
}

async function pickSection(pages: Pages, pick: DraftPick, pageAnswers: boolean): Promise<Phrase> {
  const { label, selector, url, sites, note } = pick;
  const found = pageAnswers ? await within(PAGE_MS, findPick(pages, pick).catch(pages.logAndIgnore)) : undefined;
  const why = found === null ? 'it is no longer on the page' : 'the page did not answer';
  const [line = say`${bare(label)} (no ref: ${why})`, ...components] = found ?? [];
  const elsewhere = url !== addressOf(pages.view.info) && say` in ${address(url, { max: 300 })}`;
  const parts = [
    line,
    note.trim() && say`their note: ${quoted(note.trim(), NOTE)}`,
    say`selector ${quoted(selector)}${elsewhere}`,
    ...components,
  ];
  return fromSite(originOf(sites[0] ?? url), block(say`picked element:`, parts));
}

async function errorSections({ view }: Pages, errors: ConsoleEntry[]): Promise<Phrase[]> {
  const updated = view.journal.updates(0).findLast(({ kind }) => kind === 'hot update')?.sequence ?? 0;
  const lines = async (entries: ConsoleEntry[]) =>
    (await locateMessages(view, entries)).map((message) => consoleLine(message, true));
  const { current = [], earlier = [] } = Object.groupBy(errors.slice(-LISTED_ERRORS), ({ sequence }) =>
    sequence > updated ? 'current' : 'earlier',
  );
  const more = errors.length - LISTED_ERRORS;
  return [
    errors.length === 0 && say`no console errors`,
    block(say`console errors from before the last hot update, which may be mended:`, await lines(earlier)),
    block(say`console errors:`, await lines(current)),
    more > 0 && say`… ${count(more, 'earlier error')}; see console_logs`,
  ];
}

/** Without a picture, the page is taken not to answer. */
export async function composeReport(
  pages: Pages,
  tab: TabSummary,
  { note, picks }: Draft,
  picture: { png?: string; file?: string },
): Promise<UserReport> {
  const { view } = pages;
  const pageUrl = addressOf(view.info);
  const { messages, failed } = view.journal.currentPage();
  const errors = messages.filter(({ level }) => level === 'error');
  const [picked, logged, requests] = await Promise.all([
    Promise.all(picks.map((pick) => pickSection(pages, pick, !!picture.png))),
    errorSections(pages, errors),
    within(PAGE_MS, reportRequests(view, failed.toReversed(), pageUrl)),
  ]);
  const sections = [
    tabLine(tab),
    say`sent by the user at ${clockTime(Date.now())}`,
    note.trim() && say`their note:\n${bare(note.trim(), NOTE)}`,
    ...picked,
    ...logged,
    requests && block(say`failed requests:`, reportedRequests({ ...requests, listed: requests.listed.toReversed() })),
    picture.file && say`screenshot: ${own(picture.file)}`,
    !picture.png && say`no screenshot: the page did not answer`,
  ];
  const sites = [
    pageUrl,
    ...view.frames.map(siteOf),
    ...[...picks, ...errors, ...failed].flatMap((entry) => entry.sites),
    ...failed.flatMap(({ url, withheld }) => (withheld ? [] : url.replace(/^ws/, 'http'))),
  ];
  return { sections: sections.map((section) => fromSite(originOf(pageUrl), section)), png: picture.png, sites };
}
