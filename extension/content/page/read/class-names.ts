// Which of an element's classes say what it is, and which only style it, as `shrink-0` and `md:gap-2` do.

import { rulesByKey, sheetsOf } from '../dom/style-sheets.ts';
import { cachedPerTask, unclobbered } from '../dom/tree.ts';

const MAX_UTILITY_PROPERTIES = 3;
/** A variant or a value of Tailwind's, a step of a scale, or a hash that a CSS-in-JS library made up. */
const GENERATED_CLASS = /[:[\]/!]|^(?:group|peer)$|-\d+(?:\.\d)?$|^(?:css|sc|jsx|svelte|ng)-|^(?=.*\d)\w{5,}$/;
/** Utilities whose names do not spell out what they declare. */
const SHORTHAND = /^(?:-?(?:[mp][xytrblse]?|[whdz]|bg|text|size)-|rounded|hidden$|truncate$)/;
const DRAWS_PICTURE = /(?:^|; )(?:content|(?:-webkit-)?mask[\w-]*):|url\(|: ["']/;

/** The declarations of the rules that are for this class alone. */
function declarationsOf(name: string): string {
  const key = `.${CSS.escape(name)}`;
  const rules = sheetsOf(document).flatMap((sheet) => rulesByKey(sheet)?.get(key) ?? []);
  const isOwn = (selector: string) =>
    selector.split(', ').some((part) => part.replace(/::?(?:before|after)$/, '') === key);
  return rules.flatMap(({ selector, style }) => (isOwn(selector()) ? style.cssText : [])).join(' ');
}

const isUtility = cachedPerTask((name: string): boolean => {
  const declarations = declarationsOf(name);
  if (DRAWS_PICTURE.test(declarations)) return false;
  if (GENERATED_CLASS.test(name)) return true;
  const properties = declarations.split(';').filter((each) => /^\s*[a-z]/.test(each));
  if (!declarations || properties.length > MAX_UTILITY_PROPERTIES) return false;
  // `.delete { color: red }` names a thing, and `.flex { display: flex }` or `.items-center` a style.
  const words = name.split('-');
  if (words.length > 3) return false;
  return SHORTHAND.test(name) || words.some((word) => word.length > 2 && declarations.includes(word));
});

/** Those that tell it from other elements. Of `icon icon-trash`, the longer says all. */
export function meaningfulClasses(element: Element): string[] {
  const names = [...unclobbered(element).classList].filter((name) => !isUtility(name));
  return names.filter((name) => !names.some((other) => other.startsWith(`${name}-`)));
}

const SELECTED_CLASS = /(?:^|\s)((?:(?!not-|non-)\w[\w-]*[-_])?(active|selected|checked)|current)(?=\s|$)/;

/** `active` for a tab or a day that only its class marks as the chosen one. */
export function selectedByClass(element: Element): string | undefined {
  const [, name = '', word = name] = SELECTED_CLASS.exec(unclobbered(element).getAttribute('class') ?? '') ?? [];
  return name && !/^(?:bg|text|border)-/.test(name) ? word : undefined;
}
