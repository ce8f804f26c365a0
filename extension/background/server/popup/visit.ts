import { ignore } from '../../../../protocol/async.ts';
import { REPLY_CHARS } from '../../../../protocol/limits.ts';
import { ALL_TABS } from '../../../../protocol/wire.ts';
import type { CallInTab } from '../call-in-tab.ts';
import { RunningCall } from '../running-call.ts';
import type { WorkerParts } from '../worker.ts';

const VISIT_MS = 20_000;

/** The user looks at a tab as an agent with all tabs would, and then leaves. Undefined if none could. */
export async function visit<T>(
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
