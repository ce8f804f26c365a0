// The popup's part about the tab that it was opened on: its console, and sending it to an agent.
import browser from 'webextension-polyfill';
import { ignore } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { REPLY_CHARS } from '../../../../protocol/limits.ts';
import { ALL_TABS, type Scope } from '../../../../protocol/wire.ts';
import type { PageState } from '../../../shared/ui.ts';
import { isMessage } from '../../model/message.ts';
import { addressOf } from '../../model/tab-info.ts';
import { capture } from '../../page/capture.ts';
import { locateMessages } from '../../page/messages.ts';
import { messagePhrase } from '../../render/console.ts';
import { renderReply } from '../../render/reply.ts';
import { unmasked, writeEntry } from '../../render/write.ts';
import { composeReport, type Draft } from '../../tools/user-reports.ts';
import { Agent } from '../agents.ts';
import type { CallInTab } from '../call-in-tab.ts';
import { RunningCall } from '../running-call.ts';
import { TabSelection } from '../tab-selection.ts';
import type { WorkerParts } from '../worker.ts';

const LISTED_MESSAGES = 100;
const VISIT_MS = 5000;

async function picture(tab: CallInTab): Promise<string> {
  const { pages } = tab;
  await tab.takeTurn();
  await pages.ready();
  const metrics = await (await pages.of()).call('viewMetrics');
  return (await capture(pages, metrics, metrics.visible)).base64;
}

export class ThisTab {
  /** The popup closes while the user picks an element, so what they have written waits here. */
  readonly drafts = new Map<number, Draft>();
  readonly #worker: WorkerParts;

  constructor(worker: WorkerParts) {
    this.#worker = worker;
  }

  async state(tabId: number, withMessages: boolean): Promise<PageState> {
    const { recorder, tabs, journals } = this.#worker;
    const draft = this.drafts.get(tabId) ?? { note: '' };
    const state = await this.#visit(tabId, async (tab): Promise<PageState> => {
      const { view } = tab;
      const journal = journals.of(tabId);
      const isKept = () =>
        recorder.isRecorded(addressOf(view.info)) ||
        !!tabs.existing(tabId)?.connection.attached ||
        journal.attachedAt > journal.loadedAt;
      if (withMessages && !isKept()) await tab.prepareJournal();
      const all = withMessages ? view.journal.messages() : [];
      const latest = all.slice(all.findLastIndex(({ kind }) => kind === 'navigation') + 1).filter(isMessage);
      const messages = await locateMessages(view, latest.slice(-LISTED_MESSAGES));
      const { error, warning, info, debug } = journal.console.counts;
      return {
        recorded: isKept(),
        counts: { errors: error, warnings: warning, logs: info + debug },
        messages: messages.map((each) => ({
          level: each.level,
          text: writeEntry(messagePhrase(each, true), unmasked),
        })),
        draft,
      };
    });
    const counts = { errors: 0, warnings: 0, logs: 0 };
    return state ?? { barred: 'Agents cannot use this page.', recorded: false, counts, messages: [], draft };
  }

  async pickElement(tabId: number, note: string): Promise<void> {
    this.drafts.set(tabId, { note });
    await browser.scripting.executeScript({ target: { tabId }, files: ['picker.js'] });
    const func = () => (globalThis as unknown as { tabwirePick(): Promise<string | null> }).tabwirePick();
    browser.scripting
      .executeScript({ target: { tabId }, func })
      .then(([picked]) => {
        this.drafts.set(tabId, { note, element: picked?.result ?? undefined });
        return browser.action.openPopup();
      })
      .catch(ignore);
  }

  /** Gives the prompt that the user pastes to their agent. */
  async sendReport(tabId: number, scope: Scope, note: string): Promise<string> {
    const { host, reports } = this.#worker;
    const prompt = await this.#visit(tabId, async (tab) => {
      await tab.prepareJournal();
      const png = await picture(tab).catch(tab.pages.carryOn);
      const file = png && scope.kind !== 'remote' ? await host.connected.request('savePicture', { png }) : undefined;
      const draft = { ...this.drafts.get(tabId), note };
      const report = await composeReport(tab.pages, tab.call.browser.summary(tab.view.info), draft, { png, file });
      reports.set(scope.id, report);
      this.drafts.delete(tabId);
      const { text } = renderReply(undefined, { sections: report.sections }, tab.call.mask, REPLY_CHARS);
      return `Please look into this page in my browser. Tabwire's read_report tool has this report with its picture.\n\n${text}\n`;
    });
    if (!prompt) throw new TabwireError('This page is out of reach of agents.');
    return prompt;
  }

  /** The user looks as an agent with all tabs would, and then leaves. Undefined if none could. */
  async #visit<T>(tabId: number, work: (tab: CallInTab) => Promise<T>): Promise<T | undefined> {
    const worker = this.#worker;
    const agent = new Agent({ id: crypto.randomUUID(), name: 'popup', scope: ALL_TABS }, worker, new TabSelection({}));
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
}
