// "Send to agent": the user's report on a page, kept for `read_report`.
import { ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { REPLY_CHARS } from '../../../protocol/limits.ts';
import { ALL_TABS, type Scope } from '../../../protocol/wire.ts';
import { settings } from '../../shared/settings.ts';
import { clipCounting } from '../../shared/text.ts';
import { visibleTab } from '../agents/choose-tab.ts';
import type { Handler } from '../call.ts';
import { host } from '../host.ts';
import { hasFailed } from '../journal/network.ts';
import { pageOf } from '../page/page.ts';
import { capture } from '../pictures/capture.ts';
import { concealedAreas } from '../pictures/overlays.ts';
import { addressOf, mustReach } from '../policy.ts';
import { consoleLines, mayRead } from '../reply/console.ts';
import { Masks, unmark } from '../reply/masks.ts';
import { block, render, type Section, tabLine } from '../reply/render.ts';
import { reportedRequests } from '../reply/requests.ts';
import { driverOf, release } from '../tab/drivers.ts';
import type { Tab } from '../tab/tab.ts';

const LISTED_ERRORS = 15;
const PICTURE_MS = 5000;
const NOTE_CHARS = 4000;

/** The popup closes while the user picks an element, so what they have written waits here. */
export const drafts = new Map<number, { note: string; element?: string }>();
const reports = new Map<string, { sections: Section[]; png?: string }>();

/** Attaches for the user's own sake, and lets go again unless an agent has the tab. */
export async function visiting<T>(tabId: number, work: (tab: Tab) => Promise<T>): Promise<T> {
  const info = await visibleTab(ALL_TABS, tabId);
  if (!info) throw new TabwireError('This page is out of reach of agents.');
  mustReach(ALL_TABS, addressOf(info));
  const tab = driverOf(tabId);
  const wasAttached = tab.connection.attached;
  try {
    await tab.connection.attach();
    await tab.answers();
    return await work(tab);
  } finally {
    if (!wasAttached && !tab.busy) await release(tab);
  }
}

function picture(tab: Tab): Promise<string | undefined> {
  const taken = tab.take(ALL_TABS, AbortSignal.timeout(PICTURE_MS), async () => {
    await tab.ready();
    const view = await (await pageOf(tab)).call('viewMetrics');
    return (await capture(tab, view, view.visible, { concealed: await concealedAreas(tab), labels: [] })).png;
  });
  return taken.catch(ignore);
}

export async function pickElement(tabId: number, note: string): Promise<void> {
  drafts.set(tabId, { note });
  await chrome.scripting.executeScript({ target: { tabId }, files: ['picker.js'] });
  const func = () => (globalThis as unknown as { tabwirePick(): Promise<string | null> }).tabwirePick();
  chrome.scripting
    .executeScript({ target: { tabId }, func })
    .then(([picked]) => {
      drafts.set(tabId, { note, element: picked?.result ?? undefined });
      return chrome.action.openPopup();
    })
    .catch(ignore);
}

/** Gives the prompt that the user pastes to their agent. */
export function sendReport(tabId: number, scope: Scope, note: string): Promise<string> {
  return visiting(tabId, async (tab) => {
    const info = await chrome.tabs.get(tabId);
    const png = await picture(tab);
    const file = png && scope.kind !== 'remote' && (await host().request('savePicture', { png }));
    const { console: messages, network } = tab.journal;
    // The user is sending this page, not all that the tab has shown.
    const site = new URL(addressOf(info)).origin;
    const fromHere = (entry: { sites: string[] }) =>
      mayRead(ALL_TABS, entry) && entry.sites.some((each) => URL.parse(each)?.origin === site);
    const errors = messages.problems.entries
      .filter((entry) => entry.level === 'error' && fromHere(entry))
      .slice(-LISTED_ERRORS);
    const failed = network.requests.entries.filter((request) => hasFailed(request) && fromHere(request)).slice(-10);
    const { element } = drafts.get(tabId) ?? {};
    const sections = [
      tabLine(ALL_TABS, info),
      `sent by the user at ${new Date().toLocaleTimeString('en-GB')}`,
      note.trim() && `their note:\n${clipCounting(note.trim(), NOTE_CHARS)}`,
      element && `picked element: ${element}`,
      block('console errors:', await consoleLines(tab, errors, true)) ?? 'no console errors',
      block(
        'failed requests:',
        (await within(PICTURE_MS, reportedRequests(tab, failed, { scope: ALL_TABS, pageUrl: addressOf(info) }))) ?? [],
      ),
      file && `screenshot: ${file}`,
    ];
    reports.set(scope.id, { sections, png });
    drafts.delete(tabId);
    const masks = new Masks();
    const { text } = render(
      { sections },
      (section) => (settings.maskSecrets ? masks.apply(section) : unmark(section)),
      REPLY_CHARS,
    );
    return `Please look into this page in my browser. Tabwire's read_report tool has this report with its picture.\n\n${text}\n`;
  });
}

export const readReport: Handler<'read_report'> = {
  on: 'browser',
  async run({ agent }) {
    const report = reports.get(agent.scope.id);
    if (!report)
      return {
        sections: ['The user has sent you no report. They can send one with "Send to agent" in the Tabwire popup.'],
      };
    return { sections: report.sections, images: report.png ? [report.png] : undefined };
  },
};
