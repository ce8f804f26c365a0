// batch: several tools in order. It has a current tab of its own, and keeps each tab's turn until its end.
import { TabwireError } from '../../../protocol/errors.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import { isToolName, type ToolArgs } from '../../../protocol/tools.ts';
import { quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Show } from '../actions/action.ts';
import { type BatchResult, isFailure } from '../model/result.ts';
import { errorPhrase, failureOf, resultSections } from '../render/reply.ts';
import { reportSections } from '../render/report.ts';
import type { StepName } from '../tools/index.ts';
import { chooseTab } from './choose-tab.ts';
import { runTool } from './run-tool.ts';
import type { RunningCall } from './running-call.ts';
import { TabSelection } from './tab-selection.ts';

/** All are checked before any runs, so that a slip in a late step does not leave the work half done. */
function parseSteps(steps: ToolArgs<'batch'>['steps']): { name: StepName; args: ToolArgs<StepName> }[] {
  return steps.map(({ tool: name, args }, index) => {
    try {
      if (!isToolName(name) || name === 'batch')
        throw new Refusal(say`${quoted(name, { max: 60 })} is not a tool that a batch can run.`);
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

export async function runBatch(call: RunningCall, { steps, tabId, show }: ToolArgs<'batch'>): Promise<BatchResult> {
  const parsed = parseSteps(steps);
  const agents = call.selection;
  if (tabId !== undefined) await chooseTab(call.finder, agents, { tabId, use: 'changes' });
  const first = tabId === undefined ? agents.choice : { current: tabId };
  call.selection = new TabSelection(first);
  call.inBatch = true;
  const results: BatchResult['results'] = [];
  for (const { name, args } of parsed) {
    const result = await runTool(call, name, args).catch((error: unknown) => {
      call.logIfFault(error);
      return failureOf(error);
    });
    results.push(result);
    call.spend(resultSections(result));
    if (isFailure(result)) break;
  }
  if (call.selection.choice !== first) agents.set(call.selection.choice);
  return { results, tools: parsed.map(({ name }) => name), reports: await gatherReports(call, show) };
}
