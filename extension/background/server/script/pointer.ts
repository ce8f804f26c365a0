// A script's clicks, hovers and drags, and its bare mouse.
import { ignore } from '../../../../protocol/async.ts';
import type { StepOptions } from '../../../../protocol/script-steps.ts';
import type { Point } from '../../../shared/page-model.ts';
import { say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Action } from '../../actions/action.ts';
import { spotFor, targetAt } from '../../actions/aiming.ts';
import { clickOn } from '../../actions/clicking.ts';
import { Drag } from '../../actions/dragging.ts';
import { COMMAND_KEY } from '../../actions/keyboard.ts';
import { bitsOf } from '../../actions/keys.ts';
import { move, type Press, sendMouse } from '../../actions/pointer.ts';
import { nameOf, stepTarget } from '../../page/target.ts';
import { actOn, beginRawInput, divertClipboard, withTargets } from './acting.ts';
import { Keyboard } from './keys.ts';
import { type FoundElement, findOne } from './locating.ts';
import type { ScriptTab, StepHandlers } from './script-tab.ts';
import { NotYet, type StepTiming } from './step.ts';

type Pointing = StepOptions<'click'>;

/** The button that the script holds down, if any. */
class Mouse {
  drag: Drag | undefined;
  /** How many steps the tab had sent when the bare mouse sent its last. */
  lastStep: number | undefined;
  readonly #tab: ScriptTab;

  constructor(tab: ScriptTab) {
    this.#tab = tab;
    tab.undoings.push(() => this.drag?.end());
  }

  get at(): Point {
    return this.drag?.at ?? this.#tab.view.input.pointerAt;
  }

  async moveTo(point: Point, steps = 1): Promise<void> {
    const { view, pages } = this.#tab;
    // A frame that is out of reach refuses the pointer.
    if (view.barredFrames.length > 0) await targetAt(pages, point);
    if (this.drag) return this.drag.glideTo(point, steps);
    const from = this.at;
    const modifiers = bitsOf(this.#tab.part(Keyboard).modifiers);
    for (let step = 1; step <= steps; step++) {
      const along = (axis: 'x' | 'y') => from[axis] + ((point[axis] - from[axis]) * step) / steps;
      await sendMouse(view, { ...move({ x: along('x'), y: along('y') }), modifiers });
    }
  }

  async down(press: Press): Promise<void> {
    const { view, pages } = this.#tab;
    if (view.barredFrames.length > 0) await targetAt(pages, this.at);
    await this.up();
    this.drag = new Drag(pages, this.at, press);
    await this.drag.begin();
  }

  async up(_?: Press): Promise<void> {
    const { drag } = this;
    this.drag = undefined;
    await drag?.drop().finally(() => drag.end());
  }
}

function pressOf(tab: ScriptTab, { button, clickCount, modifiers = [] }: Pointing): Press {
  const given = modifiers.map((name) => (name === 'ControlOrMeta' ? COMMAND_KEY : name));
  return { button, count: clickCount, modifiers: [...new Set([...given, ...tab.part(Keyboard).modifiers])] };
}

function offsetIn({ border }: FoundElement, position: Point | undefined): Point | undefined {
  return position && { x: position.x + border.x, y: position.y + border.y };
}

/** Where to point. With `force` that is the element's middle, whatever lies over it. */
async function pointFor(
  tab: ScriptTab,
  found: FoundElement,
  { force, position }: Pointing,
  needsEnabled = false,
): Promise<Point> {
  const offset = offsetIn(found, position);
  const mayBeCovered = !!tab.part(Mouse).drag;
  if (!force) return (await spotFor(tab.pages, found, offset, { needsStill: true, needsEnabled, mayBeCovered })).point;
  await found.page.call('callOnElement', found.id, 'scrollIntoViewIfNeeded');
  const { x, y, width, height } = await found.page.boxInTab(await found.page.call('box', found.id));
  return { x: x + (offset?.x ?? width / 2), y: y + (offset?.y ?? height / 2) };
}

/** With a delay, the button stays down for so long. */
async function clickPoint(tab: ScriptTab, action: Action, point: Point, options: Pointing, found?: FoundElement) {
  const press = pressOf(tab, options);
  if (!options.delay) {
    await action.begin();
    return clickOn(action, undefined, point, press);
  }
  const mouse = tab.part(Mouse);
  const [target] = await Promise.all([found && stepTarget(found), beginRawInput(action)]);
  const args = found ? [options] : [point.x, point.y, options];
  action.record({ kind: 'call', method: found ? 'click' : 'mouse.click', args, target });
  await mouse.moveTo(point);
  for (let count = 1; count <= (press.count ?? 1); count++) {
    await mouse.down({ ...press, count });
    await tab.view.until(() => false, options.delay);
    await mouse.up();
  }
  return undefined;
}

async function click(tab: ScriptTab, timing: StepTiming, found: FoundElement, options: Pointing): Promise<void> {
  if (options.trial) return void (await pointFor(tab, found, options, true));
  await tab.perform(timing, async (action) => {
    tab.script.call.workingOn(found);
    if (options.force || options.delay)
      return clickPoint(tab, action, await pointFor(tab, found, options, true), options, found);
    await action.begin();
    return clickOn(action, found, offsetIn(found, options.position), pressOf(tab, options));
  });
}

/** One step of the bare mouse. After one that did not wait it goes on with the same gesture, whose work is awaited as a whole. */
async function mouseStep(
  tab: ScriptTab,
  timing: StepTiming,
  method: string,
  args: unknown[],
  send: (mouse: Mouse) => Promise<unknown>,
) {
  const mouse = tab.part(Mouse);
  await tab.inTurn(timing, async () => {
    const isMidGesture = tab.lastEnding === 'sent' && mouse.lastStep === tab.stepsSent;
    await tab.perform(timing, async (action) => {
      await (isMidGesture ? divertClipboard(action) : beginRawInput(action));
      await action.attempt({ kind: 'call', method: `mouse.${method}`, args }, undefined, () => send(mouse));
      return undefined;
    });
    mouse.lastStep = tab.stepsSent;
  });
}

const given = (options: object): object[] => (Object.keys(options).length > 0 ? [options] : []);

export const pointer: StepHandlers<
  'click' | 'hover' | 'setChecked' | 'dragTo' | `mouse${'Move' | 'Button' | 'Click' | 'Wheel'}`
> = {
  click: (tab, step) =>
    actOn(tab, step, step.args, !step.options.force, (found) => click(tab, step, found, step.options)),

  hover: (tab, step) =>
    actOn(tab, step, step.args, true, async (found) => {
      const { options } = step;
      if (options.modifiers) throw new Refusal(say`hover takes no modifiers here. Hold the key with keyboard.down().`);
      const point = await pointFor(tab, found, options);
      if (options.trial) return;
      await tab.perform(step, async (action) => {
        const use = { pointer: 'move', offset: offsetIn(found, options.position) } as const;
        const [target] = await Promise.all([stepTarget(found, use), action.begin()]);
        action.record({ kind: 'hover', target });
        // Some tooltips wait for movement within the element.
        for (const x of [point.x - 0.5, point.x]) await tab.part(Mouse).moveTo({ ...point, x });
        return undefined;
      });
    }),

  async setChecked(tab, step) {
    const { args, options } = step;
    const clicked = await actOn(tab, step, args, false, async (found) => {
      const { matches, isRadio } = await found.page.call('stateOf', found.id, 'checked');
      if (matches === args.checked) return null;
      if (isRadio && !args.checked) throw new Refusal(say`Cannot uncheck radio button. Check another of its group.`);
      // A label may have a link at its middle.
      await click(tab, step, { ...found, id: found.controlId }, options);
      return options.trial ? null : found;
    });
    const isLeaving = () => !!tab.view.loading.fetching;
    const asking = clicked?.page.call('stateOf', clicked.id, 'checked').catch(ignore);
    // The page may have replaced the box, or left.
    const now = asking && (await tab.view.askUnless(asking, isLeaving).catch(ignore));
    if (clicked && now && now.matches !== args.checked)
      throw new Refusal(say`Clicking the checkbox did not change its state: ${nameOf(clicked)}`);
  },

  dragTo: (tab, step) =>
    actOn(tab, step, step.args, true, async (source) => {
      const { force, sourcePosition, targetPosition, steps } = step.options;
      const goal = await findOne(tab, step.args.to, true);
      if (goal instanceof NotYet) return goal;
      const target = { ...goal, usableMs: source.usableMs };
      if (!force && !sourcePosition && !targetPosition && !steps) {
        const args = { selector: source.selector, toSelector: target.selector };
        return void (await withTargets(tab, [source, target], () => tab.runTool(step, 'drag', args)));
      }
      const from = await pointFor(tab, source, { force, position: sourcePosition });
      return void (await tab.perform(step, async (action) => {
        const mouse = tab.part(Mouse);
        const [dragged, to] = await Promise.all([
          stepTarget(source, { pointer: 'move', offset: offsetIn(source, sourcePosition) }),
          stepTarget(target, { pointer: 'move', offset: offsetIn(target, targetPosition) }),
          action.begin(),
        ]);
        action.record({ kind: 'drag', target: dragged, to });
        await mouse.moveTo(from);
        await mouse.down({});
        await mouse.moveTo(await pointFor(tab, target, { force, position: targetPosition }), steps ?? 5);
        await mouse.up();
        return undefined;
      }));
    }),

  mouseMove(tab, step) {
    const { x, y } = step.args;
    return mouseStep(tab, step, 'move', [x, y, ...given(step.options)], (mouse) =>
      mouse.moveTo({ x, y }, step.options.steps),
    );
  },

  mouseButton(tab, step) {
    const { method } = step.args;
    return mouseStep(tab, step, method, given(step.options), (mouse) => mouse[method](pressOf(tab, step.options)));
  },

  async mouseClick(tab, step) {
    await tab.inTurn(step, () => tab.perform(step, (action) => clickPoint(tab, action, step.args, step.options)));
  },

  mouseWheel(tab, step) {
    const { x: deltaX, y: deltaY } = step.args;
    return mouseStep(tab, step, 'wheel', [deltaX, deltaY], async (mouse) => {
      if (tab.view.barredFrames.length > 0) await targetAt(tab.pages, mouse.at);
      const modifiers = bitsOf(tab.part(Keyboard).modifiers);
      await sendMouse(tab.view, { type: 'mouseWheel', ...mouse.at, deltaX, deltaY, modifiers });
      // The page hears of a scroll with its next frame.
      await (await tab.pages.of()).call('nextFrame');
    });
  },
};
