// Each agent has a clipboard apart from the user's. What a page copies in answer to the agent's input goes there.

import * as z from 'zod';
import { type Clipboard, COPIED_BINDING } from '../../shared/page-protocol.ts';
import type { TabView } from '../access/tab-view.ts';
import type { Remark } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import type { Perform } from './action.ts';
import { insertText, press } from './keyboard.ts';
import type { Chord } from './keys.ts';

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

/** Copies, cuts or pastes. The page gets the keys and the clipboard events, while Chrome does nothing with the chord. */
export async function pressClipboardChord(
  agent: { clipboard?: Clipboard },
  page: Page,
  chord: Chord,
  use: 'copy' | 'cut' | 'paste',
): Promise<Remark | undefined> {
  const { view } = page;
  await Promise.all([
    page.call('watchKeyDown'),
    page.call('divertClipboard', 1, use === 'paste' ? (agent.clipboard ?? {}) : undefined),
  ]);
  const before = agent.clipboard;
  await press(view, chord);
  if (await page.call('keyDownWasTaken')) return undefined;
  if (use !== 'paste') {
    const copied = await page.call('copySelection', use);
    agent.clipboard = copied ?? agent.clipboard;
    return agent.clipboard !== before ? undefined : { kind: 'nothing to copy' };
  }
  if (!agent.clipboard) return { kind: 'clipboard empty' };
  const text = agent.clipboard['text/plain'];
  if ((await page.call('offerPaste', agent.clipboard)) && text) await insertText(view, text);
  return undefined;
}
