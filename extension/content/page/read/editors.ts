// Editors and terminals that take their keys in a hidden element, and draw the text elsewhere.
import { encloses, queryDeep, selfAndAncestors, unclobbered } from '../dom/tree.ts';
import { isRootElement } from '../dom/visibility.ts';
import { shownChildren } from './visible-text.ts';

const HIDDEN_INPUT_PX = 4;
const SURFACE_PX = 12;
const SURFACE_DEPTH = 4;
/** How far a drawn line of text may lie below the element that holds the hidden input. */
const LINE_DEPTH = 10;
const COMPARED_CHARS = 40;

export const hasEditContext = (element: Element): boolean => 'editContext' in element && !!element.editContext;

function isSmallerThan(pixels: number, element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width < pixels || height < pixels;
}

function isHiddenInput(element: Element): boolean {
  if (!(element instanceof HTMLTextAreaElement || hasEditContext(element))) return false;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { opacity, zIndex } = getComputedStyle(element);
  if (opacity === '0' || Number(zIndex) < 0 || isSmallerThan(HIDDEN_INPUT_PX, element)) return true;
  return !!element.parentElement && isNarrowClip(element.parentElement);
}

function isNarrowClip(holder: Element): boolean {
  const { width } = unclobbered(holder).getBoundingClientRect();
  return (
    width > 0 && width < HIDDEN_INPUT_PX && !isRootElement(holder) && getComputedStyle(holder).overflow !== 'visible'
  );
}

/** It is there only to hide an editor's input, which is a control all the same. */
export function holdsHiddenInput(holder: Element): boolean {
  return unclobbered(holder).firstElementChild instanceof HTMLTextAreaElement && isNarrowClip(holder);
}

/** What a person sees and clicks in place of a hidden input. */
export function surfaceOf(input: Element): Element | undefined {
  if (!isHiddenInput(input)) return undefined;
  const around = selfAndAncestors(input)
    .drop(1)
    .take(SURFACE_DEPTH)
    .find((outer) => !isSmallerThan(SURFACE_PX, outer));
  if (around && !isRootElement(around)) return around;
  return [input.previousElementSibling, input.nextElementSibling].find((next) => next instanceof HTMLCanvasElement);
}

/** The hidden inputs inside an element. One that is kept from screen readers is a helper of the real one. */
export function hiddenInputsIn(element: Element): Element[] {
  return queryDeep('textarea,[role=textbox],[tabindex]', element).filter(
    (input) => !input.matches('[aria-hidden=true][readonly],[aria-hidden=true][tabindex="-1"]') && surfaceOf(input),
  );
}

/** The hidden input of the editor that an element is a drawn part of. */
export function hiddenInputBehind(part: Element): Element | undefined {
  for (const outer of selfAndAncestors(part).take(LINE_DEPTH)) {
    if (isRootElement(outer)) break;
    const inputs = hiddenInputsIn(outer);
    if (inputs.length > 0) return inputs.find((input) => encloses(surfaceOf(input) ?? input, part));
  }
  return undefined;
}

/** A terminal holds no document: its input says that it has no lines, or all that it shows is a picture. */
export function isTerminal(input: Element, surface: Element): boolean {
  if (!(input instanceof HTMLTextAreaElement) || input.ariaMultiLine === 'true') return false;
  if (input.ariaMultiLine === 'false' || surface instanceof HTMLCanvasElement) return true;
  return (
    !!surface.querySelector('canvas') && textNodesIn(surface).every((node) => input.contains(node) || !node.data.trim())
  );
}

export function isCodeEditor(element: Element): boolean {
  return (
    /monospace/.test(getComputedStyle(element).fontFamily) || element.matches('[spellcheck=false][autocorrect=off]')
  );
}

export function textNodesIn(element: Element): Text[] {
  const style = getComputedStyle(element);
  if (style.display === 'none' || element instanceof HTMLTextAreaElement) return [];
  return shownChildren(element, style).flatMap((node) => (node instanceof Text ? node : textNodesIn(node)));
}

/** Across elements, as an editor may draw one line in several layers. */
function byTextPosition(nodes: Text[]): Text[] {
  const range = document.createRange();
  const placed = nodes.map((node) => {
    range.selectNode(node);
    return { node, box: range.getClientRects()[0] ?? new DOMRect() };
  });
  const sameRow = (a: DOMRect, b: DOMRect) => Math.abs(a.top - b.top) < a.height / 2;
  return placed
    .sort(({ box: a }, { box: b }) => (sameRow(a, b) ? a.left - b.left : a.top - b.top))
    .map(({ node }) => node);
}

/** An editor draws only the lines near its caret, in any order, and white space in ways of its own. */
export function showsEndOf(surface: Element, text: string): boolean {
  const withoutSpaces = (written: string) => written.replace(/[\s\u00b7\u200b-\u200d\ufeff]/g, '');
  const end = withoutSpaces(text.trimEnd().split('\n').at(-1) ?? '').slice(-COMPARED_CHARS);
  const shows = (nodes: Text[]) => withoutSpaces(nodes.map(({ data }) => data).join('')).includes(end);
  const nodes = textNodesIn(surface);
  return shows(nodes) || shows(byTextPosition(nodes));
}
