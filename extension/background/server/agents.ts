// The connected agents, and the state of each, which outlasts its connection.

import QuickLRU from 'quick-lru';
import browser from 'webextension-polyfill';
import * as z from 'zod';
import type { AgentInfo, Scope } from '../../../protocol/wire.ts';
import type { Clipboard } from '../../shared/page-protocol.ts';
import { writeStoredState } from '../../shared/stored-state.ts';
import { type Access, BrowserView } from '../access/browser-view.ts';
import { SessionCopy } from '../browser/session-copy.ts';
import { StoredCounter } from '../browser/stored-counter.ts';
import { Signal } from '../model/signal.ts';
import type { TabInfo } from '../model/tab-info.ts';
import { Masks } from '../secrets/masks.ts';
import type { Caller } from '../tools/tool.ts';
import { AgentState, type SetUp, setUpSchema, type WorkerState } from './agent-state.ts';
import type { TabChoice } from './choose-tab.ts';
import { TabSelection } from './choose-tab.ts';
import type { Feature } from './feature.ts';
import type { Turns } from './turns.ts';

const REMEMBERED_AGENTS = 100;
/** Part of the stored format. */
const STORAGE_KEY = 'setUp';
const storedSchema = z.array(z.tuple([z.string(), z.array(setUpSchema)]));

export class Agent implements Caller {
  readonly id: string;
  readonly name: string;
  readonly scope: Scope;
  readonly browser: BrowserView;
  readonly state: AgentState;
  /** What its running calls are doing, for the popup. */
  readonly activities = new Set<{ text: string; tabId(): number | undefined }>();
  lastTab: number | undefined;
  /** The project folder that its client names, while the user has yet to approve that. */
  wantedFolder: string | undefined;
  readonly declinedFolders = new Set<string>();
  /** That folder, once the user has approved it. */
  approvedFolder: string | undefined;
  /** The project that it was started in. */
  folder: string | undefined;
  /** Since when it has had no connection open. It may have quit. */
  quietSince: number | undefined;
  sawActive: number | undefined;
  /** How often the user had moved between tabs when the agent last called. */
  sawMoves: number | undefined;

  constructor({ id, name, scope, folder }: AgentInfo, access: Access, state: AgentState) {
    this.folder = folder;
    this.id = id;
    this.name = name;
    this.scope = scope;
    this.state = state;
    this.browser = new BrowserView(access, this);
  }

  get masks(): Masks {
    return this.state.masks;
  }

  get selection(): TabSelection {
    return this.state.selection;
  }

  get clipboard(): Clipboard | undefined {
    return this.state.clipboard;
  }

  set clipboard(clipboard: Clipboard | undefined) {
    this.state.clipboard = clipboard;
  }

  noteApprovals(folders: string[]): void {
    this.approvedFolder = folders.find((folder) => folder === this.wantedFolder || folder === this.approvedFolder);
    if (this.approvedFolder) this.wantedFolder = undefined;
  }

  /** The project of an agent that reaches all tabs. */
  get projectFolder(): string | undefined {
    return this.scope.kind === 'all' ? (this.folder ?? this.approvedFolder) : undefined;
  }

  /**
   * The name under which the popup offers it to the user. A workspace's agents share one. An agent with all tabs has
   * one of its own, which the next run of its client in that folder takes over.
   */
  get inboxId(): string {
    if (this.scope.kind !== 'all') return this.scope.id;
    return `all:${this.folder ? JSON.stringify([this.name, this.folder]) : this.id}`;
  }

  /** The tab that it is working in or last worked in, unless that has closed or left its reach. */
  busyTab(): Promise<TabInfo | undefined> {
    return this.browser.tab([...this.activities].at(-1)?.tabId() ?? this.lastTab);
  }
}

type AgentsParts = Access & { turns: Turns; features: Feature[] };

export class Agents {
  readonly left = new Signal<[agentId: string]>();
  readonly #connected = new Map<string, Agent>();
  /** Agents that have left. They come back after a restart of the host, or with the next `tabwire call`. */
  readonly #away = new QuickLRU<string, Agent>({ maxSize: 20 });
  readonly #choices = new QuickLRU<string, TabChoice>({ maxSize: REMEMBERED_AGENTS });
  readonly #choicesCopy = new SessionCopy('tabChoices', () => [...this.#choices.entriesAscending()]);
  /**
   * What each agent takes to be in force. Unlike the things themselves this is on disk, so that their loss can be
   * named.
   */
  readonly #setUp = new QuickLRU<string, SetUp[]>({ maxSize: REMEMBERED_AGENTS });
  /**
   * One counter for all agents: a conversation may go on under a new agent id, and its old masks must not get new
   * meanings.
   */
  readonly #maskNumbers = new StoredCounter('masks');
  readonly #parts: AgentsParts;
  readonly #uiChanged: Signal;
  #isChanged = false;

  constructor(parts: AgentsParts, uiChanged: Signal) {
    this.#parts = parts;
    this.#uiChanged = uiChanged;
    browser.tabs.onReplaced.addListener((_, oldId) => this.#forgetTab(oldId, false));
    browser.tabs.onRemoved.addListener((tabId, { isWindowClosing }) => this.#forgetTab(tabId, isWindowClosing));
  }

  get all(): Agent[] {
    return [...this.#connected.values()];
  }

  async restore(): Promise<void> {
    const [choices, stored] = await Promise.all([
      this.#choicesCopy.read(),
      browser.storage.local.get(STORAGE_KEY),
      this.#maskNumbers.restore(),
    ]);
    for (const [id, choice] of choices ?? []) this.#choices.set(id, choice);
    for (const [id, setUp] of storedSchema.safeParse(stored[STORAGE_KEY]).data ?? []) this.#setUp.set(id, setUp);
  }

  /** Call before each reply, so that whatever the reply confirms can be named as lost after a restart. */
  async save(): Promise<void> {
    await this.#choicesCopy.flush();
    if (!this.#isChanged) return;
    this.#isChanged = false;
    await writeStoredState({ [STORAGE_KEY]: [...this.#setUp.entriesAscending()] });
  }

  join(info: AgentInfo): Agent {
    const known = this.#connected.get(info.id);
    if (known?.scope.id === info.scope.id) {
      if (known.quietSince || known.folder !== info.folder) this.#uiChanged.emit();
      return Object.assign(known, { folder: info.folder, quietSince: undefined });
    }
    const away = this.#away.get(info.id);
    const agent = new Agent(info, this.#parts, away?.scope.id === info.scope.id ? away.state : this.#stateFor(info));
    this.#away.delete(agent.id);
    this.#connected.set(agent.id, agent);
    this.#uiChanged.emit();
    return agent;
  }

  leave(id: string): void {
    const agent = this.#connected.get(id);
    if (agent) this.#away.set(id, agent);
    this.#connected.delete(id);
    this.left.emit(id);
    this.#uiChanged.emit();
  }

  /** An agent that is not connected, for when the popup itself works in a tab. */
  guest(info: AgentInfo): Agent {
    return new Agent(info, this.#parts, this.#stateFor(info));
  }

  #forgetTab(tabId: number, isWindowClosing: boolean): void {
    for (const { state } of [...this.all, ...this.#away.values()]) state.forgetTab(tabId);
    // The worker may be stopped before the next reply. But a window that closes may be the browser quitting, after
    // which the agent must still be told of its losses. So that waits for a reply, which shows that the browser runs on.
    if (!isWindowClosing) void this.save();
  }

  #stateFor(info: AgentInfo): AgentState {
    const { policy, secrets, turns, features } = this.#parts;
    const unknown = info.returning ? { lost: true, unaware: true } : {};
    const selection = new TabSelection(this.#choices.get(info.id) ?? unknown, (choice) => {
      this.#choices.set(info.id, choice);
      this.#choicesCopy.saveSoon();
    });
    const masks = new Masks(
      secrets,
      (site) => policy.reaches(info.scope, site),
      () => this.#maskNumbers.next(),
    );
    const worker: WorkerState = {
      inForce: (tabId, agent) => this.#inForce(tabId, agent),
      nameOf: (kind) => features.find(({ setUp }) => setUp?.kind === kind)?.setUp?.name,
      isBusy: (tabId) => !!turns.holder(tabId),
      changed: () => {
        this.#setUp.set(info.id, state.stored);
        this.#isChanged = true;
      },
    };
    const state = new AgentState(info, worker, { masks, selection, stored: this.#setUp.get(info.id) ?? [] });
    return state;
  }

  #inForce(tabId: number | undefined, agent: AgentInfo): string[] {
    const { tabs, secrets, policy, features } = this.#parts;
    const inCore =
      tabId === undefined
        ? [secrets.passwordSites.some((site) => policy.reaches(agent.scope, site)) && 'passwords']
        : (tabs.existing(tabId)?.plugins.running.map((plugin) => plugin.setUpBy?.(agent.id)) ?? []);
    const inFeatures = features.map(({ setUp }) => setUp?.isInForce?.(agent, tabId) && setUp.kind);
    return [...inCore, ...inFeatures].filter((kind) => typeof kind === 'string');
  }
}
