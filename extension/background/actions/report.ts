// Gathers what an action has caused: from the journals first, and from the page with the room that is left.
import { DialogOpen } from '../cdp/dialogs.ts';
import type { PageReport } from '../model/elements.ts';
import { PageGone } from '../model/errors.ts';
import type { Report } from '../model/step.ts';
import { type ChangeOptions, pageChanges, wholePage } from '../page/changes.ts';
import { problemsSince } from '../page/console-report.ts';
import type { Pages } from '../page/pages.ts';
import { reportRequests } from '../page/request-report.ts';
import { errorPhrase } from '../render/reply.ts';
import { reportSections } from '../render/report.ts';
import { measure } from '../render/write.ts';
import type { WaitResult } from './settle.ts';
import { namedWork } from './unfinished.ts';

export type Show = 'changes' | 'page' | 'nothing';

interface Look extends ChangeOptions {
  show: Show | undefined;
}

const LISTED_PROBLEMS = 6;
const ATTEMPTS = 3;

async function lookAtPage(pages: Pages, look: Look): Promise<PageReport | undefined> {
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
      // The action itself has happened, whatever became of the look at the page.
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
  look: Look,
): Promise<Report> {
  const { view } = pages;
  const { journal } = view;
  await journal.untilRead(mark);
  const all = journal.requests(Math.min(mark, waitMark));
  // Those of an earlier action that its reply has told the outcome of are not listed again.
  const sent = all.filter(({ sequence, answerMark = Infinity }) => Math.max(sequence, answerMark) > mark);
  const updates = journal.updates(mark).filter(({ kind }) => kind !== 'load' && kind !== 'reload');
  const hits = journal.hits(mark);
  journal.markTold();
  const [requests, problems] = await Promise.all([
    reportRequests(view, sent, view.hasPage ? view.top.url : '', brief),
    problemsSince(view, mark, 'in a report', LISTED_PROBLEMS),
    ...view.hooks.map((feature) => feature.beforeReport?.()),
  ]);
  const open = { open: namedWork(wait.open, all), isUnfinished: wait.ending === 'unfinished' };
  const report = { effects, updates, requests, problems, hits, ...open };
  const page = await lookAtPage(pages, { ...look, budget: look.budget - measure(...reportSections(report)) });
  return { ...report, page, dialog: view.dialog };
}
