// The content of `read_page`: the page as text, markdown, HTML or a list of links.

import { gfm } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';
import { quote, squeeze } from '../../../shared/text.ts';
import { elementOf, idOf } from '../dom/ids.ts';
import { CELLS, GRIDS } from '../dom/roles.ts';
import {
  childNodesOf,
  isElement,
  isFrameElement,
  pageRoot,
  queryDeep,
  rootElement,
  shadowOf,
  tagOf,
  unclobbered,
} from '../dom/tree.ts';
import { hiddenByLayout, isShown, isVisible, mayRenderChildren } from '../dom/visibility.ts';
import { contentName, givenName } from './accessible-names.ts';
import { shownValue } from './control-state.ts';
import { fallbackName } from './hints.ts';
import { noteShownText } from './labelled-secrets.ts';
import { isOwnCell, wholeRows } from './screen-order.ts';
import { findSecrets, isSecretValue } from './secrets.ts';
import {
  areAlike,
  isBlankLine,
  isCodeToken,
  KEPT_NEWLINE,
  keepSpacing,
  keepsSpaces,
  shownChildren,
  shownText,
  spacedLines,
  withoutInvisibleChars,
} from './visible-text.ts';

export type ArticleFormat = 'text' | 'markdown' | 'html' | 'links';

const FIELD_TAGS = new Set(['input', 'textarea', 'select']);
/** Deeper than this, recursion would overflow the stack. */
const MAX_DEPTH = 500;

/** Text, or a part that the worker must handle: a frame (by its element's id) to read, or a secret value to mask. */
export type ArticlePart = string | { frame: number } | { secret: string };

/**
 * `MARK` + number + `MARK` is a placeholder for such a part. It is random, so that no page can forge it, and only
 * letters and digits, so that no format escapes it.
 */
const MARK = `x${crypto.getRandomValues(new Uint32Array(2)).join('x')}x`;

/** The state of one call of `readArticle`. */
interface ArticleRun {
  /** The parts that a `MARK` in the text stands for, by number. */
  marked: ArticlePart[];
  /** For a grid with pinned columns: all the parts of a row, under the element in whose place the row is written. */
  rowParts: Map<Element, Element[]>;
  wantedChars: number;
  /** How much text was left unread once no more was wanted. */
  skippedChars: number;
}

const markOf = (run: ArticleRun, part: ArticlePart): string => `${MARK}${run.marked.push(part) - 1}${MARK}`;

function flatText(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text must stay out
  return element instanceof HTMLElement ? element.innerText : '';
}

/** Undefined if the element is hidden with all its content. */
function styleIfRendered(element: Element): CSSStyleDeclaration | undefined {
  const style = getComputedStyle(element);
  return mayRenderChildren(element, style) && !hiddenByLayout(element, style) ? style : undefined;
}

const isAriaRow = (element: Element): boolean => unclobbered(element).role === 'row';
const isAriaCell = (element: Element): boolean => CELLS.has(unclobbered(element).role ?? '');

function visibleChildren(
  run: ArticleRun,
  element: Element,
  style: CSSStyleDeclaration,
  role = unclobbered(element).role,
): (Element | Text)[] {
  if (role && GRIDS.has(role)) {
    const rowsIn = (outer: Element): Element[] =>
      shownChildren(outer, getComputedStyle(outer)).flatMap((node) => {
        if (!isElement(node) || !styleIfRendered(node)) return [];
        return isAriaRow(node) ? node : rowsIn(node);
      });
    const parts = rowsIn(element);
    const rows = wholeRows(parts);
    for (const [index, part] of parts.entries()) run.rowParts.set(part, rows[index] ?? []);
  }
  const parts = role === 'row' ? run.rowParts.get(element) : undefined;
  if (!parts) return shownChildren(element, style);
  const cells = parts.flatMap((part) => shownChildren(part, getComputedStyle(part)));
  return parts.length > 1 ? cells.filter(isOwnCell) : cells;
}

/** Stands in an empty line of code, so that the line survives when white space is collapsed. */
const FILLER = '\uFDD6';

/** The texts of these children, with a filler for each empty line of code. */
function withBlankLines(nodes: (Element | Text)[], texts: string[]): string[] {
  const hasText = (text: string | undefined) => /[^\s\uFDD3-\uFDD5]/.test(text ?? '');
  const last = texts.findLastIndex(hasText);
  let line: Element | undefined;
  for (let index = 0; index < last; index++) {
    const node = nodes[index];
    if (!isElement(node)) continue;
    if (hasText(texts[index])) line = node;
    else if (texts[index] && isBlankLine(node, line) && !node.querySelector('input,textarea,select,img'))
      texts[index] = `\n${FILLER}\n`;
  }
  return texts;
}

/** The text for a frame or a field, whose content is not in its children. */
function substituteText(run: ArticleRun, element: Element): string | undefined {
  if (isFrameElement(element)) return `\n${markOf(run, { frame: idOf(element) })}\n`;
  if (!FIELD_TAGS.has(tagOf(element))) return undefined;
  const { value = '', secret } = shownValue(element);
  return ` ${secret ? markOf(run, { secret: value }) : value} `;
}

const CELL_END = keepSpacing('\t', /\t/g);

function rawText(run: ArticleRun, element: Element, depth = 0): string {
  const style = styleIfRendered(element);
  if (!style) return '';
  if (depth > MAX_DEPTH) return `\n${flatText(element)}\n`;
  if (tagOf(element) === 'br') return KEPT_NEWLINE;
  const read = (node: Element | Text) => {
    if (run.wantedChars <= 0) {
      run.skippedChars += (isElement(node) ? (isVisible(node) ? flatText(node) : '') : node.data.trim()).length;
      return '';
    }
    if (isElement(node)) return rawText(run, node, depth + 1);
    const own = shownText(node, style).replace(/[^\S\u00a0]+/g, ' ');
    run.wantedChars -= own.trim().length;
    return own;
  };
  const { role } = unclobbered(element);
  let text = substituteText(run, element);
  if (text === undefined) {
    const nodes = visibleChildren(run, element, style, role);
    text = withBlankLines(nodes, nodes.map(read)).join('');
  }
  const { display } = style;
  if (display === 'table-cell') return text.trim() + CELL_END;
  if (role && CELLS.has(role)) return squeeze(text) + CELL_END;
  if (tagOf(element) === 'button' && display.startsWith('inline')) return ` ${text} `;
  if (role === 'row') return `\n${text.replaceAll('\n', '')}\n`;
  return display.startsWith('inline') || display === 'contents' || isCodeToken(element, style) ? text : `\n${text}\n`;
}

/** Like `innerText`, but with shadow roots, frames and the values of fields, and in screen order. */
function asText(run: ArticleRun, root: Element): string {
  return rawText(run, root).split('\n').flatMap(spacedLines).join('\n').replaceAll(FILLER, '');
}

/** Whether it is a block of code without a `<pre>`, as editors and terminals draw them. */
function isCodeBlock(element: Element, style: CSSStyleDeclaration): boolean {
  const { firstElementChild: first } = unclobbered(element);
  if (tagOf(element) === 'pre' || style.display.startsWith('inline')) return false;
  const isIndented = () => /\n[ \t]+\S/.test(element.textContent) && !element.querySelector('div,p,a,li,table');
  if (keepsSpaces(style) && !element.closest('pre,td') && isIndented()) return true;
  if (!first) return false;
  if (!areAlike(first, first.nextElementSibling) || tagOf(first) !== 'div' || first.querySelector('div,p,a'))
    return false;
  return getComputedStyle(first).fontFamily.includes('monospace');
}

/** Copies go into a document of their own, where nothing loads and no custom element runs. */
function inertDocument(): Document {
  return document.implementation.createHTMLDocument();
}

function visibleCopy(run: ArticleRun, element: Element, into: Document, depth = 0, inRow = false): Node {
  if (depth > MAX_DEPTH) return into.createTextNode(flatText(element));
  const style = styleIfRendered(element);
  const text = style ? substituteText(run, element) : '';
  if (!style || text !== undefined) {
    const isTask = style && element.matches('li > input[type=checkbox]');
    return isTask ? into.importNode(element) : into.createTextNode(text ?? '');
  }
  if (isCodeBlock(element, style)) {
    const block = into.createElement('pre');
    block.appendChild(into.createElement('code')).append(asText(run, element));
    return block;
  }
  // A row of an ARIA grid is made of divs, which must not each start a line.
  const flattened = inRow && tagOf(element) === 'div';
  const copy =
    flattened || tagOf(element) === 'form' ? into.createElement(flattened ? 'span' : 'div') : into.importNode(element);
  if (element instanceof HTMLAnchorElement && element.href) copy.setAttribute('href', element.href);
  if (element instanceof HTMLImageElement) copy.setAttribute('src', element.src.replace(/^data:.*/s, 'data:'));
  for (const node of visibleChildren(run, element, style)) {
    if (!isElement(node)) noteShownText(node);
    copy.append(
      isElement(node)
        ? visibleCopy(run, node, into, depth + 1, inRow || isAriaRow(element))
        : withoutInvisibleChars(node.data),
    );
  }
  if (flattened) copy.append(isAriaCell(element) ? ' | ' : ' ');
  // Turndown ignores styles, and would join these elements to their neighbours without a space.
  else if (
    /^(?:a|span|label|button)$/.test(tagOf(element)) &&
    (tagOf(element) === 'button' || !/^inline|contents/.test(style.display))
  )
    copy.append(' ');
  return copy;
}

function asMarkdown(run: ArticleRun, root: Element): string {
  const inert = inertDocument();
  inert.body.append(visibleCopy(run, root, inert));
  const options = { headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' } as const;
  const service = new TurndownService(options).use(gfm);
  // An escaped underscore would hide a name such as access_token from masking.
  service.escape = (text) => TurndownService.prototype.escape(text).replaceAll('\\_', '_');
  return service.turndown(inert.body);
}

function markupCopy(run: ArticleRun, node: Node, into: Document, depth = 0): Node {
  if (depth > MAX_DEPTH && isElement(node))
    return into.createComment(' nested too deeply; read this element by itself ');
  const copy = into.importNode(node);
  if (!isElement(node) || !isElement(copy)) return copy;
  const hidden = (text: string | null) => text && isSecretValue(node, text) && markOf(run, { secret: text });
  const [value, content] = [
    hidden(unclobbered(copy).getAttribute('value')),
    tagOf(node) === 'textarea' && hidden(node.textContent),
  ];
  if (value) copy.setAttribute('value', value);
  if (content) {
    copy.append(content);
    return copy;
  }
  const shadow = shadowOf(node);
  if (shadow) {
    const template = into.createElement('template');
    template.setAttribute('shadowrootmode', shadow.mode);
    for (const child of childNodesOf(shadow)) template.content.append(markupCopy(run, child, into, depth + 1));
    copy.append(template);
  }
  for (const child of childNodesOf(node)) unclobbered(copy).append(markupCopy(run, child, into, depth + 1));
  return copy;
}

function linksAndFrames(run: ArticleRun, element: Element, depth = 0): Element[] {
  const SOUGHT = 'a[href],iframe,frame';
  if (depth > MAX_DEPTH) return queryDeep(SOUGHT, element);
  const style = styleIfRendered(element);
  const children = style ? visibleChildren(run, element, style).filter(isElement) : [];
  const own = style && unclobbered(element).matches(SOUGHT) ? [element] : [];
  return [...own, ...children.flatMap((child) => linksAndFrames(run, child, depth + 1))];
}

function asLinks(run: ArticleRun, root: Element): string {
  const found = linksAndFrames(run, root)
    .filter(isShown)
    .flatMap((element) => {
      if (isFrameElement(element)) return markOf(run, { frame: idOf(element) });
      if (!(element instanceof HTMLAnchorElement) || !element.href) return [];
      return `${quote(givenName(element) || contentName(element) || fallbackName(element))} ${squeeze(element.href)}`;
    });
  return [...new Set(found)].join('\n');
}

/** The first `maxChars` characters, and about how many follow. */
export function readArticle(
  id: number | undefined,
  format: ArticleFormat,
  maxChars: number,
): { parts: ArticlePart[]; unread: number } {
  const root = id !== undefined ? elementOf(id) : format === 'html' ? rootElement() : pageRoot();
  const wantedChars = format === 'text' ? maxChars : Number.POSITIVE_INFINITY;
  const run: ArticleRun = { marked: [], rowParts: new Map(), wantedChars, skippedChars: 0 };
  const asHtml = () => (markupCopy(run, root, inertDocument()) as Element).outerHTML;
  findSecrets();
  const pieces = { text: asText, markdown: asMarkdown, html: asHtml, links: asLinks }[format](run, root).split(MARK);
  const parts: ArticlePart[] = [];
  let length = 0;
  for (const [index, piece] of pieces.entries()) {
    if (length < maxChars)
      parts.push(index % 2 ? (run.marked[Number(piece)] ?? '') : piece.slice(0, maxChars - length));
    if (index % 2 === 0) length += piece.length;
  }
  return { parts, unread: Math.max(0, length - maxChars) + run.skippedChars };
}
