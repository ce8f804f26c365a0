// Every call passes through here: its arguments are checked, its tool runs, and its result is written as a reply.
import QuickLRU from 'quick-lru';
import { abortable, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { CALL_MS, REPLY_CHARS } from '../../../protocol/limits.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import { isToolName, type ToolArgs, type ToolName, takesSteps } from '../../../protocol/tools.ts';
import type { AgentInfo, Reply } from '../../../protocol/wire.ts';
import type { Phrase } from '../../shared/phrase.ts';
import { unknownTab } from '../model/errors.ts';
import { isFailure, type Result, stepsOf } from '../model/result.ts';
import type { Step } from '../model/step.ts';
import { errorPhrase, failureOf, renderReply } from '../render/reply.ts';
import { inputSentLines, untoldSection } from '../render/step.ts';
import { fitPictures } from './fit-pictures.ts';
import type { Activities } from './popup/activity.ts';
import { runTool } from './run-tool.ts';
import { RunningCall } from './running-call.ts';
import { runStepsTool } from './steps.ts';
import type { WorkerParts } from './worker-parts.ts';

/** A call that is stopped gets this long to say how far it had got. */
const UNWIND_MS = 500;

function run(call: RunningCall, name: ToolName, args: ToolArgs<ToolName>): Promise<Result> {
  return takesSteps(name) ? runStepsTool(call, name, args as ToolArgs<typeof name>) : runTool(call, name, args);
}

export class Dispatcher {
  readonly #worker: WorkerParts;
  readonly #activities: Activities;
  /** By agent, the steps of calls whose replies never reached it. */
  readonly #cutOff = new QuickLRU<string, Promise<Step[]>>({ maxSize: 100 });
  readonly #running = new Set<AbortController>();

  constructor(worker: WorkerParts, activities: Activities) {
    this.#worker = worker;
    this.#activities = activities;
  }

  abortAll(reason: Error): void {
    for (const controller of this.#running) controller.abort(reason);
  }

  async call(from: AgentInfo, name: string, rawArgs: unknown, cancelled: AbortSignal): Promise<Reply> {
    const agent = this.#worker.agents.join(from);
    if (!isToolName(name))
      throw new TabwireError(`This extension has no tool "${name}". Update Tabwire in the browser.`);
    const args = parseToolArgs(name, rawArgs);
    this.#worker.workspaces.noteWork(agent.scope);
    const maxChars = Math.max(REPLY_CHARS, ('maxChars' in args && args.maxChars) || 0);
    const controller = new AbortController();
    const { signal } = controller;
    cancelled.addEventListener('abort', () => controller.abort(cancelled.reason));
    const tooLong = () =>
      controller.abort(new TabwireError('The call was stopped after ten minutes. Do less in one call.'));
    const timer = setTimeout(tooLong, CALL_MS);
    this.#running.add(controller);
    const activity = this.#activities.begin(agent, name, this.#worker.tools[name], () => call.about?.view.info);
    const call: RunningCall = new RunningCall(this.#worker, {
      agent,
      tool: name,
      signal,
      maxChars,
      workingOn: activity.workingOn,
    });

    const failed = (error: unknown) => {
      call.logIfFault(error);
      return failureOf(error);
    };
    const earlier = this.#cutOff.get(agent.id);
    this.#cutOff.delete(agent.id);
    agent.state.findLosses();
    const work = run(call, name, args)
      .catch(failed)
      .finally(() => call.end());
    const outcome = abortable(work, signal).catch(
      async (error: unknown) => (await within(UNWIND_MS, work)) ?? failed(error),
    );
    // The client gets no reply to a call that it cancelled or that was cut off, so the next reply says what input it
    // had sent.
    cancelled.addEventListener('abort', () => {
      const sent = Promise.all([earlier, this.#cutOff.get(agent.id), outcome.then(stepsOf)]);
      this.#cutOff.set(
        agent.id,
        sent.then((lists) => lists.flatMap((steps) => steps ?? [])),
      );
    });
    const result = await outcome;
    clearTimeout(timer);
    this.#running.delete(controller);
    activity.end(isFailure(result));
    const notes = [untoldSection((await earlier) ?? []), ...this.#notices(call)];
    const reply = await this.#reply(call, result, notes, maxChars)
      .then(fitPictures)
      .catch((error: unknown) => renderReply(undefined, failed(error), call.mask, maxChars));
    for (const tabId of [undefined, ...call.tabs.map(({ view }) => view.id)]) agent.state.note(tabId);
    await this.#worker.agents.save();
    return reply;
  }

  /**
   * Lines about the agent, such as what it has lost. Each is given once, so not in a reply that is cancelled or refused
   * for a pause.
   */
  #notices({ agent, signal }: RunningCall): Phrase[] {
    const { settings, features } = this.#worker;
    if (settings.paused || signal.aborted) return [];
    return [agent.state.tell(), ...features.flatMap((feature) => feature.notices?.(agent) ?? [])];
  }

  async #reply(call: RunningCall, result: Result, notes: Phrase[], maxChars: number): Promise<Reply> {
    const heading = call.signal.aborted ? undefined : await call.heading();
    if (heading !== 'gone') return renderReply(heading, result, call.mask, maxChars, notes);
    // Nothing more is told of a tab that has left the agent's reach, except what the agent itself had done there.
    const isPlainFailure = 'sections' in result && result.isError;
    const sections = [errorPhrase(unknownTab(call.about?.view.id ?? 0)), ...inputSentLines(stepsOf(result))];
    return renderReply(undefined, isPlainFailure ? result : { sections, isError: true }, call.mask, maxChars, notes);
  }
}
