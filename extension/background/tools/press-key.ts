import { focused, takeFocus, untilWorkable } from '../actions/focus.ts';
import { IS_MAC, insertText, press } from '../actions/keyboard.ts';
import { type Chord, clipboardUse, parseChord } from '../actions/keys.ts';
import type { Remark } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import { findTarget, stepTarget } from '../page/target.ts';
import { actionTool, type Caller } from './tool.ts';

/** The page gets the keys and the clipboard events. Without its key code, Chrome itself does nothing with the chord. */
async function useOwnClipboard(
  agent: Caller,
  page: Page,
  chord: Chord,
  use: 'copy' | 'cut' | 'paste',
): Promise<Remark | undefined> {
  const { view } = page;
  await page.call('watchKeyDown');
  await press(view, { ...chord, key: { ...chord.key, keyCode: 0 } });
  if (await page.call('keyDownWasTaken')) return undefined;
  if (use !== 'paste') {
    const copied = await page.call('copySelection', use);
    agent.clipboard = copied ?? agent.clipboard;
    return copied ? undefined : { kind: 'nothing to copy' };
  }
  if (!agent.clipboard) return { kind: 'clipboard empty' };
  const text = agent.clipboard['text/plain'];
  if ((await page.call('offerPaste', agent.clipboard)) && text) await insertText(view, text);
  return undefined;
}

export const pressKey = actionTool<'press_key'>({ doing: 'pressing a key' }, async (action, args, { agent }) => {
  const { pages, view } = action;
  const { count = 1 } = args;
  const chord = parseChord(args.key, IS_MAC);
  const use = clipboardUse(chord);
  const target = await findTarget(pages, args, true);
  if (target) await untilWorkable(pages, target, target.id, false);
  await action.begin();
  if (target) await takeFocus(target, (await target.page.call('fieldFor', target.id))?.id);
  const key = [...chord.modifiers, chord.key.key === ' ' ? 'Space' : chord.key.key].join('+');
  let remark: Remark | undefined;
  for (let done = 0; done < count && !view.loading.fetching; done++) {
    // Tab may have moved the focus into a frame that is out of reach.
    const where = use || view.hasFramesIn() ? await focused(pages) : undefined;
    action.record({ kind: 'press', key, count: done + 1, target: target && stepTarget(target) }, target);
    if (use && where) remark = await useOwnClipboard(agent, where.page, chord, use);
    else await press(view, chord);
  }
  return { readBack: async () => remark };
});
