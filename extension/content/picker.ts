// Lets the user point at an element to send along with a report. The worker injects it into every frame.
import { AGENT_TWIST } from '../shared/page-model.ts';
import type { PickerWorld } from '../shared/picks.ts';
import { closest, elementAt, isFrameElement, queryDeep } from './page/dom.ts';
import { notePicked } from './page/picked.ts';

const SWALLOWED = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick'];
const DISABLED = ':disabled,[disabled],[aria-disabled=true],.disabled,[inert]';
/** A click on a button's icon or caption means the button. */
const WHOLES = 'button,summary,select,[role=button]';
/** The rest of the click that picked, and the second of a double click, are not meant for the page either. */
const AFTERMATH_MS = 400;

const world = globalThis as unknown as PickerWorld;

function pointedAt({ clientX: x, clientY: y }: MouseEvent): Element | undefined {
  const hit = elementAt(x, y);
  if (!hit) return undefined;
  // Style sheets often let the pointer pass through a disabled control, to the element around it.
  const passed = queryDeep(DISABLED, hit).findLast((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isUnder = x >= left && x < right && y >= top && y < bottom;
    return isUnder && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  });
  return passed ?? closest(hit, WHOLES) ?? hit;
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
    'Click the element to send. Esc cancels.',
  );
  return Object.assign(hint, { role: 'status' });
}

world.tabwirePick = () => {
  world.tabwireStopPicking?.();
  // The last picker's aftermath must not take this one's events.
  world.tabwirePickerEvents?.abort();
  const { promise, resolve } = Promise.withResolvers<Awaited<ReturnType<PickerWorld['tabwirePick']>>>();
  const outline = overlay('display:none;outline:2px solid #0f766e;background:#14b8a633');
  const hint = window === top ? showHint() : undefined;
  const stop = new AbortController();
  world.tabwirePickerEvents = stop;
  const options = { capture: true, signal: stop.signal };
  let isAgents = false;
  let wasPicked = false;

  const follow = (event: MouseEvent) => {
    const element = event.type === 'pointermove' ? pointedAt(event) : undefined;
    const { x = 0, y = 0, width = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
    const box = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
    Object.assign(outline.style, box, { display: element && !isFrameElement(element) ? 'block' : 'none' });
  };
  const take = (event: Event) => {
    if (event.type === 'pointerdown') isAgents = (event as PointerEvent).twist === AGENT_TWIST;
    if (!event.isTrusted || isAgents) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    // A disabled control gets no click, but it does get this.
    const element =
      event.type === 'pointerup' && (event as PointerEvent).button === 0 && pointedAt(event as PointerEvent);
    if (!element || wasPicked) return;
    wasPicked = true;
    resolve(notePicked(element));
  };
  const cancel = (event: KeyboardEvent) => {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    event.stopImmediatePropagation();
    resolve('cancelled');
  };
  addEventListener('pointermove', follow, options);
  addEventListener('pointerout', follow, options);
  addEventListener('keydown', cancel, options);
  addEventListener('pagehide', () => resolve('stopped'), options);
  for (const type of SWALLOWED) addEventListener(type, take, options);
  world.tabwireStopPicking = () => resolve('stopped');
  return promise.finally(() => {
    outline.remove();
    hint?.remove();
    if (wasPicked) setTimeout(() => stop.abort(), AFTERMATH_MS);
    else stop.abort();
  });
};
