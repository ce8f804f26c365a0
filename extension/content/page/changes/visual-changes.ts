// Changes that a person would see but that have no text: styles, icons, scrolling, selection, theme and drawing.

import type { Item, VisualChange } from '../../../shared/page-model.ts';
import { clip } from '../../../shared/text.ts';
import { ask } from '../../world-channel.ts';
import { colorOf, NO_COLOR } from '../dom/colors.ts';
import { boxOf } from '../dom/geometry.ts';
import { isControlRole } from '../dom/roles.ts';
import { pageScroller, scrollPosition } from '../dom/scrollers.ts';
import { closest, encloses, focusedElement, isRootElement, selfAndAncestors, unclobbered } from '../dom/tree.ts';
import { isInView, isVisible } from '../dom/visibility.ts';
import { describe } from '../read/items.ts';
import type { PageLine } from '../read/lines.ts';
import { DEV_TOOLBARS } from '../read/visible-text.ts';
import { reader } from '../read/watcher.ts';
import type { ActionEvents } from './action-events.ts';
import { changedProperties, hides, isChangeNoticeable, type OldAttributes, visibleCauses } from './restyling.ts';
import { changesByItself, isDrawnOnByItself } from './self-changing.ts';

/** Once a change has been found, the search for more ends after this long. */
const BUDGET_MS = 50;
const LISTED_CAUSES = 3;
const MAX_SELECTED_CHARS = 2000;
const GEOMETRY_PROPERTY =
  /^(?:left|top|right|bottom|inset|transform|translate|(?:min-|max-)?(?:width|height)|flex-|c?[xy][12]?$)/;
const NOT_DRAWN_IN_SVG = /^(?:class|style|id|role|tabindex|focusable|cursor|pointer-events|data-.*|aria-.*)$/;
const PICTURES = 'svg,svg *,img,canvas,video';

type UnnamedChange = Omit<VisualChange, 'item'>;

/** Ripple effects (as in Material Design) that outlasted their click. Their later removal is not reported. */
const ripples = new WeakSet<Element>();

function isRipple(element: Element): boolean {
  if (element.matches(PICTURES) || getComputedStyle(element).pointerEvents !== 'none') return false;
  return element.getAnimations({ subtree: true }).length > 0;
}

function isPainted(element: Element): boolean {
  if (!isChangeNoticeable(element)) return false;
  const { backgroundColor, backgroundImage, borderWidth } = getComputedStyle(element);
  const drawn = (pseudo: string) => getComputedStyle(element, pseudo).content !== 'none';
  if (backgroundColor !== NO_COLOR || backgroundImage !== 'none' || borderWidth !== '0px') return true;
  return element.matches(PICTURES) || drawn('::before') || drawn('::after') || [...element.children].some(isPainted);
}

function attributeChange(element: Element, all: OldAttributes): UnnamedChange | undefined {
  const old = new Map([...all].filter(([name, value]) => element.getAttribute(name) !== value));
  if (old.size === 0 || isRipple(element)) return undefined;
  const names = [...old.keys()];
  if (element.matches('img,video,use,image') && names.some((name) => /^(?:src|srcset|href|poster)$/.test(name)))
    return isChangeNoticeable(element) ? { kind: 'picture' } : undefined;
  const properties = [
    ...(old.has('style') ? changedProperties(element, old.get('style') ?? null) : []),
    ...(element instanceof SVGElement ? names.filter((name) => !NOT_DRAWN_IN_SVG.test(name)) : []),
    ...(old.has('hidden') ? ['display'] : []),
  ];
  if (properties.length > 0 && isChangeNoticeable(element, hides(properties))) {
    if (properties.some((name) => GEOMETRY_PROPERTY.test(name))) return { kind: 'placed', box: boxOf(element) };
    return { kind: 'styled', detail: properties.slice(0, LISTED_CAUSES).join(', ') };
  }
  const { causes, certain } = visibleCauses(element, old);
  const words = causes.slice(0, LISTED_CAUSES).map((cause) => {
    if (cause[0] === '.') return `${element.matches(cause) ? 'now' : 'no longer'} ${cause}`;
    const [name, value] = [cause.slice(1), element.getAttribute(cause.slice(1))];
    return value === null ? `no longer ${name}` : `now ${name}${value && `=${value}`}`;
  });
  return words.length > 0 ? { kind: certain ? 'styled' : 'maybe styled', detail: words.join(', ') } : undefined;
}

function childrenChange(parent: Element, added: Element[], removed: Element[]): UnnamedChange | undefined {
  const addedNow = added.filter((element) => element.isConnected && !ripples.has(element));
  const removedNow = removed.filter((element) => !ripples.has(element));
  const markup = (elements: Element[]) => elements.map(({ outerHTML }) => outerHTML).join('');
  if (!isChangeNoticeable(parent) && !isRootElement(parent)) return undefined;
  if (removedNow.length > 0 && markup(addedNow) === markup(removedNow)) {
    const reordered = addedNow.some(
      (element) => removedNow.includes(element) && !element.textContent && isPainted(element),
    );
    return reordered ? { kind: 'rearranged' } : undefined;
  }
  const wasPainted = (element: Element) =>
    reader.wasVisible(element) &&
    (element.matches(PICTURES) || !!element.querySelector(PICTURES) || (!!element.className && !isRootElement(parent)));
  return addedNow.some(isPainted) || removedNow.some(wasPainted) ? { kind: 'content' } : undefined;
}

/** The element by which a change is reported: the control around it, or else the nearest one with text, or itself. */
function elementToName(element: Element): Element {
  const around = [...selfAndAncestors(element).take(5)].filter((outer) => !isRootElement(outer));
  const isControl = (outer: Element) => {
    const role = reader.controlOf(outer)?.role;
    return !!role && (isControlRole(role) || ['clickable', 'draggable', 'row', 'img'].includes(role));
  };
  const hasShortText = (outer: Element) => /^.{1,80}$/s.test(outer.textContent.trim());
  const control = around.find(isControl);
  const isOneOfSeveral = hasShortText(element) && control?.textContent.trim() !== element.textContent.trim();
  if (isOneOfSeveral && reader.controlOf(control ?? element)?.role === 'clickable') return element;
  return control ?? (element.id ? undefined : around.slice(0, 3).find(hasShortText)) ?? element;
}

function itemFor(element: Element): Item | undefined {
  return isRootElement(element) ? undefined : describe(element);
}

/** Call after every action, so that a ripple is recognized when it is removed. */
export function noteRipples({ children, pressed }: ActionEvents): void {
  const near = new Set(selfAndAncestors(pressed ?? null).take(4));
  for (const [parent, { added }] of children) {
    if (!near.has(parent) && !near.has(parent.parentElement ?? parent)) continue;
    for (const element of added) if (!element.textContent && isRipple(element)) ripples.add(element);
  }
}

/** Changes at the pressed element come first. `blurred` has lost the focus, so its focus ring is not reported. */
export function findVisualChanges(events: ActionEvents, blurred: Element | null): VisualChange[] {
  const { attributes, children, pressed, scrolled } = events;
  const atPress = new Set(selfAndAncestors(pressed ?? null).take(5));
  const isAtPress = (element: Element) => atPress.has(element) || (!!pressed && encloses(pressed, element));
  const { near = [], far = [] } = Object.groupBy(new Set([...attributes.keys(), ...children.keys()]), (element) =>
    isAtPress(element) ? 'near' : 'far',
  );
  const isIncidental = (element: Element) =>
    changesByItself(element) || (!!pressed && encloses(element, blurred) && !encloses(element, pressed));
  const changes = new Map<Element, VisualChange>();
  let deadline: number | undefined;
  for (const element of [...near, ...far]) {
    if (!element.isConnected || (!near.includes(element) && isIncidental(element))) continue;
    const { added = [], removed = [] } = children.get(element) ?? {};
    const change =
      attributeChange(element, attributes.get(element) ?? new Map()) ??
      childrenChange(element, [...added], [...removed]);
    if (change && !closest(element, DEV_TOOLBARS)) {
      const named = elementToName(element);
      const item = itemFor(named);
      // A component and the control inside it are listed once.
      const isListed = ([other, listed]: [Element, VisualChange]) =>
        other === named ||
        (!!item?.name && listed.item?.name === item.name && (encloses(other, named) || encloses(named, other)));
      if (!changes.entries().some(isListed)) changes.set(named, { ...change, item });
      deadline ??= performance.now() + BUDGET_MS;
    }
    if (deadline && performance.now() > deadline) break;
  }
  const scrolls = scrolled
    .filter((element) => element === pageScroller() || (isVisible(element) && isChangeNoticeable(element)))
    .map((element): VisualChange => ({ kind: 'scrolled', item: itemFor(element), detail: scrollPosition(element) }));
  return [...scrolls, ...changes.values()];
}

export interface Selected {
  text: string;
  /** The field that holds the selection. Its text is then not sent, since a part of a secret could not be masked. */
  field?: Element;
}

export function selectedText(): Selected {
  const field = focusedElement();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)
    return { text: field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0), field };
  const selection = getSelection();
  return { text: selection?.type === 'Range' ? selection.toString().trim() : '' };
}

export function selectionChange(before: Selected, { text, field }: Selected): VisualChange | undefined {
  if (text === before.text) return undefined;
  if (!text) return { kind: 'unselected' };
  if (field) return { kind: 'selected', item: describe(field), length: text.length };
  return { kind: 'selected', detail: clip(text, MAX_SELECTED_CHARS), length: text.length };
}

// The rest tells whether the page as a whole has turned dark or light.

/** How far to search for an app's own root element, which often has the background. */
const SEARCHED = { levels: 6, children: 8 };

function fillsWindow(element: Element): boolean {
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** The colour of the innermost opaque background that fills the window. */
export function pageBackground(): string {
  const layers: (Element | null | undefined)[] = [document.documentElement, document.body];
  for (let outer = layers.at(-1); outer && layers.length < SEARCHED.levels; outer = layers.at(-1))
    layers.push(Iterator.from(unclobbered(outer).children).take(SEARCHED.children).find(fillsWindow));
  const styles = layers.flatMap((layer) => (layer ? getComputedStyle(layer) : []));
  const opaque = styles.findLast(({ backgroundColor }) => !/^rgba|\//.test(backgroundColor));
  return opaque?.backgroundColor ?? (styles[0]?.colorScheme === 'dark' ? 'black' : 'white');
}

export function themeChange(before: string, now: string): VisualChange | undefined {
  const isDark = (color: string) => colorOf(color).lightness < 0.5;
  if (before === now || isDark(before) === isDark(now)) return undefined;
  return { kind: isDark(now) ? 'turned dark' : 'turned light' };
}

// Canvases: which of those in view were drawn on, as the tracker has seen it.

export interface Drawing {
  canvas: Element;
  /** False if the tracker cannot tell, or if the canvas is drawn on all the time. */
  certain: boolean;
}

function drawingTimes(canvas: Element): number[] | undefined {
  const times = ask('canvas-times', undefined, { about: canvas });
  return Array.isArray(times) ? times.filter((time) => typeof time === 'number') : undefined;
}

/** The canvases that were drawn on after `since`. No action ran between `idleFrom` and `since`. */
export function drawingsSince(since: number, idleFrom: number, lines: PageLine[], minSide: number): Drawing[] {
  // Canvases in shadow roots are found through the lines.
  const canvases = new Set<Element>(document.getElementsByTagName('canvas'));
  for (const { owner } of lines) if (owner instanceof HTMLCanvasElement) canvases.add(owner);
  const byPlace = new Map<string, Drawing>();
  for (const canvas of canvases) {
    const box = canvas.getBoundingClientRect();
    if (Math.min(box.width, box.height) < minSide || !isInView(box) || !isVisible(canvas)) continue;
    const times = drawingTimes(canvas);
    if (times?.every((time) => time < since)) continue;
    const certain = !!times && !isDrawnOnByItself(times, idleFrom, since);
    // Canvases that are stacked as layers are listed once.
    const place = [box.x, box.y, box.width, box.height].map(Math.round).join();
    if (!byPlace.get(place)?.certain) byPlace.set(place, { canvas, certain });
  }
  return [...byPlace.values()].sort((a, b) => Number(b.certain) - Number(a.certain));
}
