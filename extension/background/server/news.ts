// What happened in a tab since the agent's last call there.

import type { TabView } from '../access/tab-view.ts';
import type { JournalSections } from '../actions/report.ts';
import type { News } from '../model/result.ts';
import { problemsSince } from '../page/console-report.ts';
import type { Pages } from '../page/pages.ts';
import { requestsAsNews } from '../page/request-report.ts';
import { Tracker } from '../page/tracker.ts';
import type { Agent } from './agents.ts';

const LISTED_ERRORS = 3;

async function userMovedTo(agent: Agent, tabId: number): Promise<News['userMovedTo']> {
  const { screen } = agent.browser;
  if (agent.sawMoves === screen.moves) return undefined;
  agent.sawMoves = screen.moves;
  const before = agent.sawActive;
  const active = await screen.activeTab();
  agent.sawActive = active?.id;
  // A workspace's agent hears only that the user has left its own tab.
  const concerns = agent.scope.kind === 'all' || before === tabId;
  if (!active || before === undefined || before === active.id || active.id === tabId || !concerns) return undefined;
  return (await agent.browser.tab(active.id))?.id ?? 'another tab';
}

/** Whether the page has changed since a reply of the agent's named work that was still open. */
export async function hasLateChanges(pages: Pages): Promise<boolean> {
  const { view } = pages;
  const canAnswer = !view.dialog && !view.loading.fetching && !view.wasSilent;
  if (!canAnswer || view.find(Tracker)?.leftOpen?.agentId !== view.agent.id) return false;
  const answers = await pages.inEvery((page) => page.call('shownSoFar')).catch(pages.logAndIgnore);
  return !!answers?.some(({ hasProgressed }) => hasProgressed);
}

export async function newsFor(agent: Agent, view: TabView, sectionsFor: JournalSections): Promise<News> {
  const since = view.journal.told ?? Number.POSITIVE_INFINITY;
  // What comes from here on is in an action's report, or else is news for the next call.
  const until = view.journal.markTold();
  const news = {
    updates: view.journal.updates(since),
    isBuilding: view.journal.isBuildOverdue,
    requests: await requestsAsNews(view, since),
    problems: await problemsSince(view, since, 'as news', LISTED_ERRORS),
    userMovedTo: await userMovedTo(agent, view.id),
  };
  return { ...news, journalSections: sectionsFor({ since, until, isNews: true, problems: news.problems }) };
}
