import { type Action, actionTool } from '../action/action.ts';
import { focused, takeFocus, untilWorkable } from '../input/focus.ts';
import { IS_MAC, insertText, press } from '../input/keyboard.ts';
import { type Chord, clipboardUse, parseChord } from '../input/keys.ts';
import type { Page } from '../page/page.ts';
import { findTarget, nameOf } from '../page/target.ts';

/** The page gets the keys and the clipboard events. Without its key code, Chrome itself does nothing with the chord. */
async function useOwnClipboard(action: Action, page: Page, chord: Chord, use: 'copy' | 'cut' | 'paste'): Promise<void> {
  const { agent } = action.call;
  await page.call('watchKeyDown');
  await press(action.tab, { ...chord, key: { ...chord.key, keyCode: 0 } });
  if (await page.call('keyDownWasTaken')) return;
  if (use !== 'paste') {
    const copied = await page.call('copySelection', use);
    agent.clipboard = copied ?? agent.clipboard;
    if (!copied) action.readBack = async () => 'nothing that can be copied is selected';
  } else if (!agent.clipboard) {
    action.readBack = async () => "your clipboard is empty (it is your own, not the user's)";
  } else if ((await page.call('offerPaste', agent.clipboard)) && agent.clipboard['text/plain']) {
    await insertText(action.tab, agent.clipboard['text/plain']);
  }
}

export const pressKey = actionTool<'press_key'>(async (action, args) => {
  const { call, tab } = action;
  const { count = 1 } = args;
  const chord = parseChord(args.key, IS_MAC);
  const use = clipboardUse(chord);
  const target = await findTarget(call, args, true);
  if (target) await untilWorkable(call, target, target.id, false);
  await action.begin();
  if (target) await takeFocus(call, target, (await target.page.call('fieldFor', target.id))?.id);
  action.target = target;
  const name = [...chord.modifiers, chord.key.key === ' ' ? 'Space' : chord.key.key].join('+');
  for (let done = 0; done < count && !tab.loading.fetching; done++) {
    // Tab may have moved the focus into a frame that is out of reach.
    const where = use || tab.frames.all.length > 1 ? await focused(tab) : undefined;
    action.summary = `pressed ${name}${done > 0 ? ` ${done + 1} times` : ''}${target ? ` on ${nameOf(call, target)}` : ''}`;
    await (use && where ? useOwnClipboard(action, where.page, chord, use) : press(tab, chord));
  }
});
