// When a locator finds nothing, finds what comes closest, for the error message.
import type { ParsedSelector } from 'playwright:locatorParser';
import type { Line } from '../../../shared/page-model.ts';
import { selfAndAncestors } from '../dom/tree.ts';
import { toLine } from '../read/items.ts';
import { reader } from '../read/watcher.ts';
import { type EngineQuery, queryAll } from './query.ts';

const LISTED = 5;
const MIN_SIMILARITY = 0.3;
const SEARCHED_ELEMENTS = 20_000;

export interface Closest {
  /** How many leading parts of the selector still match, and how many elements they match. */
  matching: { parts: number; count: number };
  /** Set if an element has the role and name but is hidden from `getByRole`: how, and on which element. */
  hiddenBy?: { how: string; on: string };
  /** The most similar lines, or if none is similar, the page's first lines. */
  lines: Line[];
  isAlike: boolean;
  /** Ids, classes and test ids that are spelt much like the one asked for. */
  selectors: string[];
}

function pairsOf(text: string): Set<string> {
  const plain = ` ${text
    .slice(0, 200)
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()} `;
  return new Set(Array.from({ length: plain.length - 1 }, (_, index) => plain.slice(index, index + 2)));
}

/** From 0 to 1, by the pairs of letters that two texts share. */
function similarity(wanted: Set<string>, text: string): number {
  const pairs = pairsOf(text);
  return (2 * wanted.intersection(pairs).size) / (wanted.size + pairs.size);
}

function best<T>(candidates: T[], score: (candidate: T) => number): T[] {
  const scored = candidates.map((candidate) => ({ candidate, score: score(candidate) }));
  const fair = scored.filter(({ score }) => score >= MIN_SIMILARITY).sort((a, b) => b.score - a.score);
  return fair.slice(0, LISTED).map(({ candidate }) => candidate);
}

function spellingsInPage(): string[] {
  const elements = [...document.querySelectorAll('[id],[class],[data-testid]')].slice(0, SEARCHED_ELEMENTS);
  const spellings = elements.flatMap((element) => {
    const [id, testId] = ['id', 'data-testid'].map((name) => Element.prototype.getAttribute.call(element, name));
    return [id && `#${id}`, testId && `[data-testid="${testId}"]`, ...[...element.classList].map((name) => `.${name}`)];
  });
  return [...new Set(spellings)].filter((spelling): spelling is string => !!spelling);
}

const WAYS_TO_HIDE: Record<string, (element: Element) => boolean> = {
  'display: none': (element) => getComputedStyle(element).display === 'none',
  'visibility: hidden': (element) => getComputedStyle(element).visibility !== 'visible',
  'aria-hidden="true"': (element) => element.matches('[aria-hidden=true]'),
  inert: (element) => element.matches('[inert]'),
  'no open attribute': (element) => element.matches('details:not([open])'),
};

function whatHides(element: Element | undefined): Closest['hiddenBy'] {
  if (!element) return undefined;
  const outwards = [...selfAndAncestors(element)];
  for (const [how, hides] of Object.entries(WAYS_TO_HIDE)) {
    const outer = outwards.findLast(hides);
    const mark = outer && (outer.id ? `#${outer.id}` : outer.classList[0] && `.${outer.classList[0]}`);
    if (outer) return { how, on: `${outer.localName}${mark ?? ''}` };
  }
  return { how: 'no box', on: element.localName };
}

/** `beginnings` are the selector's first part, its first two parts, and so on. */
export function closestTo(query: EngineQuery, beginnings: string[], parts: ParsedSelector['parts']): Closest {
  const matchesOf = (selector: string) => queryAll({ ...query, selector });
  const failing = Math.max(
    0,
    beginnings.findIndex((selector) => matchesOf(selector).length === 0),
  );
  const within = failing > 0 ? matchesOf(beginnings[failing - 1] as string) : [];
  const { name: engine = '', source = '' } = parts[failing] ?? {};
  const asked = engine.endsWith('role') ? /^\w+/.exec(source)?.[0] : undefined;
  const role = asked ?? (engine === 'internal:label' || source.startsWith('[placeholder=') ? 'textbox' : undefined);
  const words = /"((?:\\.|[^"])+)"|\/(.+)\//.exec(source)?.slice(1).find(Boolean) ?? (role ? '' : source);
  const wanted = pairsOf(words);
  const all = reader.lines();
  const inside = within.slice(0, 50).flatMap((element) => reader.linesOf(element));
  const lines = best([...new Set(inside.length > 0 ? inside : all)], ({ controls, text }) =>
    Math.max(
      similarity(wanted, text) + (inside.length > 0 ? MIN_SIMILARITY : 0),
      ...controls.map((control) => similarity(wanted, control.name) + (control.role === role ? MIN_SIMILARITY : 0)),
    ),
  );
  const isByName = engine === 'css' || engine.endsWith('testid');
  const withoutPrefix = (spelling: string) => spelling.replace('data-testid', '');
  return {
    matching: { parts: failing, count: within.length },
    hiddenBy: asked ? whatHides(matchesOf(`${beginnings[failing]}[include-hidden=true]`)[0]) : undefined,
    lines: (lines.length > 0 ? lines : all.slice(0, LISTED)).map(toLine),
    isAlike: lines.length > 0,
    selectors: isByName ? best(spellingsInPage(), (spelling) => similarity(wanted, withoutPrefix(spelling)) - 0.2) : [],
  };
}
