// A script's keyboard, and the other ways in which it fills a form.
import { ignore } from '../../../../protocol/async.ts';
import { bare, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Action, Performed } from '../../actions/action.ts';
import { focusAsSeen, focused } from '../../actions/focus.ts';
import { FocusMoved, KeySender, PageLeft } from '../../actions/key-sender.ts';
import { halfPress, IS_MAC, insertText, press } from '../../actions/keyboard.ts';
import {
  type Chord,
  characterKey,
  isModifier,
  type Key,
  type Modifier,
  namedKey,
  parseChord,
} from '../../actions/keys.ts';
import type { Act } from '../../model/step.ts';
import { nameOf, stepTarget, type Target } from '../../page/target.ts';
import { refuseMasks } from '../../tools/tool.ts';
import { answerChooser, giveFiles, readUploads } from '../../tools/upload-file.ts';
import { actOn, beginRawInput, withTargets } from './acting.ts';
import { type FoundElement, findOne } from './locating.ts';
import type { ScriptTab, StepHandler, StepHandlers } from './script-tab.ts';
import { NotYet, type StepTiming } from './step.ts';

/** The keys that the script holds down. */
export class Keyboard {
  readonly #held = new Map<string, Key>();
  readonly #tab: ScriptTab;

  constructor(tab: ScriptTab) {
    this.#tab = tab;
    tab.undoings.push(() => {
      for (const key of this.#held.values())
        tab.view.post('Input.dispatchKeyEvent', halfPress('up', { modifiers: [], key }));
    });
  }

  get modifiers(): Modifier[] {
    return [...this.#held.values()].map(({ key }) => key).filter(isModifier);
  }

  async send(method: 'down' | 'up', key: Key): Promise<void> {
    const others = this.modifiers.filter((name) => name !== key.key);
    if (method === 'down') this.#held.set(key.code || key.key, key);
    else this.#held.delete(key.code || key.key);
    await this.#tab.view.input.send('Input.dispatchKeyEvent', halfPress(method, { modifiers: others, key }));
  }

  /** The page sees each key of the chord stay down for `ms`. */
  async hold({ modifiers, key }: Chord, ms: number): Promise<void> {
    const keys = [...modifiers.map(namedKey), key];
    for (const each of keys) await this.send('down', each);
    await this.#tab.view.until(() => false, ms);
    for (const each of keys.reverse()) await this.send('up', each);
  }
}

/** Notes the step as sent, and runs what the page script does for it, which may refuse. */
type RecordInput = <T>(input: () => Promise<T>) => Promise<T>;

/** Types into an element for as long as it has the focus. `send` gets the text with its masks restored. */
async function typeInto(
  tab: ScriptTab,
  action: Action,
  target: Target & Partial<FoundElement>,
  given: { text: string; clear: boolean; delayMs?: number },
  send: (keys: KeySender, text: string, record: RecordInput) => Promise<void>,
): Promise<Performed | undefined> {
  const { page, id, controlId = id } = target;
  const text = tab.script.call.restore(given.text, page.site, 'text');
  const before = await page.call('fieldFor', controlId);
  // Submitting may take the field away before the page script has seen what it holds.
  if (before?.isPassword) page.notePassword(given.clear ? text : before.value + text);
  const way = { atCaret: true, isFilled: given.clear, isPasted: false, isSlow: !!given.delayMs };
  const field = before && { kind: before.kind, isPassword: before.isPassword, wasEmpty: !before.value, ...way };
  const [into] = await Promise.all([stepTarget(target, { usedId: controlId }), action.begin()]);
  const act: Act = { kind: 'type', target: into, text, typed: 0, clear: given.clear, field };
  const keys = new KeySender(page, [id, controlId]);
  tab.script.call.workingOn(target);
  try {
    await send(keys, text, (input) => action.attempt(act, { ...target, id: controlId }, input));
    act.typed = [...text].length;
    return undefined;
  } catch (error) {
    act.typed = keys.typed;
    if (!(error instanceof FocusMoved || error instanceof PageLeft)) throw error;
    return { failure: error.phrase };
  } finally {
    keys.end();
  }
}

/** The browser learns a moment later that another process has the focus. */
async function afterFocus({ page }: Target): Promise<void> {
  if (page.view.spansProcesses) await page.call('nextFrame');
}

async function lacking(found: FoundElement, state: 'enabled' | 'editable', force = false): Promise<NotYet | undefined> {
  if (force || (await found.page.call('stateOf', found.id, state)).matches) return undefined;
  return new NotYet(() => say`${nameOf(found)} is not ${state}`);
}

const fill: StepHandler<'fill'> = (tab, step) =>
  actOn(tab, step, step.args, !step.options.force, async (found) => {
    const obstacle = await lacking(found, 'editable', step.options.force);
    if (obstacle) return obstacle;
    const { animator } = tab.view.input;
    await tab.perform(step, (action) =>
      typeInto(tab, action, found, { text: step.args.text, clear: true }, async (keys, text, record) => {
        const needsKeys = await record(() => found.page.call('beginFill', found.id, text));
        if (!needsKeys) return;
        await afterFocus(found);
        if (!text) await keys.pressNamed('Delete');
        // In a video, text is seen to be typed.
        else await (animator ? keys.type(text, { lineBreakIsEnter: false }) : keys.insert(text));
      }),
    );
    return undefined;
  });

/** These keys go wherever the focus is, as they would for a person. */
async function typeAnywhere(tab: ScriptTab, characters: string[], delayMs = 0): Promise<void> {
  const { view, pages } = tab;
  for (const character of characters) {
    if (view.input.othersGaveInput) await focusAsSeen(pages);
    // A frame that is out of reach refuses keys.
    else if (view.barredFrames.length > 0) await focused(pages);
    if (view.loading.fetching) throw new PageLeft();
    const key = character === '\n' ? namedKey('Enter') : characterKey(character);
    if (character.length > 1) await insertText(view, character);
    else await press(view, { modifiers: tab.part(Keyboard).modifiers, key });
    if (delayMs) await view.until(() => false, delayMs);
  }
}

const type: StepHandler<'type'> = async (tab, step) => {
  const { selector, frameId, text } = step.args;
  const typing = { lineBreakIsEnter: true, delayMs: step.options.delay };
  const into = (action: Action, target: Target) =>
    typeInto(tab, action, target, { text, clear: false, ...typing }, async (keys, restored, record) => {
      await record(async () => target.selector && target.page.call('callOnElement', target.id, 'focusToType'));
      await afterFocus(target);
      await keys.type(restored, typing).catch((error: unknown) => {
        // The boxes for a one-time code and the blocks of an editor move the focus on. Plain text follows it, a secret does not.
        if (!(error instanceof FocusMoved) || restored !== text || tab.view.input.othersGaveInput) throw error;
        keys.end();
        return typeAnywhere(tab, [...text].slice(keys.typed), typing.delayMs);
      });
    });
  if (selector !== undefined)
    return void (await actOn(tab, step, { selector, frameId }, false, (found) =>
      tab.perform(step, (action) => into(action, found)),
    ));
  await tab.inTurn(step, () =>
    tab.perform(step, async (action) => {
      const target = await focusAsSeen(tab.pages);
      const isField = target && (await target.page.call('fieldFor', target.id));
      if (isField) return into(action, target);
      refuseMasks(text, 'Text for no field');
      await beginRawInput(action, text.length);
      action.record({ kind: 'call', method: 'keyboard.type', args: [text] });
      return void (await typeAnywhere(tab, [...text], typing.delayMs));
    }),
  );
};

/** An action that is one call on an element, or on the page. */
function called(
  tab: ScriptTab,
  timing: StepTiming,
  method: string,
  args: unknown[],
  found: FoundElement | undefined,
  run: () => Promise<unknown>,
) {
  return tab.perform(timing, async (action) => {
    const [target] = await Promise.all([found && stepTarget(found), beginRawInput(action, 1)]);
    await action.attempt({ kind: 'call', method, args, target }, found, run);
    return undefined;
  });
}

const pressKey: StepHandler<'press'> = async (tab, step) => {
  const { selector, frameId, key: given } = step.args;
  const { delay } = step.options;
  const key = [...tab.part(Keyboard).modifiers, given].join('+');
  const send = async (found?: FoundElement) => {
    if (!delay && !found?.isFocusable) return tab.runTool(step, 'press_key', { key });
    if (!delay && found) return withTargets(tab, [found], () => tab.runTool(step, 'press_key', { key, selector }));
    const chord = parseChord(given, IS_MAC);
    return called(tab, step, found ? 'press' : 'keyboard.press', [given, step.options], found, async () => {
      await found?.page.call('callOnElement', found.id, 'focusToType');
      await focusAsSeen(tab.pages);
      await tab.part(Keyboard).hold(chord, delay ?? 0);
    });
  };
  await (selector === undefined ? tab.inTurn(step, send) : actOn(tab, step, { selector, frameId }, false, send));
};

const selectOption: StepHandler<'selectOption'> = (tab, step) =>
  actOn(tab, step, step.args, !step.options.force, async (found) => {
    const obstacle = await lacking(found, 'enabled', step.options.force);
    if (obstacle) return obstacle;
    let outcome: string[] | NotYet | undefined;
    const choosing = tab.perform(step, async (action) => {
      const [target] = await Promise.all([stepTarget(found, { usedId: found.controlId }), action.begin()]);
      const act: Act = { kind: 'select', target, labels: [] };
      const choose = () => found.page.call('chooseByPlaywright', found.id, step.args.values);
      const { values, labels } = await action.attempt(act, found, choose);
      const failure = say`${nameOf(found)} has no such option that is enabled. It has ${bare(JSON.stringify(labels), { max: 1000 })}`;
      // Options often come with a later answer from the server.
      [act.labels, outcome] = [labels, values ?? new NotYet(() => failure)];
      if (values) return undefined;
      action.retract();
      return { failure };
    });
    await choosing.catch((error: unknown) => outcome instanceof NotYet || Promise.reject(error));
    return outcome ?? [];
  });

const setInputFiles: StepHandler<'setInputFiles'> = async (tab, step) => {
  const { selector, frameId, paths, payloads } = step.args;
  const uploads = [...(paths.length > 0 ? await readUploads(tab.script.call, paths) : []), ...payloads];
  if (selector === undefined)
    return void (await tab.inTurn(step, () => tab.perform(step, (action) => answerChooser(action, uploads, paths))));
  // Trying an element that takes no files may click it, which must not be repeated.
  const found = await tab.retry(step, () => findOne(tab, { selector, frameId }, false));
  await tab.inTurn(step, () => tab.perform(step, (action) => giveFiles(action, found, uploads, paths)));
};

export const keys: StepHandlers<
  'fill' | 'type' | 'press' | 'key' | 'insertText' | 'selectOption' | 'setInputFiles' | 'onElement' | 'dispatchEvent'
> = {
  fill,
  type,
  press: pressKey,
  selectOption,
  setInputFiles,

  async key(tab, step) {
    const { method, key: given } = step.args;
    const { modifiers, key } = parseChord(given, IS_MAC);
    if (modifiers.length > 0)
      throw new Refusal(say`keyboard.${method} takes one key. For a chord, use keyboard.press.`);
    await tab.inTurn(step, () =>
      called(tab, step, `keyboard.${method}`, [given], undefined, async () => {
        if (method === 'down') await focusAsSeen(tab.pages);
        await tab.part(Keyboard).send(method, key);
      }),
    );
  },

  async insertText(tab, step) {
    await tab.inTurn(step, () =>
      tab.perform(step, async (action) => {
        const target = await focusAsSeen(tab.pages);
        if (!target) throw new Refusal(say`Nothing has the focus. Click a field first.`);
        return typeInto(tab, action, target, { text: step.args.text, clear: false }, async (sender, text, record) => {
          await record(async () => {});
          await sender.insert(text);
        });
      }),
    );
  },

  async onElement(tab, step) {
    const { method } = step.args;
    await actOn(tab, step, step.args, method === 'selectText', (found) =>
      called(tab, step, method, [], found, async () => {
        await found.page.call('callOnElement', found.id, method);
        await found.page.call('nextFrame').catch(ignore);
      }),
    );
  },

  async dispatchEvent(tab, step) {
    const { type: name, init } = step.args;
    await actOn(tab, step, step.args, false, (found) =>
      called(tab, step, 'dispatchEvent', [name, init], found, () =>
        found.page.call('dispatchOn', found.id, name, init),
      ),
    );
  },
};
