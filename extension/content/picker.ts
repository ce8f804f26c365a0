// Lets the user point at an element to send along with a report. The worker injects it into every frame.

import { AGENT_TWIST } from '../shared/page-model.ts';
import type { PickerWorld } from '../shared/picks.ts';
import { closest, elementAt, focusedElement, isFrameElement, queryDeep } from './page/dom/tree.ts';
import { labelOf, notePicked } from './page/read/picked.ts';
import { stepFrom } from './picker-keys.ts';
import { isVisible } from './visible.ts';

const SWALLOWED_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick'];
const DISABLED = ':disabled,[disabled],[aria-disabled=true],.disabled,[inert]';
/** A click on a button's icon or caption means the button. */
const PICKED_WHOLE = 'button,summary,select,[role=button]';
const MOVING_KEYS = ['Tab', 'ArrowDown', 'ArrowRight', 'ArrowUp', 'ArrowLeft'];
/** For this long after a pick, the rest of the click and the second click of a double click are swallowed too. */
const AFTER_PICK_MS = 400;

const world = globalThis as unknown as PickerWorld;

function pointedAt({ clientX: x, clientY: y }: MouseEvent): Element | undefined {
  const hit = elementAt(x, y);
  if (!hit) return undefined;
  // Style sheets often let the pointer pass through a disabled control, to the element around it.
  const passed = queryDeep(DISABLED, hit).findLast((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isUnder = x >= left && x < right && y >= top && y < bottom;
    return isUnder && isVisible(element);
  });
  return passed ?? closest(hit, PICKED_WHOLE) ?? hit;
}

/** As a popover it lies over the page's modal dialogs too. */
function overlay(css: string, text = ''): HTMLElement {
  const element = Object.assign(document.createElement('div'), { popover: 'manual', textContent: text });
  element.style.cssText = `all:initial;position:fixed;pointer-events:none;${css}`;
  document.documentElement.appendChild(element).showPopover();
  return element;
}

function showHint(): HTMLElement {
  const hint = overlay(
    'bottom:16px;left:50%;translate:-50%;padding:8px 14px;border-radius:8px;background:#134e4a;color:#fff;font:14px system-ui',
    'Click the element to send, or go to it with Tab or the arrows and press Enter. Esc cancels.',
  );
  return Object.assign(hint, { role: 'status' });
}

world.tabwirePick = () => {
  world.tabwireStopPicking?.();
  // The previous picker may still be swallowing events.
  world.tabwirePickerEvents?.abort();
  const { promise, resolve } = Promise.withResolvers<Awaited<ReturnType<PickerWorld['tabwirePick']>>>();
  const outline = overlay('display:none;outline:2px solid #0f766e;background:#14b8a633');
  const hint = window === top ? showHint() : undefined;
  const stop = new AbortController();
  world.tabwirePickerEvents = stop;
  const options = { capture: true, signal: stop.signal };
  let isAgentPress = false;
  let wasPicked = false;

  /** What Enter would pick. */
  let marked: Element | undefined;

  const mark = (element: Element | undefined) => {
    marked = element;
    const { x = 0, y = 0, width = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
    const box = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
    Object.assign(outline.style, box, { display: element ? 'block' : 'none' });
  };
  const follow = (event: MouseEvent) => {
    const element = event.type === 'pointermove' ? pointedAt(event) : undefined;
    mark(element && !isFrameElement(element) ? element : undefined);
  };
  const pick = (element: Element) => {
    wasPicked = true;
    resolve(notePicked(element));
  };
  const move = (event: KeyboardEvent) => {
    const next = stepFrom(marked ?? focusedElement() ?? undefined, event, PICKED_WHOLE);
    // Past the end of a frame, the parent page's picker takes over.
    if (!next && window !== top) {
      mark(undefined);
      return parent.focus();
    }
    const element = next ?? stepFrom(undefined, event, PICKED_WHOLE);
    element?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    mark(element);
    if (hint && element)
      hint.textContent = `${labelOf(element)}: Enter ${isFrameElement(element) ? 'goes into' : 'picks'} it. Esc cancels.`;
  };
  const take = (event: Event) => {
    if (event.type === 'pointerdown') isAgentPress = (event as PointerEvent).twist === AGENT_TWIST;
    if (!event.isTrusted || isAgentPress) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    // A disabled control gets no `click`, but it does get `pointerup`.
    const element =
      event.type === 'pointerup' && (event as PointerEvent).button === 0 && pointedAt(event as PointerEvent);
    if (element && !wasPicked) pick(element);
  };
  const takeKey = (event: KeyboardEvent) => {
    const { key, type, isTrusted } = event;
    // A space in a field is more likely an agent's typing.
    const picks = key === 'Enter' || (key === ' ' && !focusedElement()?.matches(':read-write'));
    if (!isTrusted || !(picks || key === 'Escape' || MOVING_KEYS.includes(key))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    // The Enter that pressed "Pick element" may still be down.
    if (type === 'keyup' || wasPicked || (picks && event.repeat)) return;
    if (key === 'Escape') resolve('cancelled');
    else if (!picks || !marked) move(event);
    else if (isFrameElement(marked)) (marked as HTMLIFrameElement).contentWindow?.focus();
    else pick(marked);
  };
  addEventListener('pointermove', follow, options);
  addEventListener('pointerout', follow, options);
  addEventListener('keydown', takeKey, options);
  addEventListener('keyup', takeKey, options);
  addEventListener('scroll', () => mark(marked), options);
  addEventListener('pagehide', () => resolve('stopped'), options);
  for (const type of SWALLOWED_EVENTS) addEventListener(type, take, options);
  world.tabwireStopPicking = () => resolve('stopped');
  return promise.finally(() => {
    outline.remove();
    hint?.remove();
    if (wasPicked) setTimeout(() => stop.abort(), AFTER_PICK_MS);
    else stop.abort();
  });
};
