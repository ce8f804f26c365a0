import { delay } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Field } from '../../content/page/fields.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { focusAsSeen, focused, takeFocus, untilWorkable } from '../actions/focus.ts';
import { FocusMoved, KeySender } from '../actions/key-sender.ts';
import { COMMAND_KEY, IS_MAC, insertText } from '../actions/keyboard.ts';
import type { Act, Remark } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import { findTarget, nameOf, stepTarget } from '../page/target.ts';
import { actionTool } from './tool.ts';

const KEY_BY_KEY_CHARS = 200;
/** A space typed at one of these would press it. */
const PRESSABLE = /^(?:button|link|checkbox|radio|switch|tab|menuitem\w*|file)$/;

class PageLeft extends Refusal {
  constructor() {
    super(say`The page began to load another document, so the rest was not typed.`);
  }
}

async function placeCaret(page: Page, keys: KeySender, field: Field, clear: boolean): Promise<void> {
  if (field.kind !== 'rich') await page.call('placeCaret', field.id, clear);
  // An editor keeps its own idea of the selection, which only keys are sure to reach.
  else if (clear) await keys.pressNamed('a', COMMAND_KEY);
  else await keys.pressNamed(IS_MAC ? 'ArrowDown' : 'End', COMMAND_KEY);
  if (field.kind === 'rich') await page.call('nextFrame');
  if (clear && field.value) await keys.pressNamed('Backspace');
}

async function sendText(
  page: Page,
  keys: KeySender,
  field: Field | undefined,
  text: string,
  delayMs = 0,
): Promise<void> {
  const { view } = page;
  // An editor may drop an inserted line break, and Enter may send a message or indent. All take a paste as it is.
  if (field?.kind === 'rich' && text.includes('\n'))
    return keys.insert(text, async () => {
      if (await page.call('offerPaste', { 'text/plain': text })) await insertText(view, text);
    });
  if (text.length > KEY_BY_KEY_CHARS && !delayMs && field) return keys.insert(text);
  const { documents } = view.loading;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    if (index > 0 && delayMs) await view.ask(delay(delayMs));
    if (view.loading.fetching || view.loading.documents !== documents) throw new PageLeft();
    await keys.type(segment, !field);
    // A code's boxes often pass the focus on only after rendering.
    if (field?.single) await page.call('nextFrame');
  }
}

async function fill(
  page: Page,
  keys: KeySender,
  field: Field | undefined,
  args: ToolArgs<'type'>,
  text: string,
): Promise<void> {
  const clear = !!args.clear;
  // Without an element, typing goes on at the caret.
  if (field && (clear || args.ref || args.selector)) await placeCaret(page, keys, field, clear);
  if (field && clear && !text && !field.value) await page.call('announceInput', field.id);
  await sendText(page, keys, field, text, args.delayMs);
}

export const type = actionTool<'type'>({ doing: 'typing', doingTo: 'typing into' }, async (action, args, call) => {
  const { pages } = action;
  const named = await findTarget(pages, args, true);
  const target = named ?? (await focusAsSeen(pages));
  if (!target)
    throw new TabwireError('Nothing has the focus. Give the ref or selector of a field; for shortcuts use press_key.');
  call.workingOn(target);
  const { page } = target;
  const field = await page.call('fieldFor', target.id);
  if (!field && (PRESSABLE.test(target.item.role) || args.clear))
    throw new Refusal(say`${nameOf(target)} is not a text field. Give a field, or use click or press_key.`);
  const whole = call.restore(args.text, page.site, 'text').replace(/\r\n?/g, '\n');
  const oneLine = field?.kind === 'line' || field?.kind === 'whole';
  const text = oneLine ? whole.replace(/\n$/, '') : whole;
  if (oneLine && text.includes('\n'))
    throw new Refusal(say`${nameOf(target)} holds one line, and the text has several. Type one line at a time.`);
  // Submitting may take the field away before the page script has seen what it holds.
  if (field?.isPassword) page.notePassword(args.clear ? text : field.value + text);

  await untilWorkable(pages, target, field?.id ?? target.id, true);
  await action.begin();
  if (named) await takeFocus(target, field?.id);
  // Taking the focus may have made an input mask fill in its pattern.
  const before = field && (await page.call('fieldFor', field.id));
  const act: Act = { kind: 'type', target: stepTarget(target), text, typed: 0, clear: !!args.clear };
  const typedInto = { ...target, id: field?.id ?? target.id };
  const replaces = args.clear || field?.kind === 'whole';
  const readBack = async (): Promise<Remark | undefined> => {
    if (!before || (before.single && text.length > 1 && (await focused(pages)).target?.id !== before.id))
      return undefined;
    const expected = replaces || !named ? text : before.value + text;
    const differing = await page.call('differingValue', before.id, expected, !replaces && !named);
    return differing && { kind: 'value differs', field: differing };
  };
  const keys = new KeySender(page, [target.id, typedInto.id]);
  try {
    if (field?.kind === 'whole') {
      keys.typed = [...text].length;
      await action.attempt(act, typedInto, () => page.call('setWholeValue', field.id, text));
    } else {
      action.record(act, typedInto);
      await fill(page, keys, before, args, text);
    }
    const submits = args.submit || text !== whole;
    // Submitting often empties the field.
    const remark = submits ? await readBack() : undefined;
    act.submitted = submits;
    if (submits) await keys.pressNamed('Enter');
    await keys.finish();
    return { readBack: submits ? async () => remark : readBack };
  } catch (error) {
    if (!(error instanceof FocusMoved || error instanceof PageLeft)) throw error;
    act.submitted = false;
    return { failure: error.phrase };
  } finally {
    act.typed = keys.typed;
    keys.abandon();
  }
});
