// What the popup shows of the tab that it was opened on.

import { ignore } from '../../../../protocol/async.ts';
import { REPLY_CHARS } from '../../../../protocol/limits.ts';
import { ALL_TABS } from '../../../../protocol/wire.ts';
import type { UiTabState } from '../../../shared/ui-messages.ts';
import type { TabView } from '../../access/tab-view.ts';
import { addressOf } from '../../model/tab-info.ts';
import { errorCount } from '../../observe/current-page.ts';
import { locateMessages } from '../../page/console-report.ts';
import { messagePhrase } from '../../render/console.ts';
import { unmasked, writeEntry } from '../../render/write.ts';
import type { CallInTab } from '../call-in-tab.ts';
import { RunningCall } from '../running-call.ts';
import type { WorkerParts } from '../worker-parts.ts';

const VISIT_MS = 20_000;
const LISTED_MESSAGES = 100;

/** Runs `work` in a tab for the user, with the reach of an agent that has all tabs. Undefined if the tab is beyond that. */
export async function visitAsUser<T>(
  worker: WorkerParts,
  tabId: number,
  work: (tab: CallInTab) => Promise<T>,
): Promise<T | undefined> {
  const agent = worker.agents.guest({ id: crypto.randomUUID(), name: 'popup', scope: ALL_TABS });
  const info = await agent.browser.tab(tabId);
  if (!info) return undefined;
  const signal = AbortSignal.timeout(VISIT_MS);
  const call = new RunningCall(worker, { agent, tool: 'popup', signal, maxChars: REPLY_CHARS, workingOn: ignore });
  try {
    const tab = call.visit(info);
    return tab.view.isOpen ? await work(tab) : undefined;
  } finally {
    call.end();
    await worker.tabs.existing(tabId)?.leave(agent.id);
  }
}

async function consoleLines(view: TabView): Promise<UiTabState['messages']> {
  const { messages, failed } = view.journal.currentPage();
  const logged = (await locateMessages(view, messages.slice(-LISTED_MESSAGES))).map((message) => {
    const { kind, level, time } = message;
    const text = writeEntry(messagePhrase(message, true), unmasked);
    // Messages from Chrome itself are not counted as errors, since only the debugger hears them and the count would
    // vary.
    const isRemark = kind === 'browser' || (kind === 'request' && level !== 'error');
    return isRemark ? { level: 'remark', time, text: `Chrome: ${text}` } : { level, time, text };
  });
  const requests = failed.map(({ method, url, status, failure, graphqlErrors, startedAt }) => ({
    level: 'error',
    time: startedAt,
    text: `${method} ${url} ${failure ?? status}${graphqlErrors ? ', with GraphQL errors' : ''}`,
  }));
  return [...logged, ...requests].sort((a, b) => a.time - b.time).slice(-LISTED_MESSAGES);
}

export async function pageState(worker: WorkerParts, tabId: number, withMessages: boolean): Promise<UiTabState> {
  const { tabs, journals, policy, remotes } = worker;
  const state = await visitAsUser(worker, tabId, async (tab): Promise<UiTabState> => {
    const journal = journals.of(tabId);
    const isKept = () =>
      !!journal.console.page.url ||
      !!tabs.existing(tabId)?.connection.attached ||
      journal.attachedAt > journal.loadedAt;
    if (withMessages && !isKept()) await tab.prepareJournal();
    const messages = withMessages ? await consoleLines(tab.view) : [];
    const { warning, info, debug } = journal.console.counts;
    return {
      identity: tab.call.browser.identityOf(tab.view.info)?.identity,
      recorded: isKept(),
      counts: { errors: errorCount(journal), warnings: warning, logs: info + debug },
      messages,
      unapproved: remotes.paired.flatMap(({ id, name }) => {
        const site = policy.siteToApprove({ kind: 'remote', id, name }, addressOf(tab.view.info));
        return site ? { id, name, site } : [];
      }),
    };
  });
  const counts = { errors: 0, warnings: 0, logs: 0 };
  return state ?? { barred: 'Agents cannot use this page.', recorded: false, counts, messages: [], unapproved: [] };
}
