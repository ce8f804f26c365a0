import { say } from '../../shared/phrase.ts';
import type { Action } from '../actions/action.ts';
import { pressClipboardChord } from '../actions/clipboard.ts';
import { focusAsSeen, focused, takeFocus, untilWorkable } from '../actions/focus.ts';
import { FocusMoved, KeySender } from '../actions/key-sender.ts';
import { IS_MAC, press } from '../actions/keyboard.ts';
import { type Chord, chordName, clipboardUse, parseChord } from '../actions/keys.ts';
import type { Remark } from '../model/step.ts';
import { findTarget, stepTarget, type Target } from '../page/target.ts';
import { actionTool } from './tool.ts';

async function pressOn(action: Action, { page, id }: Target, fieldId: number | undefined, chord: Chord): Promise<void> {
  const keys = new KeySender(page, [id, fieldId ?? id]);
  try {
    await keys.press(chord);
  } catch (error) {
    if (error instanceof FocusMoved) action.retract();
    throw error;
  } finally {
    keys.end();
  }
}

export const pressKey = actionTool<'press_key'>({ doing: 'pressing a key' }, async (action, args, { agent }) => {
  const { pages, view } = action;
  const { count = 1 } = args;
  const chord = parseChord(args.key, IS_MAC);
  const use = clipboardUse(chord);
  const named = await findTarget(pages, args, true);
  if (named) await untilWorkable(pages, named, named.id, false);
  else if (view.input.othersGaveInput) await focusAsSeen(pages);
  const [target] = await Promise.all([
    named && stepTarget(named),
    action.begin(),
    pages.inEvery((page) => page.call('divertClipboard', count)),
  ]);
  const fieldId = named && (await named.page.call('fieldFor', named.id))?.id;
  if (named) await takeFocus(named, fieldId);
  const key = chordName(chord);
  const record = (times: number) => action.record({ kind: 'press', key, asked: args.key, count: times, target }, named);
  let remark: Remark | undefined;
  for (let done = 0; done < count && !view.loading.fetching; done++) {
    if (done > 0 && view.input.othersGaveInput)
      return { failure: say`The user clicked or typed meanwhile, so the other presses were not sent.` };
    // Tab may have moved the focus into a frame that is out of reach.
    const where = use || view.hasFramesIn() ? await focused(pages) : undefined;
    record(done + 1);
    if (use && where) remark = await pressClipboardChord(agent, where.page, chord, use);
    // Only the first press must reach the named element, since keys such as Tab move the focus on purpose.
    else if (named && done === 0) {
      await pressOn(action, named, fieldId, chord);
      if (count > 1 && !view.loading.fetching) await named.page.call('divertClipboard', count - 1);
    } else await press(view, chord);
  }
  return { readBack: async () => remark };
});
