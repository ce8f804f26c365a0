// A tab's journal as one agent may read it.

import { parseUrl } from '../../../protocol/address.ts';
import type { AgentInfo, Scope } from '../../../protocol/wire.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import type { JournalSpan } from '../model/console.ts';
import { isMessage } from '../model/console.ts';
import type { Body, RequestContents, RequestStatus, SeenRequest } from '../model/request.ts';
import type { Update } from '../model/step.ts';
import { requestBody, responseBody, responseBytes } from '../observe/bodies.ts';
import { sourceOf } from '../observe/console-events.ts';
import type { ConsoleEntry, NewEntry } from '../observe/console-journal.ts';
import { failedRequests, pageMessages } from '../observe/current-page.ts';
import type { Journal } from '../observe/journal.ts';
import type { JournalRequest } from '../observe/network-journal.ts';
import type { SubViewParts } from './frames-view.ts';
import type { Policy } from './policy.ts';

/** A page may call sites that the agent may not reach. What they answer, with the user's cookies, stays unseen. */
export function seenRequest(policy: Policy, scope: Scope, request: JournalRequest): SeenRequest | undefined {
  const { source, requestBody, failedBody, reading, messages, ...facts } = request;
  const { url, redirectTo, sites } = request;
  if (!sites.every((site) => policy.reaches(scope, site)) || policy.isBlocked(url)) return undefined;
  const seen: SeenRequest =
    redirectTo && !policy.reaches(scope, redirectTo)
      ? { ...facts, redirectTo: undefined, redirectsOutOfReach: true, responseHeaders: undefined }
      : facts;
  if (policy.reaches(scope, (request.sentTo ?? url).replace(/^ws/, 'http'))) return seen;
  const { requestHeaders, responseHeaders, heldBack, rejected, operations, graphqlErrors, ...outcome } = seen;
  if (scope.kind !== 'remote')
    return { ...outcome, graphqlErrors: graphqlErrors && { count: graphqlErrors.count }, withheld: 'contents' };
  const { id, sequence, method, type, startedAt, initiator, background } = request;
  const origin = parseUrl(url)?.origin ?? '';
  return {
    id,
    sequence,
    method,
    type,
    startedAt,
    initiator,
    background,
    sites,
    url: origin,
    ms: 0,
    withheld: 'outcome',
  };
}

export class JournalView {
  readonly #journal: Journal;
  readonly #tab: Tab;
  readonly #policy: Policy;
  readonly #agent: AgentInfo;

  constructor({ journal, tab, policy, agent }: SubViewParts) {
    this.#journal = journal;
    this.#tab = tab;
    this.#policy = policy;
    this.#agent = agent;
  }

  /** Since when the journal has been kept, and how many entries it has dropped. */
  get extent() {
    const { attachedAt, recordedSince, console, network } = this.#journal;
    const cleared = this.#journal.cleared.get(this.#agent);
    const messages = Math.max(0, console.ring.dropped - (cleared?.total ?? 0));
    const clearedAt = Math.max(console.clearedAt, cleared?.time ?? 0);
    return { attachedAt, recordedSince, clearedAt, dropped: { messages, requests: network.requests.dropped } };
  }

  /** Up to which mark the agent has been told. Undefined on its first call in this tab. */
  get told(): number | undefined {
    return this.#journal.told.get(this.#agent);
  }

  /** When the dev server last changed the page's code. */
  get editedAt(): number {
    return this.#journal.hot.editedAt;
  }

  get wasEditedSinceLoad(): boolean {
    return this.#journal.hot.lastHeardAt > this.#journal.loadedAt;
  }

  get hasDevServer(): boolean {
    return this.#journal.network.sockets.values().some(({ fromDevServer }) => fromDevServer);
  }

  get isBuildOverdue(): boolean {
    return this.#journal.hot.buildLeftMs === 0;
  }

  /** A number for this moment, to ask later what came since. */
  mark(): number {
    return this.#journal.mark();
  }

  /** Notes that the agent has been told of all that came so far, and returns that mark. */
  markTold(): number {
    const mark = this.mark();
    this.#journal.told.set(this.#agent, mark);
    return mark;
  }

  setInAction(inAction: boolean): void {
    this.#journal.network.inAction = inAction;
  }

  updates(since: number): Update[] {
    return this.#journal.updates.entries.filter(({ sequence }) => sequence > since);
  }

  /** The console's entries, without those that this agent has cleared. */
  messages(): ConsoleEntry[] {
    const cleared = this.#journal.cleared.get(this.#agent)?.counts;
    return this.#readable(this.#journal.console.ring.entries).flatMap((entry) => {
      const count = entry.count - (cleared?.get(entry) ?? 0);
      return count === entry.count ? entry : count > 0 ? { ...entry, count } : [];
    });
  }

  /** Errors and warnings. */
  problems(since = 0): ConsoleEntry[] {
    return this.#readable(this.#journal.console.problems.entries.filter(({ sequence }) => sequence > since));
  }

  /** The messages and failed requests since the page loaded. A failed request is not among the messages too. */
  currentPage(): { messages: ConsoleEntry[]; failed: SeenRequest[] } {
    const failed = failedRequests(this.#journal);
    const messages = this.#readable(pageMessages(this.#journal, failed).filter(isMessage));
    return { messages, failed: failed.flatMap((request) => this.#seen(request) ?? []) };
  }

  featureEntries({ since, until }: JournalSpan): ConsoleEntry[] {
    const { entries } = this.#journal.console.fromFeatures;
    return this.#readable(entries.filter(({ sequence }) => sequence > since && sequence <= until));
  }

  /** Adds a line to the console, as if the page or worker with this context had logged it. */
  addFeatureEntry(featureLine: Phrase, session: Session, contextId: number): NewEntry {
    const { frames } = this.#tab;
    const sender = sourceOf(frames, session, frames.byContext(session, contextId));
    const entry: NewEntry = {
      kind: 'feature',
      level: 'info',
      time: Date.now(),
      text: '',
      stack: [],
      featureLine,
      ...sender,
    };
    this.#journal.console.add(entry);
    return entry;
  }

  /** For this agent alone: the popup and other agents read the same journal. */
  clearConsole(): void {
    const { entries, dropped } = this.#journal.console.ring;
    const counts = new WeakMap(entries.map((entry) => [entry, entry.count]));
    this.#journal.cleared.set(this.#agent, { time: Date.now(), counts, total: dropped + entries.length });
  }

  /** The state of every request, in reach or not, for waiting. Nothing from here may go into a reply. */
  traffic(since = 0): readonly RequestStatus[] {
    return this.#journal.network.since(since);
  }

  requests(since = 0): SeenRequest[] {
    return this.#journal.network.since(since).flatMap((request) => this.#seen(request) ?? []);
  }

  /** Waits until the responses so far have been searched for GraphQL errors. */
  async untilRead(since = 0): Promise<void> {
    await Promise.all(this.#journal.network.since(since).flatMap(({ reading }) => reading ?? []));
  }

  request(id: string): SeenRequest | undefined {
    return this.#seen(this.#journal.network.byId(id));
  }

  /** The requests of one chain of redirects, which share Chrome's id. */
  hopsOf(requestId: string | undefined): SeenRequest[] {
    return this.#journal.network.hopsOf(requestId).flatMap((request) => this.#seen(request) ?? []);
  }

  /** Whether Chrome has yet to send this request, for a reason other than a mock. */
  isUnsent(id: string): boolean {
    const { source, isSent, status } = this.#journal.network.byId(id) ?? {};
    return !!source && !isSent && !status && !this.#journal.network.wasMocked(source.requestId);
  }

  async sentText(id: string): Promise<string | undefined> {
    const request = this.#open(id);
    const body = request && (await requestBody(request));
    return typeof body === 'string' ? body : undefined;
  }

  /** Text is in UTF-8. */
  async receivedBytes(id: string): Promise<Uint8Array | undefined> {
    const request = this.#open(id);
    return request && responseBytes(request);
  }

  /** The bodies of a request. Undefined if they are withheld, or if only the recorder saw the request. */
  async contents(id: string): Promise<RequestContents | undefined> {
    const request = this.#open(id);
    if (!request?.source) return undefined;
    const { messages } = request;
    const [sent, received] = await Promise.all([requestBody(request), messages ? undefined : this.#answer(request)]);
    const stream = messages && { messages: messages.entries, dropped: messages.dropped };
    return { sent, received: received ?? (await request.failedBody), stream };
  }

  /** At least the start of what a failed request got. */
  async failedBody(id: string): Promise<Body | undefined> {
    const request = this.#open(id);
    return request && (request.failedBody ?? this.#answer(request));
  }

  async #answer(request: JournalRequest): Promise<Body | undefined> {
    return this.#tab.dialogs.open ? undefined : responseBody(request);
  }

  #open(id: string): JournalRequest | undefined {
    const request = this.#journal.network.byId(id);
    const seen = this.#seen(request);
    return seen && !seen.withheld ? request : undefined;
  }

  #seen(request: JournalRequest | undefined): SeenRequest | undefined {
    return request && seenRequest(this.#policy, this.#agent.scope, request);
  }

  #readable(entries: ConsoleEntry[]): ConsoleEntry[] {
    return entries.filter(({ sites, about }) => {
      const fromBlocked = about !== undefined && this.#policy.isBlocked(about);
      return !fromBlocked && sites.every((site) => this.#policy.reaches(this.#agent.scope, site));
    });
  }
}
