// Runs one tool, as a whole call or as a step of a batch: it chooses the tab and gets it ready, then calls the handler.

import { type StepName, type ToolArgs, tools } from '../../../protocol/tools.ts';
import type { Perform } from '../actions/action.ts';
import { NoTab, PageGone, pausedError } from '../model/errors.ts';
import type { Result } from '../model/result.ts';
import type { PlainToolHandlers } from '../tools/tool.ts';
import { actionTool, type TabTool, type Tool } from '../tools/tool.ts';
import type { CallInTab } from './call-in-tab.ts';
import { chooseTab, type WantedTab } from './choose-tab.ts';
import type { RunningCall } from './running-call.ts';

const READ_ATTEMPTS = 5;

async function onPage<Name extends StepName>(
  tab: CallInTab,
  tool: TabTool<Name>,
  args: ToolArgs<Name>,
  reads: boolean,
): Promise<Result> {
  tab.view.mustBeOpen();
  for (let attempt = 1; ; attempt++) {
    let started = false;
    try {
      if (!tool.startsWithoutPage?.(tab.view)) await tab.preparePage();
      await tab.gatherNews({ page: !tool.showsPage });
      started = true;
      return await tool.run(tab, args);
    } catch (error) {
      // The page was replaced meanwhile. A tool that had already started is run again only if it just reads.
      if (!(error instanceof PageGone) || (started && !reads) || attempt === READ_ATTEMPTS) throw error;
    }
  }
}

function handlerOf<Name extends StepName>({ services }: RunningCall, name: Name): Tool<Name> {
  const handlers: PlainToolHandlers = services.tools;
  return handlers[name];
}

export function wantedTab<Name extends StepName>(call: RunningCall, name: Name, args: ToolArgs<Name>): WantedTab {
  const tool = handlerOf(call, name);
  if (tool.needs === 'browser') return { use: 'changes' };
  const { kind, actsWith } = tools[name];
  const reads = kind === 'read' && !(actsWith && Reflect.get(args, actsWith));
  const { tabId, ref, toRef } = args as { tabId?: number; ref?: string; toRef?: string };
  const use = tool.inNewTab?.(args) ? 'replaces' : reads ? 'reads' : 'changes';
  return { tabId, ref: ref ?? toRef, requestId: tool.requestId?.(args), use };
}

function useOf(name: StepName, wanted: WantedTab): 'looks' | 'sets up' | 'sends input' {
  if (wanted.use === 'reads' || name === 'wait_for') return 'looks';
  return tools[name].kind === 'control' && name !== 'evaluate' ? 'sets up' : 'sends input';
}

export async function runTool<Name extends StepName>(
  call: RunningCall,
  name: Name,
  args: ToolArgs<Name>,
): Promise<Result> {
  if (call.services.settings.paused) throw pausedError();
  call.signal.throwIfAborted();
  const tool = handlerOf(call, name);
  if (tool.needs === 'browser') return tool.run(call, args);
  const inNewTab = tool.inNewTab?.(args);
  const wanted = wantedTab(call, name, args);
  call.choiceBefore = call.selection.choice;
  const chosen = await chooseTab(call.finder, call.selection, wanted).catch((error: unknown) => {
    if (error instanceof NoTab && inNewTab) return inNewTab;
    throw error;
  });
  if (typeof chosen === 'function') return chosen(call);
  const tab = call.visit(chosen.info);
  if (chosen.backFrom !== undefined)
    call.news.push({ updates: [], problems: { listed: [], others: 0 }, backFrom: chosen.backFrom });
  const use = useOf(name, wanted);
  if (tool.needs === 'page') await tab.takeTurn();
  await call.checkSetUp(tab, use === 'sends input');
  if (use !== 'looks') await tab.hooks.beforeChange();
  if (tool.needs === 'journal') await tab.prepareJournal();
  const result = await (tool.needs === 'page' ? onPage(tab, tool, args, wanted.use === 'reads') : tool.run(tab, args));
  call.agent.state.note(tab.view.id, use === 'sets up');
  return result;
}

/** For a script's input that no tool sends. It takes the same way as a tool's. */
export async function runAction(call: RunningCall, tabId: number, perform: Perform): Promise<Result> {
  if (call.services.settings.paused) throw pausedError();
  const tab = call.visit((await chooseTab(call.finder, call.selection, { tabId, use: 'changes' })).info);
  await call.checkSetUp(tab, true);
  return onPage(tab, actionTool<'click'>({ doing: 'acting' }, perform), {}, false);
}
