// A tab's logpoints. It binds them again as scripts load, takes in their hits, and tidies up after the last one.

import { ignore, within } from '../../../../protocol/async.ts';
import { HIT_BINDING, HIT_SEPARATOR } from '../../../shared/logpoints.ts';
import { joined, type Phrase, quoted, say } from '../../../shared/phrase.ts';
import type { ParsedScript } from '../../cdp/debugging.ts';
import { evaluate, expression } from '../../cdp/page-functions.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import type { EventOf, Session } from '../../cdp/session.ts';
import type { Tab } from '../../cdp/tab.ts';
import type { ConsoleEntry } from '../../observe/console-journal.ts';
import type { Logpoint } from './logpoint.ts';
import { filesIn } from './source-files.ts';
import type { Hit } from './values.ts';
import { hitPhrase, MAX_HITS } from './values.ts';

/** What a hit costs the page. */
const HIT_MS = 1.5;
const BINDING_MS = 3000;
const MAX_KNOWN_SCRIPTS = 10_000;

export const labelOf = ({ path, anchor }: Logpoint): string => `${path}:${anchor.line + 1}`;

export class Logpoints implements TabPlugin {
  readonly name = 'logpoints';
  all: Logpoint[] = [];
  lastKey = 0;
  readonly #tab: Tab;
  /** The sessions in which the page can send hits. */
  readonly #prepared = new Set<Session>();
  /** The hashes of scripts that hold none of the files. */
  readonly #unrelated = new Set<string>();
  /** By their entries in the console's journal. */
  readonly #hits = new WeakMap<object, Hit>();
  #isSetting = false;
  #binding: Promise<unknown> = Promise.resolve();

  constructor(tab: Tab) {
    const { connection, debugging } = tab;
    this.#tab = tab;
    debugging.hold(() => this.#isSetting || this.all.length > 0);
    debugging.ready.listen((session) => void this.#switchOn([session]));
    debugging.stopped.listen((session) => {
      for (const point of this.all) point.forget(session);
    });
    connection.sessionEnded.listen((session) => this.#prepared.delete(session));
    debugging.parsed.listen((script) => {
      if (this.all.length > 0 && !this.#unrelated.has(script.hash))
        this.#binding = this.#binding.then(() => within(BINDING_MS, this.#followInto(script).catch(ignore)));
    });
    connection.on('Runtime.bindingCalled', (event, session) => event.name === HIT_BINDING && this.#hit(event, session));
  }

  /** `choose` gives the tab's logpoints from now on. If it throws, they stay as they are. */
  async change(choose: () => Promise<Logpoint[]>): Promise<void> {
    const { debugging } = this.#tab;
    this.#isSetting = true;
    debugging.update();
    try {
      await this.#set(await choose());
    } finally {
      this.#isSetting = false;
      debugging.update();
    }
  }

  hitsAmong(entries: ConsoleEntry[]): Hit[] {
    return entries.flatMap((entry) => this.#hits.get(entry) ?? []);
  }

  /** Waits until the logpoints are bound in the scripts that have loaded so far. */
  async beforeReport(): Promise<void> {
    await within(BINDING_MS, this.#binding);
  }

  /** Logpoints that had stopped after too many hits work again. */
  async beforeStep(): Promise<void> {
    await this.beforeReport();
    for (const point of this.all) point.hits = 0;
    // The profiler cannot see into a function that has a breakpoint, and charges its time to the caller.
    const { isTraced, debugging } = this.#tab;
    await within<unknown>(
      BINDING_MS,
      isTraced ? Promise.all(this.all.map((point) => point.switchOff())) : this.#switchOn(debugging.sessions),
    );
  }

  async afterStep(): Promise<Phrase> {
    return this.all.length > 0 && this.#tab.isTraced && say`logpoints give no values during a profile`;
  }

  describe(): Phrase {
    const named = this.all.map(
      (point) =>
        say`${quoted(labelOf(point))}${point.isUnbound && ' (unbound: an edit has changed its line; set it again)'}`,
    );
    return named.length > 0 && say`${named.length > 1 ? 'logpoints' : 'logpoint'} ${joined(', ', ...named)}`;
  }

  setUpBy(agentId: string): 'logpoints' | false {
    return this.all.some(({ view }) => view.agent.id === agentId) && 'logpoints';
  }

  async end(agentId?: string): Promise<void> {
    await this.#set(this.all.filter(({ view }) => agentId && view.agent.id !== agentId));
    this.#tab.debugging.update();
  }

  async #set(points: Logpoint[]): Promise<void> {
    const gone = this.all.filter((point) => !points.includes(point));
    this.all = points;
    this.#unrelated.clear();
    await Promise.all(gone.map((point) => point.switchOff()));
    await (points.length > 0 ? this.#switchOn(this.#tab.debugging.sessions) : this.#tidy());
  }

  async #switchOn(sessions: Session[]): Promise<void> {
    if (this.all.length === 0) return;
    const preparing = sessions.map((session) => {
      if (!this.#prepared.has(session)) session.post('Runtime.addBinding', { name: HIT_BINDING });
      this.#prepared.add(session);
      return this.#tab.pauses.setBreakpointsActive(session, true);
    });
    const working = this.all.filter(({ hits }) => hits < MAX_HITS);
    await Promise.all([...preparing, ...working.map((point) => point.switchOn(sessions))]);
  }

  /** Removes the binding for hits. Chrome leaves its function in the page, so that is deleted too. */
  async #tidy(): Promise<void> {
    const { frames, pauses } = this.#tab;
    const removal = expression((name: string) => delete (globalThis as Record<string, unknown>)[name], HIT_BINDING);
    const tidying = [...this.#prepared].flatMap((session) => {
      const contexts = frames.all.flatMap(({ main }) => (main?.session === session ? main.uniqueId : []));
      return [
        pauses.setBreakpointsActive(session, false),
        session.send('Runtime.removeBinding', { name: HIT_BINDING }),
        ...(session.kind === 'worker' ? [undefined] : contexts).map((uniqueId) =>
          evaluate({ session, uniqueId }, removal, { awaitPromise: false, silent: true }),
        ),
      ];
    });
    this.#prepared.clear();
    await Promise.allSettled(tidying);
  }

  async #followInto(script: ParsedScript): Promise<void> {
    let isRelated = false;
    for (const [view, points] of Map.groupBy(this.all, (point) => point.view)) {
      for (const file of await filesIn(view, script)) {
        for (const point of points.filter(({ addresses }) => file.hasLines && addresses.has(file.address))) {
          isRelated = true;
          const anchor = await point.follow(file);
          point.anchor = anchor ?? point.anchor;
          point.isUnbound = !anchor && !this.#isBoundBeside(point, script);
          if (this.all.includes(point) && point.hits < MAX_HITS) await point.switchOn(this.#tab.debugging.sessions);
        }
      }
    }
    if (!isRelated && this.#unrelated.size < MAX_KNOWN_SCRIPTS) this.#unrelated.add(script.hash);
  }

  /** The inline scripts of a page all have its address, and each has only some of its lines. */
  #isBoundBeside(point: Logpoint, { session, start }: ParsedScript): boolean {
    const others = start.line + start.column > 0 && this.#tab.debugging.scriptsOf(session)?.all;
    return !!others && others.some(({ hash }) => point.isIn(hash));
  }

  #hit({ payload, executionContextId }: EventOf<'Runtime.bindingCalled'>, session: Session): void {
    const [key, ...values] = payload.split(HIT_SEPARATOR);
    const point = this.all.find((each) => `${each.key}` === key);
    this.#tab.pauses.totalMs += HIT_MS;
    if (!point || point.hits >= MAX_HITS) return;
    const isLast = ++point.hits === MAX_HITS;
    if (isLast) void point.switchOff();
    // The page sends a value for a condition only if testing it threw.
    const variables = point.expressions.flatMap(({ text, isCondition }, index) =>
      isCondition && !values[index]
        ? []
        : { name: isCondition ? `if ${text}` : text, text: values[index]?.slice(0, 1000) ?? '' },
    );
    const hit = { logpoint: labelOf(point), variables, isLast };
    const entry = point.view.journal.addFeatureEntry(say`logpoint ${hitPhrase(hit)}`, session, executionContextId);
    this.#hits.set(entry, hit);
  }
}
