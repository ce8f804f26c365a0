// The toolbar button's badge: the bridge's state, or for the tab in view an agent's mark or its errors.
import { ignore } from '../../../protocol/async.ts';
import { settings } from '../../shared/settings.ts';
import { counted } from '../../shared/text.ts';
import { agents } from '../agents/agent.ts';
import { link } from '../host.ts';
import { existingJournal } from '../journal/journal.ts';

interface Badge {
  text: string;
  color: string;
  title: string;
}

const [TEAL, AMBER, RED] = ['#0f766e', '#b45309', '#b91c1c'];

/** By tab; -1 is the badge for all. */
const shown = new Map<number, string>();

function bridgeBadge(): Badge {
  if (!settings.enabled) return { text: '', color: TEAL, title: 'Tabwire is off' };
  if (link.problem) return { text: '!', color: RED, title: `Tabwire: ${link.problem.title}` };
  if (settings.paused) return { text: 'II', color: AMBER, title: 'Tabwire: agents are paused' };
  return { text: '', color: TEAL, title: `Tabwire: ${counted(agents.size, 'agent')} connected` };
}

function tabBadge(tabId: number, general: Badge): Badge {
  if (general.text || !settings.enabled) return general;
  const driver = agents.values().find((agent) => agent.currentTab === tabId);
  if (driver) return { text: 'AI', color: TEAL, title: `Tabwire: ${driver.name} is using this tab` };
  const errors = existingJournal(tabId)?.console.counts.error ?? 0;
  return errors > 0
    ? {
        text: errors > 99 ? '99+' : `${errors}`,
        color: RED,
        title: `Tabwire: ${counted(errors, 'error')} on this page`,
      }
    : general;
}

function show(tabId: number | undefined, badge: Badge): void {
  if (shown.get(tabId ?? -1) === JSON.stringify(badge)) return;
  shown.set(tabId ?? -1, JSON.stringify(badge));
  const { text, color, title } = badge;
  Promise.all([
    chrome.action.setBadgeText({ tabId, text }),
    chrome.action.setBadgeBackgroundColor({ tabId, color }),
    chrome.action.setTitle({ tabId, title }),
  ]).catch(ignore);
}

/** Chrome resets a tab's badge when it navigates. */
export function forgetBadge(tabId: number): void {
  shown.delete(tabId);
}

export async function updateBadge(): Promise<void> {
  const general = bridgeBadge();
  show(undefined, general);
  for (const { id = -1 } of await chrome.tabs.query({ active: true })) show(id, tabBadge(id, general));
}
