// An editor that draws its text apart from the field that takes its keys is shown as that one field.
import { encloses, unclobbered } from '../dom/tree.ts';
import { isDrawn } from '../dom/visibility.ts';
import { isTerminal, surfaceOf, textNodesIn } from './editors.ts';
import { type Control, MAX_LINE_CHARS, PageLine } from './lines.ts';
import { isVerbatim } from './visible-text.ts';
import { withoutInvisibleChars } from './whitespace.ts';

const inputs = new WeakMap<Element, Element>();

/** Call for each field as it is read, which is before the elements around it are presented. */
export function noteField(field: Element): void {
  const surface = !field.matches('[aria-hidden=true]') && surfaceOf(field);
  if (surface && !isTerminal(field, surface)) inputs.set(surface, field);
}

const kindOf = (element: Element): string => `${element.localName}.${element.classList[0]}`;

function blockAround(node: Node): Element | null {
  let block = node.parentElement;
  // Monaco places a span around each line's tokens, which makes a block of it.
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

/** The elements that hold its lines, from the top: most of its text lies in those of one kind. */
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
  // What the hidden field holds itself is a selection, or the last key.
  const head: Control = {
    ...field,
    states: field.states?.replace(/ ?transparent/, '') || undefined,
    text: undefined,
    value: (!isLong && value) || undefined,
  };
  const isPart = ({ owner, controls: [control] }: PageLine) =>
    owner === input ||
    isLineNumber(owner) ||
    code.some((line) => encloses(owner, line) || (!control && encloses(line, owner))) ||
    // Its minimap, its scroll bars, and the marks in its margin that show under the pointer.
    (!!control && (control.role === 'canvas' || !control.name || !!control.states?.includes('transparent')));
  return [
    new PageLine(depth, [head], field.element),
    ...(isLong ? code.map((line, index) => new PageLine(depth + 1, [texts[index] ?? ''], line)) : []),
    ...lines.filter((line) => !isPart(line)).map((line) => new PageLine(depth + 1, line.pieces, line.owner)),
  ];
}

export const isEditorSurface = (element: Element): boolean => inputs.has(element);
