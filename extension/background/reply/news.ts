// What happened in a tab since the agent's last call there.
import { counted, quote } from '../../shared/text.ts';
import { changeSections } from '../action/changes.ts';
import { activeTab, screen } from '../agents/screen.ts';
import type { TabCall } from '../call.ts';
import type { Update } from '../journal/journal.ts';
import { isVisibleTo } from '../policy.ts';
import type { Tab } from '../tab/tab.ts';
import { problemLines } from './console.ts';
import { block, type Section } from './render.ts';

const LISTED_ERRORS = 3;

export function updatesSince(tab: Tab, sequence: number | undefined): Update[] {
  return sequence === undefined ? [] : tab.journal.updates.entries.filter((update) => update.sequence > sequence);
}

export function updateLines(updates: Update[]): string[] {
  const has = (kind: Update['kind']) => updates.some((update) => update.kind === kind);
  const files = [...new Set(updates.flatMap(({ detail }) => (detail ? quote(detail.slice(0, 100)) : [])))];
  return [
    has('load') ? 'the tab loaded another page' : has('reload') && 'the page reloaded',
    has('hot update') && `a hot update came${files.length > 0 ? `: ${files.slice(0, 5).join(', ')}` : ''}`,
    updates.findLast(({ kind }) => kind !== 'load')?.kind === 'build error' &&
      'a hot update failed: the dev server reports a build error',
  ].filter((line) => typeof line === 'string');
}

async function userMoved({ agent, info }: TabCall): Promise<string | false> {
  if (agent.sawMoves === screen.moves) return false;
  agent.sawMoves = screen.moves;
  const before = agent.sawActive;
  const active = await activeTab();
  agent.sawActive = active?.id;
  // A workspace's agent hears only that the user has left its own tab.
  const concerns = agent.scope.kind === 'all' || before === info.id;
  if (!active || before === undefined || before === active.id || active.id === info.id || !concerns) return false;
  return `the user has moved to ${isVisibleTo(agent.scope, active) ? `tab ${active.id}` : 'another tab'}`;
}

/** With `showsUpdate`, a page that changed by itself is shown, since the tool's own answer will not show it. */
export async function gatherNews(call: TabCall, showsUpdate: boolean): Promise<void> {
  const { agent, tab, about } = call;
  const told = agent.told.get(tab.id);
  const updates = updatesSince(tab, told);
  if (!about || call.batch?.has(tab)) return;
  // What comes from here on is in an action's report, or else is news for the next call.
  agent.markTold(tab.id);
  about.updated ||= updates.length > 0;
  const moved = await userMoved(call);
  const errors = told === undefined ? [] : await problemLines(tab, agent.scope, told, false, LISTED_ERRORS);
  const news: Section[] = [
    block('since your last call:', [...updateLines(updates), ...errors, ...(moved ? [moved] : [])]),
  ];
  if (showsUpdate && updates.some(({ kind }) => kind !== 'load'))
    news.push(...(await changeSections(call, { maxChars: 6000 })));
  about.news.push(...news);
  call.room -= news.reduce(
    (sum, section) => sum + (typeof section === 'string' ? Math.ceil(section.length * 1.2) : 0),
    0,
  );
}

export function overridesLine({ emulation, interception: { mocks } }: Tab): Section {
  const patterns = mocks
    .slice(0, 5)
    .map(({ method, url }) => [method?.toUpperCase(), quote(url.slice(0, 100))].filter(Boolean).join(' '));
  const parts = [
    emulation.summary && `emulating ${emulation.summary}`,
    mocks.length > 0 && `${counted(mocks.length, 'mock')}: ${patterns.join(', ')}`,
  ];
  return parts.some(Boolean) && `active: ${parts.filter(Boolean).join('; ')}`;
}
