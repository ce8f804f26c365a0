// Gets a tab ready for a handler.
import { ignore, within } from '../../protocol/async.ts';
import { type ToolName, tools } from '../../protocol/tools.ts';
import { unknownTab, visibleTab } from './agents/choose-tab.ts';
import type { TabCall } from './call.ts';
import { awaitHotUpdate } from './journal/hot-updates.ts';
import { mainWorldOf } from './page/page.ts';
import { addressOf, mustReach } from './policy.ts';
import { gatherNews } from './reply/news.ts';
import type { Answer } from './reply/render.ts';
import { PageGone } from './tab/cdp.ts';
import { DialogOpen } from './tab/dialogs.ts';
import { loadIfUnloaded } from './tab/recovery.ts';

const READ_ATTEMPTS = 5;
const REPLAY_MS = 1500;
const WHOLE_PAGE_TOOLS: ToolName[] = ['snapshot', 'read_page'];

/** Has the tab to itself. After waiting in the queue, it may no longer be the agent's. */
export function inTurn<T>(call: TabCall, work: () => Promise<T>): Promise<T> {
  const { tab, agent, signal } = call;
  const queued = tab.busy;
  return tab.take(agent.scope, signal, async () => {
    const info = queued ? await visibleTab(agent.scope, tab.id) : call.info;
    if (!info) throw unknownTab(tab.id);
    call.info = info;
    tab.wasActive = info.active;
    return work();
  });
}

async function enter(call: TabCall): Promise<void> {
  const { tab } = call;
  mustReach(call.agent.scope, addressOf(call.info));
  await loadIfUnloaded(tab, call.info);
  await tab.ready();
  await awaitHotUpdate(tab);
  mainWorldOf(tab, tab.top);
}

export function onPage(call: TabCall, name: ToolName, run: () => Promise<Answer>): Promise<Answer> {
  const { kind } = tools[name];
  return inTurn(call, async () => {
    for (let attempt = 1; ; attempt++) {
      let started = false;
      try {
        // These two can wait for a page that is not there yet.
        const waits =
          (name === 'handle_dialog' && call.tab.dialog) || (name === 'wait_for' && call.tab.loading.fetching);
        if (!waits) await enter(call);
        await gatherNews(call, kind !== 'action' && !WHOLE_PAGE_TOOLS.includes(name));
        started = true;
        return await run();
      } catch (error) {
        // Only a read is ever repeated.
        if (!(error instanceof PageGone) || (started && kind !== 'read') || attempt === READ_ATTEMPTS) throw error;
      }
    }
  });
}

export async function onJournal(call: TabCall, run: () => Promise<Answer>): Promise<Answer> {
  const { tab, info, agent } = call;
  if (!info.discarded && !tab.dialog) {
    await tab.connection.attach().catch(ignore);
    // Messages that the page has sent or is replaying come before this answer.
    if (tab.connection.attached && !tab.loading.fetching)
      await within(REPLAY_MS, tab.connection.root.send('Runtime.getIsolateId').catch(ignore));
  }
  await gatherNews(call, false);
  if (tab.dialog) call.about?.news.push(new DialogOpen(tab.dialog, agent.scope).message);
  return run();
}
