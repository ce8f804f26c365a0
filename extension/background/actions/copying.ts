// What a page copies in answer to an agent's input goes to that agent's clipboard.
import * as z from 'zod';
import { type Clipboard, COPIED_BINDING } from '../../shared/page-protocol.ts';
import type { TabView } from '../access/tab-view.ts';
import type { Remark } from '../model/step.ts';
import type { Perform } from './action.ts';

const clipboardSchema = z.record(z.string(), z.string());

/** Has `run` perform the step, which then also says that something was copied. */
export async function withCopying<T>(
  view: TabView,
  agent: { clipboard?: Clipboard },
  perform: Perform,
  run: (perform: Perform) => Promise<T>,
): Promise<T> {
  let remark: Remark | undefined;
  const stop = view.on('Runtime.bindingCalled', ({ name, payload }) => {
    const copied = name === COPIED_BINDING && clipboardSchema.safeParse(JSON.parse(payload)).data;
    if (!copied) return;
    agent.clipboard = copied;
    remark = { kind: 'copied', characters: [...(copied['text/plain'] ?? Object.values(copied)[0] ?? '')].length };
  });
  return run(async (action) => {
    const performed = await perform(action);
    return { ...performed, readBack: async () => (await performed?.readBack?.()) ?? remark };
  }).finally(stop);
}
