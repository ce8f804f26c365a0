// Several tools in order, for `batch` and the other tools that take steps. They have a current tab of their own,
// and keep each tab's turn until the call ends.
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import { isToolName, type StepName, type StepsToolName, type ToolArgs, takesSteps } from '../../../protocol/tools.ts';
import { own, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Show } from '../actions/report.ts';
import { NoTab, pausedError } from '../model/errors.ts';
import { type BatchResult, isFailure, type Result } from '../model/result.ts';
import { errorPhrase, failureOf, resultSections } from '../render/reply.ts';
import { reportSections } from '../render/report.ts';
import { stepsHandlers } from '../tools/index.ts';
import { openBlankTab } from '../tools/navigate.ts';
import type { PlannedStep, StepHooks, Steps, StepsTool } from '../tools/tool.ts';
import type { CallInTab } from './call-in-tab.ts';
import { chooseTab } from './choose-tab.ts';
import { runTool, tabWish } from './run-tool.ts';
import type { RunningCall } from './running-call.ts';
import { TabSelection } from './tab-selection.ts';
import { TRACING } from './turns.ts';

/** All are checked before any runs, so that a slip in a late step does not leave the work half done. */
function plan(tool: StepsToolName, steps: ToolArgs<StepsToolName>['steps']): PlannedStep[] {
  return steps.map(({ tool: name, args }, index) => {
    try {
      if (!isToolName(name) || takesSteps(name))
        throw new Refusal(say`${quoted(name, { max: 60 })} is not a tool that a ${own(tool)} can run.`);
      return { name, args: parseToolArgs(name, args) };
    } catch (error) {
      if (!(error instanceof TabwireError)) throw error;
      throw new Refusal(say`No step was run, because step ${index + 1} is wrong. ${errorPhrase(error)}`);
    }
  });
}

/** With several tabs, the one that the reply is about comes first. */
async function gatherReports(call: RunningCall, show: Show | undefined): Promise<BatchResult['reports']> {
  const reports: BatchResult['reports'] = [];
  for (const tab of call.tabs.sort((a, b) => Number(b === call.about) - Number(a === call.about))) {
    const info = tab.view.signal.aborted ? undefined : await call.browser.tab(tab.view.id);
    const report = info && (await tab.report(show));
    if (!report) continue;
    reports.push({ tab: tab === call.about ? undefined : call.browser.summary(info), report });
    call.spend(reportSections(report));
  }
  return reports;
}

class RunningSteps implements Steps {
  readonly call: RunningCall;
  readonly planned: PlannedStep[];
  /** The names as the agent gave them. */
  readonly #tools: StepName[];

  constructor(call: RunningCall, planned: PlannedStep[]) {
    this.call = call;
    this.planned = planned;
    this.#tools = planned.map(({ name }) => name);
  }

  async firstTab(): Promise<CallInTab> {
    const { call } = this;
    if (call.services.settings.paused) throw pausedError();
    const [{ name, args }] = this.planned as [PlannedStep];
    if (name === 'open_tab') return this.#openEmptyTab(args as ToolArgs<'open_tab'>);
    const wish = tabWish(name, args);
    const chosen = await chooseTab(call.finder, call.selection, wish).catch((error: unknown) => {
      if (!(error instanceof NoTab) || wish.use !== 'replaces') throw error;
    });
    if (!chosen) return this.#openEmptyTab(args as ToolArgs<'open_tab'>);
    const tab = call.visit(chosen.info);
    await tab.takeTurn();
    await tab.preparePage();
    return tab;
  }

  async takeTracingTurn(): Promise<() => void> {
    const { call } = this;
    const turn = { owner: call, signal: call.signal, interrupt: ignore };
    await call.services.turns.take(TRACING, turn);
    return () => call.services.turns.end(TRACING, turn);
  }

  async run({ before, after, show }: StepHooks = {}): Promise<BatchResult> {
    const { call } = this;
    const results: BatchResult['results'] = [];
    for (const [index, step] of this.planned.entries()) {
      const attempt = async () => {
        await before?.(step, index);
        return runTool(call, step.name, step.args);
      };
      const result = await attempt().catch((error: unknown) => {
        call.logIfFault(error);
        return failureOf(error);
      });
      results.push(result);
      call.spend(resultSections(result));
      if (isFailure(result)) break;
    }
    // What the steps did is told whatever becomes of the tool's own part.
    const closing = await after?.(results).catch((error: unknown) => {
      call.logIfFault(error);
      return failureOf(error);
    });
    if (closing) call.spend(closing.sections);
    return { results, tools: this.#tools, reports: await gatherReports(call, show), closing };
  }

  /** The first step would open a tab, and a tool must have that before the page loads. */
  async #openEmptyTab(args: ToolArgs<'open_tab'>): Promise<CallInTab> {
    const { call } = this;
    await openBlankTab(call, args);
    if (!call.about) throw new TabwireError('No tab could be opened for the steps. Use open_tab first.');
    this.planned[0] = { name: 'navigate', args: { url: args.url } };
    return call.about;
  }
}

export async function runStepsTool<Name extends StepsToolName>(
  call: RunningCall,
  name: Name,
  args: ToolArgs<Name>,
): Promise<Result> {
  const { steps, tabId }: ToolArgs<StepsToolName> = args;
  const planned = plan(name, steps);
  const agents = call.selection;
  if (tabId !== undefined) await chooseTab(call.finder, agents, { tabId, use: 'changes' });
  const first = tabId === undefined ? agents.choice : { current: tabId };
  call.selection = new TabSelection(first);
  call.inBatch = true;
  const tool: StepsTool<Name> = stepsHandlers[name];
  return tool.run(new RunningSteps(call, planned), args).finally(() => {
    if (call.selection.choice !== first) agents.set(call.selection.choice);
  });
}
