// One script from its start to its result. It runs in a sandbox of the host's, and sends its steps here.
import type * as z from 'zod';
import { ignore, within } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import type { PageEvent, ScriptEnd, WorkerMessage } from '../../../../protocol/script.ts';
import {
  type ScriptMessage,
  type ScriptStepName,
  scriptMessage,
  scriptSteps,
} from '../../../../protocol/script-steps.ts';
import { joined, NO_SITE, own, type Phrase, quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { parseJson } from '../../../shared/text.ts';
import { pausedError } from '../../model/errors.ts';
import type { ScriptOutcome } from '../../model/result.ts';
import type { Step } from '../../model/step.ts';
import { originOf, type TabInfo } from '../../model/tab-info.ts';
import { errorPhrase } from '../../render/reply.ts';
import { failurePhrase } from '../../render/script.ts';
import { writeEntry } from '../../render/write.ts';
import type { StepHooks } from '../../tools/tool.ts';
import { SetUpLost } from '../agent-state.ts';
import type { CallInTab } from '../call-in-tab.ts';
import type { RunningCall } from '../running-call.ts';
import { evaluating } from './evaluate.ts';
import { events, Happenings } from './events.ts';
import { keys } from './keys.ts';
import { wholePages } from './pages.ts';
import { pointer } from './pointer.ts';
import { reads } from './reads.ts';
import { routes } from './routes.ts';
import { type ScriptRun, ScriptTab, type StepHandler, type StepHandlers } from './script-tab.ts';
import { site } from './site.ts';
import { type ScriptStep, TimeoutError } from './step.ts';
import { traffic } from './traffic.ts';

const HANDLERS: StepHandlers<ScriptStepName> = {
  ...reads,
  ...pointer,
  ...keys,
  ...evaluating,
  ...wholePages,
  ...events,
  ...traffic,
  ...routes,
  ...site,
};

/** How long running steps get to report what they had sent, once the script has ended or its call has been stopped. */
const UNWIND_MS = { ended: 1000, stopped: 100 };
const MAX_TABS = 20;
const MAX_NOTES = 20;
const MAX_LOGS = 250;

type StepMessage = ScriptMessage & { kind: 'step' };

export interface ScriptRequest {
  code: string;
  timeoutMs: number;
  maxValueChars: number;
  overwrite?: boolean;
}

function wrongCall({ step, method }: StepMessage, { issues: [issue] }: z.ZodError, inOptions: boolean): Refusal {
  const taken = [...Object.keys(scriptSteps[step].options.shape), 'timeout'].join(', ');
  if (issue?.code === 'unrecognized_keys' && inOptions && issue.path.length === 0)
    return new Refusal(
      say`${own(method)} has no option ${joined(', ', ...issue.keys.slice(0, 5).map((key) => quoted(key, { max: 60 })))} in scripts. It takes ${own(taken)}.`,
    );
  return new Refusal(
    say`${own(method)} was called wrongly: ${quoted(`${issue?.path.join('.')}: ${issue?.message}`, { max: 300 })}`,
  );
}

export class RunningScript implements ScriptRun {
  readonly call: RunningCall;
  readonly ended: AbortSignal;
  readonly overwrite: boolean | undefined;
  readonly images: string[] = [];
  currentTabId: number | undefined;
  readonly #id = crypto.randomUUID();
  readonly #request: ScriptRequest;
  readonly #before: StepHooks['before'];
  readonly #ending = new AbortController();
  readonly #tabs = new Map<number, ScriptTab>();
  readonly #outcome: ScriptOutcome = { logs: [], notes: [], steps: [] };
  readonly #underWay = new Map<Promise<unknown>, StepMessage>();
  /** By step, the errors that the script has been given as text. */
  readonly #errors = new Map<number, Phrase>();
  /** The origins whose text it may hold. */
  readonly #sites = new Set<string>();
  #line: number | undefined;

  constructor(call: RunningCall, request: ScriptRequest, before: StepHooks['before']) {
    this.call = call;
    this.ended = AbortSignal.any([this.#ending.signal, call.signal]);
    this.overwrite = request.overwrite;
    this.#request = request;
    this.#before = before;
  }

  mentions(pattern: RegExp): boolean {
    return pattern.test(this.#request.code);
  }

  tell(tabId: number, event: PageEvent): void {
    if (event.name === 'state') for (const { url } of event.state.frames) this.noteSite(url);
    this.#send({ kind: 'event', tabId, event });
  }

  async beforeAction(): Promise<void> {
    await this.#before?.(this.#outcome.steps.length > 0 ? 'action' : undefined);
  }

  noteStep(step: Step, line: number | undefined): void {
    this.#outcome.steps.push({ step, line });
  }

  note(phrase: Phrase): void {
    const { notes } = this.#outcome;
    if (notes.length < MAX_NOTES && !notes.some((note) => JSON.stringify(note) === JSON.stringify(phrase)))
      notes.push(phrase);
  }

  async adopt(info: TabInfo, openerId?: number): Promise<ScriptTab> {
    if (this.#tabs.size >= MAX_TABS) throw new TabwireError(`A script takes at most ${MAX_TABS} pages.`);
    const inCall = this.call.visit(info);
    await inCall.takeTurn();
    const tab = this.#add(inCall, openerId);
    await inCall.preparePage().catch(inCall.pages.logAndIgnore);
    tab.tellState();
    return tab;
  }

  /** The call must already have its turn in `first`. */
  async run(first: CallInTab): Promise<ScriptOutcome> {
    const { call } = this;
    const { host } = call.services;
    const { code, timeoutMs, maxValueChars } = this.#request;
    const { state: page } = this.#add(first);
    this.currentTabId = page.tabId;
    for (const { url } of page.frames) this.noteSite(url);
    host.scripts.set(this.#id, (message) => this.#receive(message));
    try {
      const start = { scriptId: this.#id, code, timeoutMs, maxValueChars, page };
      this.#noteEnd(await host.connected.request('runScript', start, this.ended));
    } catch (error) {
      call.logIfFault(error);
      this.#outcome.failure ??= { line: this.#waitingLine, cause: errorPhrase(error) };
    }
    host.scripts.delete(this.#id);
    await this.#tidy();
    const [only = NO_SITE, other] = this.#sites;
    return { ...this.#outcome, site: other ? NO_SITE : only };
  }

  noteSite(url: string): void {
    if (!/^(?:about|blob|data):/.test(url)) this.#sites.add(originOf(url));
  }

  #add(inCall: CallInTab, openerId?: number): ScriptTab {
    const tab = new ScriptTab(this, inCall, openerId);
    this.#tabs.set(inCall.view.id, tab);
    tab.part(Happenings);
    return tab;
  }

  /** Where the script stands: at its oldest open step, or else at its latest wait. */
  get #waitingLine(): number | undefined {
    return [...this.#underWay.values()].find(({ line }) => line)?.line ?? this.#line;
  }

  #noteEnd({ json, cutChars, failure }: ScriptEnd): void {
    if (!failure) return void Object.assign(this.#outcome, { json, cutChars });
    const { kind, message, stepId = -1 } = failure;
    const line = failure.line ?? (kind === 'time' || kind === 'loop' ? this.#waitingLine : undefined);
    this.#outcome.failure = {
      line,
      cause: this.#errors.get(stepId) ?? failurePhrase(kind, message, this.#request.timeoutMs),
    };
  }

  async #tidy(): Promise<void> {
    const { call } = this;
    const tabs = [...this.#tabs.values()];
    const over = new TabwireError('The script ended before this step did.');
    this.#ending.abort(over);
    for (const { view } of tabs) view.wake();
    const unwindMs = call.signal.aborted ? UNWIND_MS.stopped : UNWIND_MS.ended;
    const unwound = () => within(unwindMs, Promise.allSettled(this.#underWay.keys()));
    await unwound();
    // Such as a navigation that the server does not answer, or keys that go slowly.
    const busy = tabs.filter(({ isActing }) => isActing);
    for (const { view } of busy) view.interrupt(over);
    if (busy.length > 0) await unwound();
    const undoing = tabs.flatMap(({ undoings }) => undoings.map(async (undo) => undo()));
    await within(unwindMs, Promise.allSettled(undoing));
    for (const { inCall } of tabs) inCall.stopWaiting = undefined;
    const current = await call.browser.tab(this.currentTabId).catch(ignore);
    if (current) call.enter(current);
  }

  #send(message: WorkerMessage): void {
    if (!this.ended.aborted)
      this.call.services.host.peer?.notify('tellScript', { scriptId: this.#id, message: JSON.stringify(message) });
  }

  /** A call that is wrong, or whose mocks have gone, ends the script, so that no `catch` hides it. */
  #refuse(line: number | undefined, error: Error): void {
    this.#outcome.failure ??= { line, cause: errorPhrase(error) };
    this.#ending.abort(error);
  }

  #receive(text: string): void {
    const message = scriptMessage.safeParse(parseJson(text)).data;
    if (!message)
      return this.#refuse(
        this.#line,
        new TabwireError('It sent a step that cannot be read. Leave the built-ins as they are.'),
      );
    if (message.kind === 'log')
      return void (this.#outcome.logs.length < MAX_LOGS && this.#outcome.logs.push(message.text));
    if (message.kind === 'stalled') return this.#tabs.get(message.tabId)?.noteStall();
    this.#line = message.line ?? this.#line;
    if (message.kind === 'waiting') return;
    const work = this.#answer(message).finally(() => this.#underWay.delete(work));
    this.#underWay.set(work, message);
  }

  async #answer(message: StepMessage): Promise<void> {
    const { call } = this;
    const { id, step: name, method, line, noWait } = message;
    const [args, options] = [
      scriptSteps[name].args.safeParse(message.args),
      scriptSteps[name].options.safeParse(message.options),
    ];
    const wrong = options.error ?? args.error;
    if (wrong) return this.#refuse(line, wrongCall(message, wrong, !!options.error));
    const timeoutMs = message.timeoutMs || Number.POSITIVE_INFINITY;
    const step = {
      args: args.data,
      options: options.data,
      method,
      line,
      noWait,
      timeoutMs,
      deadline: performance.now() + timeoutMs,
    };
    const tab = this.#tabs.get(message.tabId);
    let answer: WorkerMessage;
    try {
      if (call.services.settings.paused) throw pausedError();
      if (!tab) throw new TabwireError('That is no page of this script.');
      const began = performance.now();
      const value = await (HANDLERS[name] as StepHandler<ScriptStepName>)(tab, step as ScriptStep<ScriptStepName>);
      await tab.inCall.hooks.afterScriptStep(name, { ...step, value }, performance.now() - began);
      answer = { kind: 'answer', id, value };
    } catch (error) {
      if (error instanceof SetUpLost) return this.#refuse(line, error);
      call.logIfFault(error);
      const why = tab?.view.state === 'closed' ? say`The page has been closed.` : errorPhrase(error);
      const cause = name === 'expect' ? why : say`${own(method)}: ${why}`;
      this.#errors.set(id, cause);
      const text = writeEntry(cause, call.mask);
      answer = {
        kind: 'answer',
        id,
        error: { name: error instanceof TimeoutError ? 'TimeoutError' : 'Error', message: text },
      };
    }
    for (const each of this.#tabs.values()) each.tellState();
    this.#send(answer);
  }
}
