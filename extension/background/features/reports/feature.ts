// "Send to agent": the user writes a report on a page in the popup, and an agent reads it with read_report.

import browser from 'webextension-polyfill';
import type { Scope } from '../../../../protocol/wire.ts';
import { ALL_TABS } from '../../../../protocol/wire.ts';
import type { Feature } from '../../server/feature.ts';
import { workspaceWithId } from '../../server/popup/server.ts';
import type { WorkerParts } from '../../server/worker-parts.ts';
import { Drafts } from './drafts.ts';
import { readReport, UserReports } from './inboxes.ts';

function scopeOfInbox(worker: WorkerParts, inboxId: string): Scope {
  const hasAllTabs = worker.agents.all.some((agent) => agent.scope.kind === 'all' && agent.inboxId === inboxId);
  return inboxId === ALL_TABS.id || hasAllTabs ? ALL_TABS : workspaceWithId(worker, inboxId);
}

export function reports(worker: WorkerParts) {
  const inboxes = new UserReports();
  const drafts = new Drafts(worker, inboxes);
  browser.tabs.onRemoved.addListener((tabId) => void drafts.forget(tabId));
  return {
    tools: { read_report: readReport(inboxes) },
    popup: {
      draft: ({ tabId }) => drafts.of(tabId),
      saveDraft: ({ tabId, draft }) => drafts.save(tabId, draft),
      pickElement: ({ tabId, byKeyboard }) => drafts.pickElement(tabId, byKeyboard),
      sendReport: ({ tabId, scopeId }) => drafts.send(tabId, scopeOfInbox(worker, scopeId), scopeId),
    },
    notices: (agent) => inboxes.tell(agent),
    restore: () => inboxes.restore(),
    forget: () => inboxes.clear(),
  } satisfies Feature;
}
