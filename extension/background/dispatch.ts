// The path that every call takes: arguments, pause, scope, reach, the tab's queue, then the renderer.
import { abortable } from '../../protocol/async.ts';
import { messageOf, TabwireError } from '../../protocol/errors.ts';
import { REPLY_CHARS } from '../../protocol/limits.ts';
import { parseToolArgs } from '../../protocol/tool-input.ts';
import { isToolName, type ToolArgs, type ToolName, tools } from '../../protocol/tools.ts';
import type { AgentInfo, Reply } from '../../protocol/wire.ts';
import { settings } from '../shared/settings.ts';
import { type Agent, joinAgent } from './agents/agent.ts';
import { chooseTab, NoTab, type TabArgs, unknownTab, visibleTab } from './agents/choose-tab.ts';
import type { Call, Handler, TabCall } from './call.ts';
import { addressOf, mustReach, refuseIfPaused } from './policy.ts';
import { unmark } from './reply/masks.ts';
import { overridesLine } from './reply/news.ts';
import { type Answer, render, tabLine } from './reply/render.ts';
import { driverOf } from './tab/drivers.ts';
import { handlers } from './tools/index.ts';
import { onJournal, onPage } from './turns.ts';
import { trackActivity } from './ui/activity.ts';

const DEADLINE_MS = 10 * 60_000;
/** For the tab's line and the notes around a handler's answer. */
const FRAME_CHARS = 1000;

const running = new Map<AbortController, Agent>();

export function abortCalls(reason: Error, agentId?: string): void {
  for (const [controller, agent] of running) if (!agentId || agent.id === agentId) controller.abort(reason);
}

/** Runs one tool, for a call of its own or as a step of a batch. */
export async function runTool<Name extends ToolName>(call: Call, name: Name, args: ToolArgs<Name>): Promise<Answer> {
  refuseIfPaused();
  const handler: Handler<Name> = handlers[name];
  if (handler.on === 'browser') return handler.run(call, args);
  const bearingsBefore = call.agent.bearings;
  const { actsWith } = tools[name];
  const kind = actsWith && Reflect.get(args, actsWith) ? 'action' : tools[name].kind;
  const info = await chooseTab(call.agent, args as TabArgs, kind).catch((error: unknown) => {
    const instead = error instanceof NoTab && handler.withoutTab?.(call, args);
    if (!instead) throw error;
    return { instead };
  });
  if ('instead' in info) return info.instead;
  const tab = driverOf(info.id);
  call.about = { tab, news: [] };
  const tabCall: TabCall = { ...call, tab, info, bearingsBefore };
  const run = () => handler.run(tabCall, args);
  if (handler.on === 'tab') return run();
  mustReach(call.agent.scope, addressOf(info));
  return handler.on === 'page' ? onPage(tabCall, name, run) : onJournal(tabCall, run);
}

/** Puts the tab's line on top, as the tab stands now. If it has gone out of reach meanwhile, nothing of it is told. */
export async function headed({ agent, about }: Call, answer: Answer): Promise<Answer> {
  if (!about) return answer;
  const { tab, news } = about;
  if (tab.fate === 'closed') return answer;
  const info = await visibleTab(agent.scope, tab.id);
  if (!info) return answer.isError && !answer.images ? answer : failure(unknownTab(tab.id));
  return { ...answer, sections: [tabLine(agent.scope, info), ...news, overridesLine(tab), ...answer.sections] };
}

export function failure(error: unknown): Answer {
  const foreseen = error instanceof TabwireError;
  return {
    sections: [
      foreseen
        ? error.message
        : `The browser refused that: ${messageOf(error)}. Take a snapshot to see how things stand.`,
    ],
    isError: true,
  };
}

export async function dispatch(
  from: AgentInfo,
  name: string,
  rawArgs: unknown,
  cancelled: AbortSignal,
): Promise<Reply> {
  const agent = joinAgent(from);
  const controller = new AbortController();
  const { signal } = controller;
  cancelled.addEventListener('abort', () => controller.abort(cancelled.reason));
  const timer = setTimeout(
    () => controller.abort(new TabwireError('The call was stopped after ten minutes. Do less in one call.')),
    DEADLINE_MS,
  );
  running.set(controller, agent);
  const mask = (text: string) => (settings.maskSecrets ? agent.masks.apply(text) : unmark(text));
  const activity = trackActivity(agent, name, () => call.about?.tab.id);
  const call: Call = { agent, signal, mask, room: REPLY_CHARS - FRAME_CHARS, doing: activity.doing };
  let maxChars = REPLY_CHARS;
  let answer: Answer;
  try {
    if (!isToolName(name))
      throw new TabwireError(`This extension has no tool "${name}". Update Tabwire in the browser.`);
    const args = parseToolArgs(name, rawArgs);
    if ('maxChars' in args && args.maxChars) maxChars = Math.max(maxChars, args.maxChars);
    call.room = maxChars - FRAME_CHARS;
    answer = await abortable(runTool(call, name, args), signal);
  } catch (error) {
    answer = failure(error);
  }
  clearTimeout(timer);
  running.delete(controller);
  activity.end(!!answer.isError);
  return render(signal.aborted ? answer : await headed(call, answer), mask, maxChars);
}
