import { TabwireError } from '../../../protocol/errors.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Field } from '../../content/page/input/fields.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { focusAsSeen, takeFocus, untilWorkable } from '../actions/focus.ts';
import { FocusMoved, KeySender, PageLeft } from '../actions/key-sender.ts';
import { COMMAND_KEY, IS_MAC } from '../actions/keyboard.ts';
import type { Act, Remark, TypedField } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { findTarget, nameOf, stepTarget, type Target } from '../page/target.ts';
import { actionTool } from './tool.ts';

const KEY_BY_KEY_CHARS = 200;
/** A space typed at one of these would press it. */
const PRESSABLE = /^(?:button|link|checkbox|radio|switch|tab|menuitem\w*|file)$/;

/** Editors answer these keys with a closing one, or with curly quotes. */
const PAIRED = /[([{<"'`]/;

const isEditor = (field: Field | undefined): boolean => field?.kind === 'rich' || field?.kind === 'editor';

/** The field that a target stands for, which may be the document of a frame in it. */
async function findField(pages: Pages, target: Target): Promise<{ target: Target; field?: Field }> {
  const field = await target.page.call('fieldFor', target.id);
  const frameId = field ? undefined : await target.page.call('frameFor', target.id);
  const frame = frameId === undefined ? undefined : await target.page.frameIn(frameId);
  const page = frame && (await pages.of(frame));
  const item = await page?.call('documentField');
  if (!page || !item) return { target, field };
  return { target: { page, id: item.id, item }, field: await page.call('fieldFor', item.id) };
}

async function placeCaret(page: Page, keys: KeySender, field: Field, clear: boolean): Promise<void> {
  if (field.kind === 'terminal') return;
  if (!isEditor(field)) await page.call('placeCaret', field.id, clear);
  // An editor keeps its own idea of the selection, which only keys are sure to reach.
  else if (clear) await keys.pressNamed('a', COMMAND_KEY);
  else await keys.pressNamed(IS_MAC ? 'ArrowDown' : 'End', COMMAND_KEY);
  if (field.kind === 'rich') await page.call('nextFrame');
  if (clear && (field.value || field.kind === 'editor')) await keys.pressNamed('Backspace');
}

/** An editor may drop an inserted line break, and Enter may send a message or indent. */
function isPasted(field: Field | undefined, text: string, delayMs = 0): boolean {
  return isEditor(field) && (text.includes('\n') || (!delayMs && (!!field?.isCode || PAIRED.test(text))));
}

function typedField(field: Field, text: string, { ref, selector, delayMs }: ToolArgs<'type'>): TypedField {
  const { kind, isPassword, value } = field;
  const way = { atCaret: !ref && !selector, isPasted: isPasted(field, text, delayMs), isSlow: !!delayMs };
  return { kind, isPassword, wasEmpty: !value, ...way };
}

async function sendText(keys: KeySender, field: Field | undefined, text: string, delayMs = 0): Promise<void> {
  if (!text) return;
  const takesKeys = !field || field.kind === 'terminal';
  if (isPasted(field, text, delayMs)) return keys.paste(text);
  if (text.length > KEY_BY_KEY_CHARS && !delayMs && !takesKeys) return keys.insert(text);
  return keys.type(text, { lineBreakIsEnter: takesKeys, delayMs });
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
  if (field && field.kind !== 'editor' && clear && !text && !field.value)
    await page.call('dispatchInputEvents', field.id);
  await sendText(keys, field, text, args.delayMs);
}

export const type = actionTool<'type'>({ doing: 'typing', doingTo: 'typing into' }, async (action, args, call) => {
  const { pages } = action;
  const named = await findTarget(pages, args, true);
  const given = named ?? (await focusAsSeen(pages));
  if (!given)
    throw new TabwireError('Nothing has the focus. Give the ref or selector of a field; for shortcuts use press_key.');
  call.workingOn(given);
  const { target, field } = await findField(pages, given);
  const { page } = target;
  if (field?.kind === 'terminal' && args.clear)
    throw new Refusal(say`${nameOf(target)} takes keys as a terminal does, and has no text to clear. Leave clear out.`);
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
  const [into] = await Promise.all([stepTarget(target, { usedId: field?.id }), action.begin()]);
  if (named || target !== given) await takeFocus(target, field?.id);
  // Taking the focus may have made an input mask fill in its pattern.
  const before = field && (await page.call('fieldFor', field.id));
  const act: Act = { kind: 'type', target: into, text, typed: 0, clear: !!args.clear };
  act.field = before && typedField(before, text, args);
  const typedInto = { ...target, id: field?.id ?? target.id };
  const replaces = args.clear || field?.kind === 'whole';
  const keys = new KeySender(page, [target.id, typedInto.id]);
  const readBack = async (): Promise<Remark | undefined> => {
    if (!before || before.kind === 'terminal') return undefined;
    if (before.kind === 'editor')
      return !keys.allTaken && (await page.call('editorLacks', before.id, text))
        ? { kind: 'text not shown' }
        : undefined;
    // What an editor showed before may have been a placeholder, or a part of its text.
    const anywhere = !replaces && (!named || before.kind === 'rich');
    const differing = await page.call(
      'differingValue',
      before.id,
      replaces || anywhere ? text : before.value + text,
      anywhere,
    );
    if (!differing || (await page.call('passedFocusOn', before.id))) return undefined;
    const mayBeTooFast = differing.lacksEnd && !args.delayMs;
    return { kind: keys.allTaken ? 'keys taken' : mayBeTooFast ? 'keys lost' : 'value differs', field: differing };
  };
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
    if (submits && isEditor(field)) await page.call('nextFrame');
    const remark = submits ? await readBack() : undefined;
    act.submitted = submits;
    if (submits) await keys.pressNamed('Enter');
    return { readBack: submits ? async () => remark : readBack };
  } catch (error) {
    if (!(error instanceof FocusMoved || error instanceof PageLeft)) throw error;
    act.submitted = false;
    return { failure: error.phrase };
  } finally {
    act.typed = keys.typed;
    keys.end();
  }
});
