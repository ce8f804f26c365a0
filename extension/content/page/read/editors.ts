// Editors and terminals, such as Monaco and xterm, that take keys in a hidden input and draw the text elsewhere.
// The "surface" of such an input is the element that a person sees and clicks.

import { hasEditContext } from '../dom/roles.ts';
import { encloses, isRootElement, queryDeep, selfAndAncestors, unclobbered } from '../dom/tree.ts';
import { isDrawn, isVisibleOrTransparent } from '../dom/visibility.ts';
import { type Control, MAX_LINE_CHARS, PageLine } from './lines.ts';
import { isVerbatim, shownChildren, withoutInvisibleChars } from './visible-text.ts';

const HIDDEN_INPUT_PX = 4;
const SURFACE_PX = 12;
const SURFACE_DEPTH = 4;
/** How many levels a line of text may lie below the element that holds the hidden input. */
const LINE_DEPTH = 10;
const COMPARED_CHARS = 40;

function isSmallerThan(pixels: number, element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width < pixels || height < pixels;
}

function isHiddenInput(element: Element): boolean {
  if (!(element instanceof HTMLTextAreaElement || hasEditContext(element))) return false;
  if (!isVisibleOrTransparent(element)) return false;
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

/** Whether it is a clipped box around an editor's input. The reader enters it, although it is hidden. */
export function holdsHiddenInput(holder: Element): boolean {
  return unclobbered(holder).firstElementChild instanceof HTMLTextAreaElement && isNarrowClip(holder);
}

/** Undefined if the element is not such a hidden input. */
export function surfaceOf(input: Element): Element | undefined {
  if (!isHiddenInput(input)) return undefined;
  const around = selfAndAncestors(input)
    .drop(1)
    .take(SURFACE_DEPTH)
    .find((outer) => !isSmallerThan(SURFACE_PX, outer));
  if (around && !isRootElement(around)) return around;
  return [input.previousElementSibling, input.nextElementSibling].find((next) => next instanceof HTMLCanvasElement);
}

/** The hidden inputs inside an element. An `aria-hidden` one is only the editor's helper, and is left out. */
export function hiddenInputsIn(element: Element): Element[] {
  return queryDeep('textarea,[role=textbox],[tabindex]', element).filter(
    (input) => !input.matches('[aria-hidden=true][readonly],[aria-hidden=true][tabindex="-1"]') && surfaceOf(input),
  );
}

/** The hidden input of the editor that an element belongs to. */
export function hiddenInputBehind(part: Element): Element | undefined {
  for (const outer of selfAndAncestors(part).take(LINE_DEPTH)) {
    if (isRootElement(outer)) break;
    const inputs = hiddenInputsIn(outer);
    if (inputs.length > 0) return inputs.find((input) => encloses(surfaceOf(input) ?? input, part));
  }
  return undefined;
}

/** A terminal is known by `aria-multiline="false"` on its textarea, or by drawing all its text on a canvas. */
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

/** Sorts text nodes by their position on the screen, since an editor may draw one line in several layers. */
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

/**
 * Whether an editor shows the end of a text. No more can be checked: an editor draws only the lines near its caret, and
 * has its own ways to draw white space.
 */
export function showsEndOf(surface: Element, text: string): boolean {
  const withoutSpaces = (written: string) => written.replace(/[\s\u00b7\u200b-\u200d\ufeff]/g, '');
  const end = withoutSpaces(text.trimEnd().split('\n').at(-1) ?? '').slice(-COMPARED_CHARS);
  const shows = (nodes: Text[]) => withoutSpaces(nodes.map(({ data }) => data).join('')).includes(end);
  const nodes = textNodesIn(surface);
  return shows(nodes) || shows(byTextPosition(nodes));
}

// The rest shows such an editor in a snapshot as one field, whose value is the drawn text.

const inputs = new WeakMap<Element, Element>();

/** Call for each field as it is read, so that its surface is known by the time the surface's lines are made. */
export function noteField(field: Element): void {
  const surface = !field.matches('[aria-hidden=true]') && surfaceOf(field);
  if (surface && !isTerminal(field, surface)) inputs.set(surface, field);
}

const kindOf = (element: Element): string => `${element.localName}.${element.classList[0]}`;

function blockAround(node: Node): Element | null {
  let block = node.parentElement;
  // Monaco wraps each line's tokens in a positioned span, whose display is `block` although it is not the line.
  while (block && (block.localName === 'span' || getComputedStyle(block).display.startsWith('inline')))
    block = block.parentElement;
  return block;
}

const isLineNumber = (block: Element): boolean =>
  /^\d+$/.test(block.textContent.trim()) && /right|end/.test(getComputedStyle(block).textAlign);

const textOf = (line: Element): string =>
  withoutInvisibleChars(
    textNodesIn(line)
      .map(({ data }) => data)
      .join(''),
  )
    .replaceAll('\u00a0', ' ')
    .trimEnd();

/** The elements of an editor's lines, from the top. They are taken to be the commonest kind of block that has text. */
function codeLinesIn(surface: Element): Element[] {
  const blocks = new Set(textNodesIn(surface).flatMap((node) => blockAround(node) ?? []));
  const kinds = Map.groupBy(
    blocks.values().filter((block) => !isLineNumber(block) && isVerbatim(getComputedStyle(block))),
    kindOf,
  );
  const [first] = [...kinds.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  if (!first || first.closest('td')) return [];
  return [...unclobbered(surface).querySelectorAll(first.localName)]
    .filter((line) => kindOf(line) === kindOf(first) && isDrawn(line) && !line.querySelector(first.localName))
    .map((line) => ({ line, top: line.getBoundingClientRect().top }))
    .sort((a, b) => a.top - b.top)
    .map(({ line }) => line);
}

/** The lines of an editor's surface, with its text as the field's value and without its line numbers. */
export function asEditor(surface: Element, lines: PageLine[], depth: number): PageLine[] {
  const input = inputs.get(surface);
  const field = input && lines.flatMap(({ controls }) => controls).find(({ element }) => element === input);
  const code = field ? codeLinesIn(surface) : [];
  if (!field || code.length === 0) return lines;
  const texts = code.map(textOf);
  const value = texts.join('\n').trimEnd();
  const isLong = value.length > MAX_LINE_CHARS;
  // The hidden input's own value is of no use: it holds only the selection or the last key.
  const head: Control = {
    ...field,
    states: field.states?.replace(/ ?transparent/, '') || undefined,
    text: undefined,
    value: (!isLong && value) || undefined,
  };
  const isEditorPart = ({ owner, controls: [control] }: PageLine) =>
    owner === input ||
    isLineNumber(owner) ||
    code.some((line) => encloses(owner, line) || (!control && encloses(line, owner))) ||
    // The minimap, the scroll bars, and the icons in the margin that show on hover.
    (!!control && (control.role === 'canvas' || !control.name || !!control.states?.includes('transparent')));
  return [
    new PageLine(depth, [head], field.element),
    ...(isLong ? code.map((line, index) => new PageLine(depth + 1, [texts[index] ?? ''], line)) : []),
    ...lines.filter((line) => !isEditorPart(line)).map((line) => new PageLine(depth + 1, line.pieces, line.owner)),
  ];
}

export const isEditorSurface = (element: Element): boolean => inputs.has(element);
