// The toolbar button's badge. It shows Tabwire's state, or for the tab in view an agent's mark or its count of errors.
import browser from 'webextension-polyfill';
import { ignore } from '../../../../protocol/async.ts';
import { counted } from '../../../shared/text.ts';
import { queryTabs } from '../../browser/tabs.ts';
import { errorCount } from '../../observe/current-page.ts';
import type { WorkerParts } from '../worker-parts.ts';

interface BadgeState {
  text: string;
  color: string;
  title: string;
}

const [TEAL, AMBER, RED] = ['#0f766e', '#b45309', '#b91c1c'];

export class Badge {
  readonly #worker: WorkerParts;
  /** By tab; undefined is the badge for all. */
  readonly #shown = new Map<number | undefined, string>();

  constructor(worker: WorkerParts) {
    this.#worker = worker;
  }

  /** Chrome resets a tab's badge when it navigates. */
  forget(tabId: number): void {
    this.#shown.delete(tabId);
  }

  async update(): Promise<void> {
    const general = this.#forBridge();
    this.#show(undefined, general);
    const busy = this.#worker.agents.all.map(async (agent) => [(await agent.busyTab())?.id, agent.name] as const);
    const agentIn = new Map(await Promise.all(busy));
    for (const { id } of await queryTabs({ active: true })) this.#show(id, this.#forTab(id, agentIn.get(id), general));
  }

  #forBridge(): BadgeState {
    const { settings, store, host, agents } = this.#worker;
    if (!settings.enabled && !store.isNewer) return { text: '', color: TEAL, title: 'Tabwire is off' };
    if (host.problem) return { text: '!', color: RED, title: `Tabwire: ${host.problem.title}` };
    if (settings.paused) return { text: 'II', color: AMBER, title: 'Tabwire: agents are paused' };
    const asker = agents.all.find(({ wantedFolder }) => wantedFolder);
    if (asker) return { text: '?', color: AMBER, title: `Tabwire: ${asker.name} asks for its project's folder` };
    const connected = agents.all.filter(({ quietSince }) => !quietSince);
    return { text: '', color: TEAL, title: `Tabwire: ${counted(connected.length, 'agent')} connected` };
  }

  #forTab(tabId: number, agent: string | undefined, general: BadgeState): BadgeState {
    const { settings, journals } = this.#worker;
    if (general.text || !settings.enabled) return general;
    if (agent) return { text: 'AI', color: TEAL, title: `Tabwire: ${agent} is using this tab` };
    const journal = journals.existing(tabId);
    const errors = journal ? errorCount(journal) : 0;
    if (errors === 0) return general;
    return {
      text: errors > 99 ? '99+' : `${errors}`,
      color: RED,
      title: `Tabwire: ${counted(errors, 'error')} on this page`,
    };
  }

  #show(tabId: number | undefined, look: BadgeState): void {
    if (this.#shown.get(tabId) === JSON.stringify(look)) return;
    this.#shown.set(tabId, JSON.stringify(look));
    const { text, color, title } = look;
    Promise.all([
      browser.action.setBadgeText({ tabId, text }),
      browser.action.setBadgeBackgroundColor({ tabId, color }),
      browser.action.setTitle({ tabId, title }),
    ]).catch(ignore);
  }
}
