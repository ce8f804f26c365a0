// The page as a document to read: text, markdown, HTML or its links.
import { gfm } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';
import { quote, squeeze } from '../../shared/text.ts';
import { childNodesOf, drawnChildren, isElement, isFrameElement, pageRoot, queryDeep, shadowOf, tagOf } from './dom.ts';
import { elementOf, idOf } from './ids.ts';
import { contentName, givenName } from './names.ts';
import { findSecrets, secrecyOf } from './secrets.ts';
import { shownValue } from './states.ts';
import { isShown, isTuckedAway } from './visibility.ts';

export type Format = 'text' | 'markdown' | 'html' | 'links';

/** Deeper than this, recursion would overflow the stack. */
const MAX_DEPTH = 500;

/** Text, or what must not be treated as text: a frame's content, by its element's id, or a secret field's value. */
export type ArticlePart = string | { frame: number } | { secret: string };

/** Stands around the number of such a part while the text is made. No page can know it, and no format escapes it. */
const MARK = `x${crypto.getRandomValues(new Uint32Array(2)).join('x')}x`;
let marked: ArticlePart[] = [];

const markOf = (part: ArticlePart): string => `${MARK}${marked.push(part) - 1}${MARK}`;

function flatText(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text must stay out
  return element instanceof HTMLElement ? element.innerText : '';
}

/** Its computed style if it is drawn at all. */
function drawnStyle(element: Element): CSSStyleDeclaration | undefined {
  const style = getComputedStyle(element);
  return (style.display === 'contents' || element.checkVisibility()) && !isTuckedAway(element, style)
    ? style
    : undefined;
}

function visibleChildren(element: Element, style: CSSStyleDeclaration): Node[] {
  const ownText = style.visibility === 'visible' && !(element instanceof HTMLDetailsElement && !element.open);
  return drawnChildren(element).filter((node) => isElement(node) || (ownText && node instanceof Text));
}

/** What stands for an element that has no text inside it. */
function standIn(element: Element): string | undefined {
  if (isFrameElement(element)) return `\n${markOf({ frame: idOf(element) })}\n`;
  if (!element.matches('input,textarea,select')) return undefined;
  const { value = '', secret } = shownValue(element);
  return ` ${secret ? markOf({ secret: value }) : value} `;
}

/** Keeps preformatted white space from being tidied away with the rest. */
const KEPT = { ' ': '\uFDD3', '\n': '\uFDD4', '\t': '\uFDD5' } as Record<string, string>;
const RESTORED = Object.fromEntries(Object.entries(KEPT).map(([space, mark]) => [mark, space]));

function rawText(element: Element, depth = 0): string {
  const style = drawnStyle(element);
  if (!style) return '';
  if (depth > MAX_DEPTH) return `\n${flatText(element)}\n`;
  if (tagOf(element) === 'br') return KEPT['\n'] ?? '';
  const textOf = (text: string) =>
    style.whiteSpaceCollapse === 'collapse'
      ? text.replace(/\s+/g, ' ')
      : text.replace(/[ \n\t]/g, (space) => KEPT[space] ?? '');
  const text =
    standIn(element) ??
    visibleChildren(element, style)
      .map((node) => (isElement(node) ? rawText(node, depth + 1) : textOf(node.textContent ?? '')))
      .join('');
  const { display } = style;
  if (display === 'table-cell') return `${text.trim()}\t`;
  return display.startsWith('inline') || display === 'contents' ? text : `\n${text}\n`;
}

/** innerText would do, but it leaves out shadow roots, frames and what fields hold. */
function asText(root: Element): string {
  const lines = rawText(root)
    .split('\n')
    .map((line) => line.replace(/ +/g, ' ').trim());
  return lines
    .filter(Boolean)
    .join('\n')
    .replace(/[\uFDD3-\uFDD5]/g, (mark) => RESTORED[mark] ?? '');
}

/** Copies go into a document of their own, where nothing loads and no custom element runs. */
function inertDocument(): Document {
  return document.implementation.createHTMLDocument();
}

function visibleCopy(element: Element, into: Document, depth = 0): Node {
  if (depth > MAX_DEPTH) return into.createTextNode(flatText(element));
  const style = drawnStyle(element);
  const text = style ? standIn(element) : '';
  if (!style || text !== undefined) {
    const isTask = style && element.matches('li > input[type=checkbox]');
    return isTask ? into.importNode(element) : into.createTextNode(text ?? '');
  }
  const copy = into.importNode(element);
  if (element instanceof HTMLAnchorElement && element.href) copy.setAttribute('href', element.href);
  if (element instanceof HTMLImageElement) copy.setAttribute('src', element.src.replace(/^data:.*/s, 'data:'));
  for (const node of visibleChildren(element, style))
    copy.append(isElement(node) ? visibleCopy(node, into, depth + 1) : into.importNode(node));
  return copy;
}

function asMarkdown(root: Element): string {
  const inert = inertDocument();
  inert.body.append(visibleCopy(root, inert));
  const options = { headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' } as const;
  const service = new TurndownService(options).use(gfm);
  // An escaped underscore would hide a name such as access_token from masking.
  service.escape = (text) => TurndownService.prototype.escape(text).replaceAll('\\_', '_');
  return service.turndown(inert.body);
}

function markupCopy(node: Node, into: Document, depth = 0): Node {
  if (depth > MAX_DEPTH && isElement(node))
    return into.createComment(' nested too deeply; read this element by itself ');
  const copy = into.importNode(node);
  if (!isElement(node) || !isElement(copy)) return copy;
  const hidden = (text: string | null) => text && secrecyOf(node, text) && markOf({ secret: text });
  const [value, content] = [hidden(copy.getAttribute('value')), tagOf(node) === 'textarea' && hidden(node.textContent)];
  if (value) copy.setAttribute('value', value);
  if (content) {
    copy.append(content);
    return copy;
  }
  const shadow = shadowOf(node);
  if (shadow) {
    const template = into.createElement('template');
    template.setAttribute('shadowrootmode', shadow.mode);
    for (const child of childNodesOf(shadow)) template.content.append(markupCopy(child, into, depth + 1));
    copy.append(template);
  }
  for (const child of childNodesOf(node)) copy.append(markupCopy(child, into, depth + 1));
  return copy;
}

function asLinks(root: Element): string {
  const found = [root, ...queryDeep('a[href],iframe,frame', root)].filter(isShown).flatMap((element) => {
    if (isFrameElement(element)) return markOf({ frame: idOf(element) });
    if (!(element instanceof HTMLAnchorElement) || !element.href) return [];
    return `${quote(givenName(element) || contentName(element))} ${squeeze(element.href)}`;
  });
  return [...new Set(found)].join('\n');
}

/** The first `maxChars` characters, and how many follow. */
export function readArticle(
  id: number | undefined,
  format: Format,
  maxChars: number,
): { parts: ArticlePart[]; unread: number } {
  const root = id !== undefined ? elementOf(id) : format === 'html' ? document.documentElement : pageRoot();
  const asHtml = () => (markupCopy(root, inertDocument()) as Element).outerHTML;
  findSecrets();
  const pieces = { text: asText, markdown: asMarkdown, html: asHtml, links: asLinks }[format](root).split(MARK);
  const parts: ArticlePart[] = [];
  let length = 0;
  for (const [index, piece] of pieces.entries()) {
    if (length < maxChars) parts.push(index % 2 ? (marked[Number(piece)] ?? '') : piece.slice(0, maxChars - length));
    if (index % 2 === 0) length += piece.length;
  }
  marked = [];
  return { parts, unread: Math.max(0, length - maxChars) };
}
