// The text that CSS draws before or after an element.

import { cachedPerSheet, sheetsOf, withoutPseudoElements } from '../dom/style-sheets.ts';
import { unclobbered } from '../dom/tree.ts';

/** Asking this many elements costs about as much as reading the style sheets, which tell whom to ask. */
const UNFILTERED_CHECKS = 400;
const MAX_SELECTORS = 300;
/** Letters, digits or money in a string, or a function that may give them. */
const MAY_BE_WORDS = /^(?!none$|normal$|url\().*[\p{L}\p{N}\p{Sc}]/u;

let checks = 0;
/** For the elements that may have words drawn by CSS; false if that cannot be known. */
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
  // These stand for an element that only their sheet knows.
  const isUsable = selectors.length <= MAX_SELECTORS && !selectors.some((each) => /:scope|&/.test(each));
  return isUsable && selectors.map((each) => `:is(${each})`).join();
}

/** Undefined where only asking the element would tell, which is the dearest part of reading it. */
export function mayHaveGeneratedWords(element: Element, hasShadow: boolean, belowHost: boolean): boolean | undefined {
  if (checks++ < UNFILTERED_CHECKS) return true;
  textSelector ??= buildTextSelector();
  const own = unclobbered(element);
  if (textSelector === false || hasShadow || (belowHost && (own.assignedSlot || own.getRootNode() !== document)))
    return undefined;
  return !!textSelector && own.matches(textSelector);
}

/** Icon fonts' private characters are not text. */
export function generatedText(element: Element, pseudo: '::before' | '::after'): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.startsWith('"') || style.display === 'none' || style.visibility !== 'visible') return '';
  const strings = (content.split('" / "')[0] ?? '').match(/(?<=^"|" ")(?:[^"\\]|\\.)*/g) ?? [];
  const text = strings.join('').replace(/\\a /g, ' ').replace(/\\(.)/g, '$1');
  return style.opacity === '0' ? '' : text.replace(/\p{Co}/gu, '');
}
