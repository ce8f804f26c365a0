import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import { isToolName, type ToolArgs, type ToolName } from '../../../protocol/tools.ts';
import { clip, quote } from '../../shared/text.ts';
import type { Action } from '../action/action.ts';
import { chooseTab, visibleTab } from '../agents/choose-tab.ts';
import type { Call, Handler } from '../call.ts';
import { failure, runTool } from '../dispatch.ts';
import { addressOf, reaches } from '../policy.ts';
import { type Answer, type Section, tabLine } from '../reply/render.ts';
import type { Tab } from '../tab/tab.ts';
import { inTurn } from '../turns.ts';

/** All are checked before any runs, so that a slip in a late step does not leave the work half done. */
function parseSteps(steps: ToolArgs<'batch'>['steps']): { name: ToolName; args: ToolArgs<ToolName> }[] {
  return steps.map(({ tool: name, args }, index) => {
    try {
      if (!isToolName(name) || name === 'batch')
        throw new TabwireError(`${quote(clip(name, 60))} is not a tool that a batch can run.`);
      return { name, args: parseToolArgs(name, args) };
    } catch (error) {
      throw new TabwireError(`No step was run, because step ${index + 1} is wrong. ${messageOf(error)}`);
    }
  });
}

function numbered(number: number, { sections }: Answer): Section[] {
  const [first, ...rest] = sections.filter(Boolean);
  return [typeof first === 'object' ? { verbatim: `${number}. ${first.verbatim}` } : `${number}. ${first}`, ...rest];
}

async function reportOn(call: Call, action: Action, show: ToolArgs<'batch'>['show']): Promise<Section[]> {
  const { scope } = call.agent;
  const info = await visibleTab(scope, action.tab.id);
  if (!info || !reaches(scope, addressOf(info))) return [];
  action.call = { ...action.call, room: call.room };
  const report = await inTurn(action.call, () => action.report(show));
  return [call.about?.tab !== action.tab && `in ${tabLine(scope, info)}`, ...report];
}

export const batch: Handler<'batch'> = {
  on: 'browser',
  async run(call, { steps, tabId, show }) {
    const parsed = parseSteps(steps);
    if (tabId !== undefined) await chooseTab(call.agent, { tabId }, 'action');
    const actions = new Map<Tab, Action>();
    const answer: Answer & { images: string[] } = { sections: [], images: [] };
    const news: Section[] = [];
    call.batch = actions;
    try {
      for (const [index, { name, args }] of parsed.entries()) {
        const stepCall: Call = { ...call, about: undefined };
        const step = await runTool(stepCall, name, args).catch(failure);
        call.about = stepCall.about ?? call.about;
        news.push(...(stepCall.about?.news ?? []));
        answer.sections.push(...numbered(index + 1, step));
        answer.images.push(...(step.images ?? []));
        call.room = Math.max(2000, call.room - JSON.stringify(step.sections).length);
        if (!step.isError) continue;
        answer.isError = true;
        const before = index === 0 ? 'none ran before it' : index === 1 ? 'step 1 ran' : `steps 1 to ${index} ran`;
        answer.sections.unshift(
          `Step ${index + 1} of ${parsed.length} (${name}) failed; ${before}, and none after it.`,
        );
        break;
      }
      // With several tabs, the one that the reply is about comes first.
      const ordered = [...actions.values()].sort(
        (a, b) => Number(b.tab === call.about?.tab) - Number(a.tab === call.about?.tab),
      );
      for (const action of ordered) answer.sections.push(...(await reportOn(call, action, show)));
    } finally {
      for (const action of actions.values()) action.end();
    }
    if (call.about) call.about = { tab: call.about.tab, news };
    return answer;
  },
};
