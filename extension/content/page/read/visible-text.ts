// Which text a person sees, in which order and with what spacing. Snapshots, names and `read_page` all use this.
import { ofDevServers } from '../../../shared/dev-servers.ts';
import { cachedPerSheet, sheetsOf, withoutPseudoElements } from '../dom/style-sheets.ts';
import { flatChildren, isElement, shadowOf, tagOf, unclobbered } from '../dom/tree.ts';
import { noteShownText } from './labelled-secrets.ts';
import { inScreenOrder } from './screen-order.ts';

const NEVER_DRAWN = new Set('script style template noscript link meta title defs desc'.split(' '));

export const DEV_TOOLBARS = ofDevServers('toolbars').join();

/** A `<script>` that has child elements may be shown: Next.js puts its error overlay in one, to keep it from React. */
export function isNeverRendered(element: Element): boolean {
  return NEVER_DRAWN.has(tagOf(element)) && !(element instanceof HTMLScriptElement && element.firstElementChild);
}

export function showsOwnText(element: Element, style: CSSStyleDeclaration): boolean {
  if (element instanceof HTMLDetailsElement && !element.open) return false;
  return style.visibility === 'visible' && style.contentVisibility !== 'hidden';
}

/** Its visible text nodes and the elements that may be visible, in screen order. */
export function shownChildren(
  element: Element,
  style: CSSStyleDeclaration,
  shadow = shadowOf(element),
  onPlaced?: () => void,
): (Element | Text)[] {
  let ownText: boolean | undefined;
  const mayHoldToolbar = !!shadow || element instanceof HTMLBodyElement;
  const nodes = flatChildren(element, shadow).filter((node): node is Element | Text => {
    if (!(node instanceof Text))
      return isElement(node) && !isNeverRendered(node) && !(mayHoldToolbar && unclobbered(node).matches(DEV_TOOLBARS));
    ownText ??= showsOwnText(element, style);
    return ownText;
  });
  return inScreenOrder(nodes, style, onPlaced);
}

export function keepsSpaces(style: CSSStyleDeclaration): boolean {
  return style.whiteSpaceCollapse === 'preserve' || style.whiteSpaceCollapse === 'break-spaces';
}

const isEditable = (style: CSSStyleDeclaration): boolean =>
  style.getPropertyValue('-webkit-user-modify').startsWith('read-write');

/** Whether spacing is part of the content here, as in an editor or a terminal. */
export function isVerbatim(style: CSSStyleDeclaration): boolean {
  return keepsSpaces(style) || style.fontFamily.includes('monospace') || isEditable(style);
}

/** A text node's text. The white space that the page shows is protected from collapsing (see `keepSpacing`). */
export function shownText(node: Text, style: CSSStyleDeclaration): string {
  noteShownText(node);
  const text = withoutInvisibleChars(withoutStackNoise(node));
  // Single spaces between words read the same under any style.
  if (!/^ | $| {2}|[^\S ]/.test(text)) return text;
  const { whiteSpaceCollapse } = style;
  if (whiteSpaceCollapse !== 'collapse') return keepSpacing(text, keepsSpaces(style) ? /[ \u00a0\t\n]/g : /\n/g);
  return text.includes('\u00a0') && isVerbatim(style) ? keepSpacing(text, /\u00a0/g) : text;
}

/**
 * Whether it is a highlighter's span in a line of code that is a flex row. Such a span computes to `display: block`,
 * but must not start a line. A line number, which has padding or is aligned right, is not one.
 */
export function isCodeToken(element: Element, style: CSSStyleDeclaration): boolean {
  if (tagOf(element) !== 'span' || !keepsSpaces(style) || !style.fontFamily.includes('monospace')) return false;
  if (style.padding !== '0px' || style.margin !== '0px' || /right|end/.test(style.textAlign)) return false;
  const { display, flexDirection } = getComputedStyle(element.parentElement ?? element);
  return display.endsWith('flex') && flexDirection === 'row';
}

/** Whether two elements have the same tag and mostly the same classes. The rest may mark a state, such as `odd`. */
export function areAlike(a: Element, b: Element | null | undefined): boolean {
  if (!b || tagOf(a) !== tagOf(b)) return false;
  const [ours, theirs] = [unclobbered(a).classList, unclobbered(b).classList];
  return [...ours].filter((name) => theirs.contains(name)).length * 2 >= Math.max(ours.length, theirs.length);
}

/** Whether an element without text is an empty line of the code that `line`, its sibling, belongs to. */
export function isBlankLine(element: Element, line: Element | undefined): boolean {
  if (!(element instanceof HTMLElement) || !areAlike(element, line)) return false;
  const style = getComputedStyle(element);
  return style.display === 'block' && isVerbatim(style) && unclobbered(element).offsetHeight > 0;
}

// White space: what the page shows of it is replaced by Unicode noncharacters while all other white space is collapsed,
// and is restored afterwards.

const MARKS: Record<string, string> = { ' ': '\uFDD3', '\u00a0': '\uFDD3', '\n': '\uFDD4', '\t': '\uFDD5' };
const RESTORED: Record<string, string> = { '\uFDD3': ' ', '\uFDD4': '\n', '\uFDD5': '\t' };
export const KEPT_NEWLINE = '\uFDD4';

/** Soft hyphens, zero-width spaces and direction marks. Joiners stay: they shape emoji and some scripts. */
export const INVISIBLE = '[\\u00ad\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2060\\u2066-\\u2069\\ufeff]';
const EVERY_INVISIBLE = new RegExp(INVISIBLE, 'g');

/** A single no-break space only holds two words together. Several in a row are indentation, and are kept. */
const INDENTING_SPACES = /\u00a0(?= ?\u00a0)|(?<=\u00a0 ?)\u00a0|(?<=\u00a0 ?\u00a0) /g;

export function withoutInvisibleChars(text: string): string {
  return text.replace(EVERY_INVISIBLE, '');
}

export function keepSpacing(text: string, spaces: RegExp): string {
  return text.replace(spaces, (space) => MARKS[space] ?? space);
}

function restoreSpacing(text: string): string {
  return text.replace(/[\uFDD3-\uFDD5]/g, (mark) => RESTORED[mark] ?? '');
}

export function unindented(run: string): string {
  return run.replace(/^[ \u00a0\uFDD3]+/, '');
}

/** The indentation at the end of this run, if what follows it begins a line. */
export function indentAfter(run: string): number {
  return /(?:^|\uFDD4)([\uFDD3\uFDD5]+)$/.exec(run.slice(-80))?.[1]?.length ?? 0;
}

/** The lines of a run of text, with their indentation, and with no blank ones at either end. */
export function spacedLines(run: string): string[] {
  if (/^[^\s\uFDD3-\uFDD5]+(?: [^\s\uFDD3-\uFDD5]+){0,50}$/.test(run)) return [run];
  const lines = keepSpacing(run, INDENTING_SPACES)
    .split(KEPT_NEWLINE)
    .map((line) => restoreSpacing(line.replace(/\s+/g, ' ').trim()).trimEnd());
  return lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1);
}

// Generated text: what CSS draws in `::before` and `::after`.

/** So many elements are simply checked. Beyond that it is cheaper to learn from the style sheets which to check. */
const UNFILTERED_CHECKS = 400;
const MAX_SELECTORS = 300;
/** A `content` value with letters, digits or a currency sign. A function such as `attr()` matches too. */
const MAY_BE_WORDS = /^(?!none$|normal$|url\().*[\p{L}\p{N}\p{Sc}]/u;

let checks = 0;
/** Matches the elements that may have generated words. False if the style sheets do not tell. */
let textSelector: string | false | undefined;

const textSelectorsOf = cachedPerSheet((rules) =>
  rules.filter(({ style }) => MAY_BE_WORDS.test(style.content)).map((rule) => withoutPseudoElements(rule.selector())),
);

/** Call when the style sheets may have changed. */
export function forgetGeneratedText(): void {
  textSelector = undefined;
}

function buildTextSelector(): string | false {
  const selectors = sheetsOf(document).flatMap((sheet) => textSelectorsOf(sheet) ?? ':scope');
  // `:scope` and `&` have a meaning only inside their sheet.
  const isUsable = selectors.length <= MAX_SELECTORS && !selectors.some((each) => /:scope|&/.test(each));
  return isUsable && selectors.map((each) => `:is(${each})`).join();
}

/** Undefined if only the element's computed styles would tell. Getting those is the slowest part of reading it. */
export function mayHaveGeneratedWords(element: Element, hasShadow: boolean, belowHost: boolean): boolean | undefined {
  if (checks++ < UNFILTERED_CHECKS) return true;
  textSelector ??= buildTextSelector();
  const safe = unclobbered(element);
  if (textSelector === false || hasShadow || (belowHost && (safe.assignedSlot || safe.getRootNode() !== document)))
    return undefined;
  return !!textSelector && safe.matches(textSelector);
}

/** Private-use characters, which icon fonts use, are left out. */
export function generatedText(element: Element, pseudo: '::before' | '::after'): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.startsWith('"') || style.display === 'none' || style.visibility !== 'visible') return '';
  const strings = (content.split('" / "')[0] ?? '').match(/(?<=^"|" ")(?:[^"\\]|\\.)*/g) ?? [];
  const text = strings.join('').replace(/\\a /g, ' ').replace(/\\(.)/g, '$1');
  return style.opacity === '0' ? '' : text.replace(/\p{Co}/gu, '');
}

// Error overlays of dev servers.

const HOSTS = ofDevServers('overlayHost').join();
const IS_OVERLAY_FRAME = !!frameElement?.matches(ofDevServers('overlayFrame').join());
const LIBRARY_FRAME = /^[ \t]*at .*node_modules[\\/].*\n?/gm;
const FRAME_POSITION = /^(\s*at .*?)\??:\d+:\d+(\)?)$/gm;

/** In an overlay's stack, leaves out the frames of libraries, which bury the error. Any other text is unchanged. */
function withoutStackNoise(node: Text): string {
  const { data } = node;
  // An overlay in a frame gives positions in generated code, so those go too. The console has the right ones.
  if (IS_OVERLAY_FRAME) return data.replace(LIBRARY_FRAME, '').replace(FRAME_POSITION, '$1$2');
  const root = data.includes('node_modules') && node.getRootNode();
  return root instanceof ShadowRoot && root.host.matches(HOSTS) ? data.replace(LIBRARY_FRAME, '') : data;
}
