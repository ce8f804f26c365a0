// Gathers what an action has caused: from the journals first, and from the page with the room that is left.

import type { Phrase } from '../../shared/phrase.ts';
import type { OpenWork } from '../../shared/waiting/facts.ts';
import type { TabView } from '../access/tab-view.ts';
import { DialogOpen } from '../cdp/dialogs.ts';
import type { JournalSpan } from '../model/console.ts';
import type { PageReport } from '../model/elements.ts';
import { PageGone } from '../model/errors.ts';
import type { SeenRequest } from '../model/request.ts';
import type { Act, NamedWork, Report } from '../model/step.ts';
import { type ChangeOptions, pageChanges, wholePage } from '../page/changes.ts';
import { problemsSince } from '../page/console-report.ts';
import type { Pages } from '../page/pages.ts';
import { reportRequests } from '../page/request-report.ts';
import { errorPhrase } from '../render/reply.ts';
import { reportSections } from '../render/report.ts';
import { measure } from '../render/write.ts';
import type { WaitResult } from './settle.ts';

export type Show = 'changes' | 'page' | 'nothing';

/** Asks the features what they have to say about a span of the journal. */
export type JournalSections = (span: JournalSpan) => Phrase[];

interface PageReportOptions extends ChangeOptions {
  show: Show | undefined;
}

const LISTED_PROBLEMS = 6;
const ATTEMPTS = 3;

const LISTED_REQUESTS = 3;
const LISTED_TIMERS = 2;

/**
 * The open work as a report names it: requests by their ids where the agent may see them, the shortest timers, and
 * other kinds once.
 */
function namedWork(open: OpenWork[], sent: SeenRequest[]): NamedWork[] {
  const requests = sent.filter((request) =>
    open.some(({ kind, sequence }) => sequence === request.sequence && kind !== 'picture'),
  );
  const others = open
    .filter(({ sequence }) => !requests.some((request) => request.sequence === sequence))
    .map(({ kind, ms }) => ({ kind, ms: ms && Math.round(ms) }))
    .sort((a, b) => (a.ms ?? 0) - (b.ms ?? 0));
  const kinds = Map.groupBy(
    new Map(others.map((work) => [`${work.kind} ${work.ms}`, work])).values(),
    ({ kind }) => kind,
  );
  const more = requests.length - LISTED_REQUESTS;
  return [
    ...requests
      .slice(0, LISTED_REQUESTS)
      .map(({ id, status }) => ({ kind: 'request', id, hasBegun: !!status }) as const),
    ...(more > 0 ? [{ kind: 'more requests', count: more } as const] : []),
    ...kinds.values().flatMap((same) => same.slice(0, LISTED_TIMERS)),
  ];
}

async function lookAtPage(pages: Pages, look: PageReportOptions): Promise<PageReport | undefined> {
  const { view } = pages;
  for (let attempt = 1; ; attempt++) {
    if (look.show === 'nothing' || view.dialog || view.state !== 'alive') return undefined;
    if (view.loading.fetching) return { kind: 'not arrived' };
    try {
      await view.ready();
      return await (look.show === 'page' ? wholePage(pages, look.budget) : pageChanges(pages, look));
    } catch (error) {
      if (error instanceof DialogOpen) return undefined;
      if (error instanceof PageGone && attempt < ATTEMPTS) continue;
      // The action has happened even if the page cannot be read now, so this is no failure of the call.
      pages.logAndIgnore(error);
      return { kind: 'unreadable', why: errorPhrase(error) };
    }
  }
}

interface Since {
  /** Where the journals stood before the first step. */
  mark: number;
  /** The same for the action whose work was waited for, which is an earlier one for `wait_for`. */
  waitMark: number;
}

export async function gatherReport(
  pages: Pages,
  { mark, waitMark }: Since,
  { effects, wait, brief }: { effects: Report['effects']; wait: WaitResult; brief: boolean },
  look: PageReportOptions,
  sectionsFor: JournalSections,
): Promise<Report> {
  const { view } = pages;
  const { journal } = view;
  await journal.untilRead(mark);
  const all = journal.requests(Math.min(mark, waitMark));
  // A request of an earlier action is listed only if its answer has come since that action's reply.
  const sent = all.filter(({ sequence, answerMark = Infinity }) => Math.max(sequence, answerMark) > mark);
  const updates = journal.updates(mark).filter(({ kind }) => kind !== 'load' && kind !== 'reload');
  const until = journal.markTold();
  const [requests, problems] = await Promise.all([
    reportRequests(view, sent, view.hasPage ? view.top.url : '', brief),
    problemsSince(view, mark, 'in a report', LISTED_PROBLEMS),
    ...view.plugins.map((plugin) => plugin.beforeReport?.()),
  ]);
  const open = { open: namedWork(wait.open, all), isUnfinished: wait.ending === 'unfinished' };
  const journalSections = sectionsFor({ since: mark, until, isNews: false, problems });
  const report = { effects, updates, requests, problems, journalSections, ...open };
  const page = await lookAtPage(pages, { ...look, budget: look.budget - measure(...reportSections(report)) });
  return { ...report, page, dialog: view.dialog };
}

const NOTICEABLE_MS = 150;
/** A pause by the debugger begins before the worker hears of it, so its measured time is too short. */
const PAUSE_FACTOR = 2;

/** Finds the page's longest task, without the time for which Tabwire or a dialog held it up. */
export class LongTasks {
  /** Of all steps. Undefined if none was noticeable. */
  longestMs: number | undefined;
  readonly #view: TabView;
  #pausedBefore = 0;

  constructor(view: TabView) {
    this.#view = view;
  }

  beginStep(): void {
    this.#pausedBefore = this.#view.pausedMs;
  }

  endStep(act: Act | undefined, measuredMs = 0): void {
    // A step that keeps reading the page causes long tasks itself, and the task that raised a dialog was only waiting.
    const reads = (act?.kind === 'wait' && !act.resumed) || (act?.kind === 'scroll' && act.to === 'text');
    if (!act || reads || act.kind === 'dialog') return;
    const ms = Math.round(measuredMs - PAUSE_FACTOR * (this.#view.pausedMs - this.#pausedBefore));
    if (ms >= (this.longestMs ?? NOTICEABLE_MS)) this.longestMs = ms;
  }
}
