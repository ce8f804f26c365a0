// Agents change these pages at any moment. This keeps the control that the user is about to press where it is.

const CONTROLS = 'button, a, input, select, textarea, summary, label, .gap';
const ROWS = 'li, .row';
/** How long the page stays held after the pointer leaves a control: enough to reach the next one. */
const RELEASE_MS = 1000;

let hovered: Element | null = null;
let held: { control: Element; top: number; sizes: Map<Node, DOMRect> } | undefined;
/** How far the content is pushed, where there was no room to scroll. */
let shift = 0;
/** Where the page was scrolled to when the control's place was noted. */
let scrolledTo = 0;
let releaseTimer: ReturnType<typeof setTimeout> | undefined;

const root = document.documentElement;
const observer = new MutationObserver(restorePosition);

/** Notes where the control under the pointer, or else the one with the keyboard's focus, is now. */
function hold(): void {
  const control = hovered?.checkVisibility() ? hovered : document.querySelector(':focus-visible');
  const sizes = new Map<Node, DOMRect>();
  scrolledTo = scrollY;
  for (let part = control; part; part = part.parentElement) sizes.set(part, part.getBoundingClientRect());
  held = control ? { control, top: control.getBoundingClientRect().top, sizes } : undefined;
  // A page that got shorter would scroll by itself.
  root.style.minHeight = (held || releaseTimer) && scrollY > 0 ? `${scrollY + innerHeight}px` : '';
}

function push(pixels: number): void {
  shift = pixels;
  root.style.setProperty('--shift', `${shift}px`);
}

/** A row that is removed from under the pointer leaves a gap, or the next row would take the next click. */
function leaveGap(records: MutationRecord[]): void {
  for (const { target, removedNodes, nextSibling } of records) {
    const row = [...removedNodes].find((node) => held?.sizes.has(node) && !node.isConnected);
    const size = row && held?.sizes.get(row);
    if (!size || !(row instanceof Element) || !row.matches(ROWS)) continue;
    const gap = Object.assign(document.createElement(row.localName), { className: 'gap', ariaHidden: 'true' });
    Object.assign(gap.style, { width: `${size.width}px`, height: `${size.height}px` });
    target.insertBefore(gap, nextSibling?.parentNode === target ? nextSibling : null);
    hovered = gap;
    held = { control: gap, top: size.top, sizes: new Map() };
  }
}

/** Runs after each change and before it is painted. */
function restorePosition(records: MutationRecord[]): void {
  // The user has scrolled, and its event is still to come. That must not be undone.
  if (scrollY !== scrolledTo) return release();
  if (held && held.control === hovered) leaveGap(records);
  if (held?.control.checkVisibility()) {
    const { control, top } = held;
    const moved = () => control.getBoundingClientRect().top - top;
    if (moved() && scrollY > 0) scrollBy(0, moved());
    if (moved()) push(shift - moved());
  }
  hold();
  observer.takeRecords();
}

function release(): void {
  clearTimeout(releaseTimer);
  releaseTimer = undefined;
  for (const gap of document.querySelectorAll('.gap')) gap.remove();
  push(0);
  hold();
  observer.takeRecords();
}

function pointAt(target: EventTarget | null): void {
  const control = target instanceof Element ? target.closest(CONTROLS) : null;
  if (control || hovered) {
    clearTimeout(releaseTimer);
    releaseTimer = control ? undefined : setTimeout(release, RELEASE_MS);
  }
  hovered = control;
  hold();
}

function cancelEvent(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

export function keepControlsSteady(): void {
  observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
  addEventListener('pointermove', ({ target }) => pointAt(target));
  root.addEventListener('pointerleave', () => pointAt(null));
  // Otherwise Chrome too would scroll after a change, which would be mistaken for the user's scrolling.
  root.style.overflowAnchor = 'none';
  addEventListener('scroll', () => scrollY !== scrolledTo && release());
  addEventListener('focusin', hold);
  // What was pushed out of sight comes back when the user goes looking for it.
  addEventListener('wheel', release, { passive: true });
  addEventListener('keydown', ({ key }) => {
    if (key !== 'Tab') return;
    hovered = null;
    release();
  });

  // A double click or a held Enter counts as one press. A second would undo the first, or hit the dialog that it
  // opened.
  const presses = ({ target }: Event, selector: string) => target instanceof Element && target.closest(selector);
  const isSecondPress = (event: MouseEvent) =>
    event.detail > 1 && presses(event, 'button, a, label, [type=checkbox], dialog');
  // `mousedown` too, since it would take the focus off the dialog's Cancel.
  for (const type of ['mousedown', 'click'] as const)
    addEventListener(type, (event) => isSecondPress(event) && cancelEvent(event), true);
  addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && !presses(event, 'textarea') && cancelEvent(event),
    true,
  );
}
