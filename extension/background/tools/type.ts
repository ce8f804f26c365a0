import { delay } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Field } from '../../content/page/fields.ts';
import { type Phrase, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { focused, takeFocus, untilWorkable } from '../actions/focus.ts';
import { COMMAND_KEY, IS_MAC, insertText, pressNamed, typeGrapheme } from '../actions/keyboard.ts';
import type { Act, Remark } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import { findTarget, nameOf, stepTarget } from '../page/target.ts';
import { actionTool } from './tool.ts';

type Typing = Act & { kind: 'type' };

const KEY_BY_KEY_CHARS = 200;
/** A space typed at one of these would press it. */
const PRESSABLE = /^(?:button|link|checkbox|radio|switch|tab|menuitem\w*|file)$/;

async function placeCaret(page: Page, field: Field, clear: boolean): Promise<void> {
  const { view } = page;
  if (field.kind !== 'rich') await page.call('placeCaret', field.id, clear);
  // An editor keeps its own idea of the selection, which only keys are sure to reach.
  else if (clear) await pressNamed(view, 'a', COMMAND_KEY);
  else await pressNamed(view, IS_MAC ? 'ArrowDown' : 'End', COMMAND_KEY);
  if (field.kind === 'rich') await page.call('nextFrame');
  if (clear && field.value) await pressNamed(view, 'Backspace');
}

/** Counts what it sends in `act`. Gives why it stopped early, if it did. */
async function sendText(page: Page, field: Field | undefined, act: Typing, delayMs = 0): Promise<Phrase> {
  const { view } = page;
  const { text } = act;
  // An editor may drop an inserted line break, and Enter may send a message or indent. All take a paste as it is.
  const asPaste = field?.kind === 'rich' && text.includes('\n');
  if (asPaste || (text.length > KEY_BY_KEY_CHARS && !delayMs && field)) {
    act.typed = [...text].length;
    if (!asPaste || (await page.call('offerPaste', { 'text/plain': text }))) await insertText(view, text);
    return undefined;
  }
  const { documents } = view.loading;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    if (index > 0 && delayMs) await view.ask(delay(delayMs));
    if (view.loading.fetching || view.loading.documents !== documents)
      return say`The page began to load another document, so the rest was not typed.`;
    view.signal.throwIfAborted();
    act.typed += [...segment].length;
    await (segment === '\n' && !field ? pressNamed(view, 'Enter') : typeGrapheme(view, segment));
    // A code's boxes often pass the focus on only after rendering.
    if (field?.single) await page.call('nextFrame');
  }
  return undefined;
}

async function fill(page: Page, field: Field | undefined, args: ToolArgs<'type'>, act: Typing): Promise<Phrase> {
  // Without an element, typing goes on at the caret.
  if (field && (act.clear || args.ref || args.selector)) await placeCaret(page, field, act.clear);
  if (field && act.clear && !act.text && !field.value) await page.call('announceInput', field.id);
  return sendText(page, field, act, args.delayMs);
}

export const type = actionTool<'type'>({ doing: 'typing', doingTo: 'typing into' }, async (action, args, call) => {
  const { pages, view } = action;
  const named = await findTarget(pages, args, true);
  const target = named ?? (await focused(pages)).target;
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
  const act: Typing = { kind: 'type', target: stepTarget(target), text, typed: 0, clear: !!args.clear };
  const typedInto = { ...target, id: field?.id ?? target.id };
  if (field?.kind === 'whole') {
    act.typed = [...text].length;
    await action.attempt(act, typedInto, () => page.call('setWholeValue', field.id, text));
  } else {
    action.record(act, typedInto);
    const failure = await fill(page, before, args, act);
    if (failure) return { failure };
  }

  const replaces = args.clear || field?.kind === 'whole';
  const readBack = async (): Promise<Remark | undefined> => {
    if (!before || (before.single && text.length > 1 && (await focused(pages)).target?.id !== before.id))
      return undefined;
    const expected = replaces || !named ? text : before.value + text;
    const differing = await page.call('differingValue', before.id, expected, !replaces && !named);
    return differing && { kind: 'value differs', field: differing };
  };
  if (!args.submit && text === whole) return { readBack };
  // Submitting often empties the field.
  const remark = await readBack();
  act.submitted = true;
  await pressNamed(view, 'Enter');
  return { readBack: async () => remark };
});
