// The reports that the user is writing. The popup closes at any click beside it, and Chrome may stop the worker,
// so they wait in the browser's memory until they are sent.

import browser from 'webextension-polyfill';
import { ignore, within } from '../../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../../protocol/errors.ts';
import { REPLY_CHARS } from '../../../../protocol/limits.ts';
import { ALL_TABS, type Scope } from '../../../../protocol/wire.ts';
import type { Picked } from '../../../shared/picks.ts';
import { type Draft, draftSchema, MAX_PICKS, type Sent } from '../../../shared/ui-messages.ts';
import { capture } from '../../page/capture.ts';
import { renderReply } from '../../render/reply.ts';
import type { CallInTab } from '../../server/call-in-tab.ts';
import { visitAsUser } from '../../server/popup/this-tab.ts';
import type { WorkerParts } from '../../server/worker-parts.ts';
import { composeReport } from './compose-report.ts';
import type { UserReports } from './inboxes.ts';
import { Picking } from './picking.ts';

/** If the page is stuck, the report goes without its picture and its refs. */
const PAGE_MS = 5000;

async function picture(tab: CallInTab): Promise<string> {
  const { pages } = tab;
  // An agent's call may be waiting for the user, so the report does not queue behind it.
  if (!tab.call.services.turns.holder(tab.view.id)) await tab.takeTurn();
  await pages.ready();
  const metrics = await (await pages.of()).call('viewMetrics');
  return (await capture(pages, metrics, metrics.visible)).base64;
}

async function focusPage({ view }: CallInTab): Promise<void> {
  await view.attach();
  await view.sendToBrowser('Page.bringToFront');
}

const keyOf = (tabId: number): string => `draft:${tabId}`;

export class Drafts {
  readonly #worker: WorkerParts;
  readonly #reports: UserReports;
  #picking: Picking | undefined;

  constructor(worker: WorkerParts, reports: UserReports) {
    this.#reports = reports;
    this.#worker = worker;
  }

  async of(tabId: number): Promise<Draft> {
    const kept = await browser.storage.session.get(keyOf(tabId));
    return draftSchema.safeParse(kept[keyOf(tabId)]).data ?? { note: '', picks: [] };
  }

  save(tabId: number, draft: Draft): Promise<void> {
    return browser.storage.session.set({ [keyOf(tabId)]: draft });
  }

  forget(tabId: number): Promise<void> {
    return browser.storage.session.remove(keyOf(tabId));
  }

  /** Resolves once the user can pick. The popup is opened again when they have. */
  async pickElement(tabId: number, byKeyboard: boolean): Promise<void> {
    if ((await this.of(tabId)).picks.length >= MAX_PICKS)
      throw new TabwireError(`A report takes ${MAX_PICKS} elements. Send this one, and start another.`);
    await this.#picking?.stop();
    const picking = new Picking(tabId);
    this.#picking = picking;
    await picking.start().catch(async (error: unknown) => {
      await picking.stop();
      throw new TabwireError(`Nothing can be picked on this page (${messageOf(error)}). Describe it in the note.`);
    });
    // A popup that was opened from the toolbar hands the focus back there, and only the debugger can move it to the page.
    if (byKeyboard) visitAsUser(this.#worker, tabId, focusPage).catch(ignore);
    void picking.outcome.then(async (picked) => {
      if (picked === 'stopped') return;
      if (picked) await this.#add(tabId, picked);
      browser.action.openPopup().catch(ignore);
    });
  }

  async send(tabId: number, scope: Scope, inboxId: string): Promise<Sent> {
    const { host, workspaces, agents, uiChanged } = this.#worker;
    await this.#picking?.stop();
    const made = await visitAsUser(this.#worker, tabId, async (tab) => {
      await tab.prepareJournal();
      const png = await within(PAGE_MS, picture(tab).catch(tab.pages.logAndIgnore));
      const file = png && scope.kind !== 'remote' ? await host.connected.request('savePicture', { png }) : undefined;
      const summary = tab.call.browser.summary(tab.view.info);
      const report = await composeReport(tab.pages, summary, await this.of(tabId), { png, file });
      return { report, text: renderReply(undefined, { sections: report.sections }, tab.call.mask, REPLY_CHARS).text };
    });
    if (!made) throw new TabwireError('This page is out of reach of agents.');
    if (scope.kind !== 'all' && workspaces.ownerOf(tabId)?.id !== scope.id) await workspaces.give(tabId, scope, 'lent');
    const { unread, dropped } = this.#reports.add(inboxId, made.report);
    await this.save(tabId, { note: '', picks: [], scopeId: inboxId });
    uiChanged.emit();
    const readers = agents.all.filter((agent) => [agent.scope.id, agent.inboxId].includes(inboxId));
    return {
      prompt: `Please look into this page in my browser. Tabwire's read_report tool has this report with its picture.\n\n${made.text}\n`,
      receivers: readers.filter(({ quietSince }) => !quietSince).map(({ name }) => name),
      quiet: readers.filter(({ quietSince }) => quietSince).map(({ name }) => name),
      unread,
      dropped,
    };
  }

  async #add(tabId: number, picked: Picked): Promise<void> {
    const draft = await this.of(tabId);
    if (!picked.sites.every((site) => this.#worker.policy.reaches(ALL_TABS, site))) {
      await this.save(tabId, {
        ...draft,
        problem: 'That element is in a frame that agents cannot use, so it was left out.',
      });
    } else if (!draft.picks.some(({ key }) => key === picked.key)) {
      await this.save(tabId, { ...draft, picks: [...draft.picks, { ...picked, note: '' }] });
    }
  }
}
