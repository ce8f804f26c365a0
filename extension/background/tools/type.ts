import { delay } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Field } from '../../content/page/fields.ts';
import { counted, quote } from '../../shared/text.ts';
import { type Action, actionTool } from '../action/action.ts';
import { focused, takeFocus, untilWorkable } from '../input/focus.ts';
import { COMMAND_KEY, IS_MAC, insertText, pressNamed, typeGrapheme } from '../input/keyboard.ts';
import { findTarget, nameOf, type Target } from '../page/target.ts';
import { announce } from './pointer.ts';

const KEY_BY_KEY_CHARS = 200;
/** A space typed at one of these would press it. */
const PRESSABLE = /^(?:button|link|checkbox|radio|switch|tab|menuitem\w*|file)$/;

async function placeCaret(action: Action, { page }: Target, field: Field, clear: boolean): Promise<void> {
  const { tab } = action;
  if (field.kind !== 'rich') await page.call('placeCaret', field.id, clear);
  // An editor keeps its own idea of the selection, which only keys are sure to reach.
  else if (clear) await pressNamed(tab, 'a', COMMAND_KEY);
  else await pressNamed(tab, IS_MAC ? 'ArrowDown' : 'End', COMMAND_KEY);
  if (field.kind === 'rich') await page.call('nextFrame');
  if (clear && field.value) await pressNamed(tab, 'Backspace');
}

async function sendText(
  action: Action,
  { page }: Target,
  field: Field | undefined,
  text: string,
  delayMs = 0,
): Promise<void> {
  const { tab } = action;
  // An editor may drop an inserted line break, and Enter may send a message or indent. All take a paste as it is.
  const atOnce = field?.kind === 'rich' && text.includes('\n');
  if (atOnce && !(await page.call('offerPaste', { 'text/plain': text }))) return;
  if (atOnce || (text.length > KEY_BY_KEY_CHARS && !delayMs && field)) return insertText(tab, text);
  const { documents } = tab.loading;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    if (index > 0 && delayMs) await tab.ask(delay(delayMs));
    if (tab.loading.fetching || tab.loading.documents !== documents) {
      action.failure = `The page began to load another document after ${counted(index, 'character')}, so the rest was not typed.`;
      return;
    }
    await (segment === '\n' && !field ? pressNamed(tab, 'Enter') : typeGrapheme(tab, segment));
    // A code's boxes often pass the focus on only after rendering.
    if (field?.single) await page.call('nextFrame');
  }
}

async function fill(
  action: Action,
  target: Target,
  field: Field | undefined,
  args: ToolArgs<'type'>,
  text: string,
): Promise<void> {
  const { page } = target;
  const clear = !!args.clear;
  if (field?.kind === 'whole') return page.call('setWholeValue', field.id, text);
  // Without an element, typing goes on at the caret.
  if (field && (clear || args.ref || args.selector)) await placeCaret(action, target, field, clear);
  if (field && clear && !text && !field.value) await page.call('announceInput', field.id);
  await sendText(action, target, field, text, args.delayMs);
}

export const type = actionTool<'type'>(async (action, args) => {
  const { call, tab } = action;
  const named = await findTarget(call, args, true);
  const target = named ?? (await focused(tab)).target;
  if (!target)
    throw new TabwireError('Nothing has the focus. Give the ref or selector of a field; for shortcuts use press_key.');
  announce(call, 'typing into', target);
  const { page } = target;
  const field = await page.call('fieldFor', target.id);
  if (!field && (PRESSABLE.test(target.item.role) || args.clear))
    throw new TabwireError(`${nameOf(call, target)} is not a text field. Give a field, or use click or press_key.`);
  const whole = args.text.replace(/\r\n?/g, '\n');
  const oneLine = field?.kind === 'line' || field?.kind === 'whole';
  const text = oneLine ? whole.replace(/\n$/, '') : whole;
  if (oneLine && text.includes('\n'))
    throw new TabwireError(
      `${nameOf(call, target)} holds one line, and the text has several. Type one line at a time.`,
    );

  await untilWorkable(call, target, field?.id ?? target.id, true);
  await action.begin();
  if (named) await takeFocus(call, target, field?.id);
  // Taking the focus may have made a mask fill in its pattern.
  const before = field && (await page.call('fieldFor', field.id));
  if (field?.kind === 'whole') await fill(action, target, field, args, text);
  action.target = { ...target, id: field?.id ?? target.id };
  action.summary = text
    ? `typed ${counted([...text].length, 'character')} into ${nameOf(call, target)}`
    : `${args.clear ? 'cleared' : 'focused'} ${nameOf(call, target)}`;
  if (field?.kind !== 'whole') await fill(action, target, before, args, text);
  if (action.failure) return;

  const replaces = args.clear || field?.kind === 'whole';
  const readBack = async () => {
    if (!before || (before.single && text.length > 1 && (await focused(tab)).target?.id !== before.id))
      return undefined;
    const differing = await page.call(
      'differingValue',
      before.id,
      replaces || !named ? text : before.value + text,
      !replaces && !named,
    );
    return differing && `the field holds ${quote(differing.value)}, which differs from what was typed`;
  };
  action.readBack = readBack;
  if (!args.submit && text === whole) return;
  // Submitting often empties the field.
  const remark = await readBack();
  action.readBack = async () => remark;
  action.summary += ' and pressed Enter';
  await pressNamed(tab, 'Enter');
});
