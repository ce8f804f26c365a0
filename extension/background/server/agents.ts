// The connected agents, and what the worker remembers for each.
import QuickLRU from 'quick-lru';
import browser from 'webextension-polyfill';
import * as z from 'zod';
import type { AgentInfo, Scope } from '../../../protocol/wire.ts';
import type { Clipboard } from '../../shared/clipboard.ts';
import { type Access, BrowserView } from '../access/browser-view.ts';
import { Signal } from '../model/signal.ts';
import type { TabInfo } from '../model/tab-info.ts';
import { Masks } from '../render/masks.ts';
import type { Caller } from '../tools/tool.ts';
import { TabSelection, tabChoiceSchema } from './tab-selection.ts';

const REMEMBERED_AGENTS = 100;

export class Agent implements Caller {
  readonly id: string;
  readonly name: string;
  readonly scope: Scope;
  readonly browser: BrowserView;
  readonly masks: Masks;
  readonly selection: TabSelection;
  /** What its running calls are doing, for the popup. */
  readonly activities = new Set<{ text: string; tabId(): number | undefined }>();
  lastTab: number | undefined;
  clipboard: Clipboard | undefined;
  /** Its client's root, while that waits for the user's approval. */
  wantedFolder: string | undefined;
  sawActive: number | undefined;
  /** The screen's count of moves when it last called. */
  sawMoves: number | undefined;

  constructor({ id, name, scope }: AgentInfo, access: Access, selection: TabSelection) {
    this.id = id;
    this.name = name;
    this.scope = scope;
    this.selection = selection;
    this.browser = new BrowserView(access, this);
    this.masks = new Masks(access.secrets, (site) => this.browser.reaches(site));
  }

  /** The tab that it is working in or last worked in, unless that has closed or left its reach. */
  busyTab(): Promise<TabInfo | undefined> {
    return this.browser.tab([...this.activities].at(-1)?.tabId() ?? this.lastTab);
  }
}

export class Agents {
  readonly left = new Signal<[agentId: string]>();
  readonly #connected = new Map<string, Agent>();
  /** Outlasts a connection, a host and this worker. */
  readonly #choices = new QuickLRU<string, z.infer<typeof tabChoiceSchema>>({ maxSize: REMEMBERED_AGENTS });
  readonly #access: Access;
  readonly #uiChanged: Signal;

  constructor(access: Access, uiChanged: Signal) {
    this.#access = access;
    this.#uiChanged = uiChanged;
  }

  get all(): Agent[] {
    return [...this.#connected.values()];
  }

  async restore(): Promise<void> {
    const { tabChoices } = await browser.storage.session.get('tabChoices');
    const stored = z.array(z.tuple([z.string(), tabChoiceSchema])).safeParse(tabChoices).data ?? [];
    for (const [id, choice] of stored) this.#choices.set(id, choice);
  }

  join(info: AgentInfo): Agent {
    const known = this.#connected.get(info.id);
    if (known?.scope.id === info.scope.id) return known;
    const unknown = info.returning ? { lost: true, unaware: true } : {};
    const selection = new TabSelection(this.#choices.get(info.id) ?? unknown, (choice) => {
      this.#choices.set(info.id, choice);
      void browser.storage.session.set({ tabChoices: [...this.#choices.entriesAscending()] });
    });
    const agent = new Agent(info, this.#access, selection);
    this.#connected.set(agent.id, agent);
    this.#uiChanged.emit();
    return agent;
  }

  leave(id: string): void {
    this.#connected.delete(id);
    this.left.emit(id);
    this.#uiChanged.emit();
  }
}
