// Writes locators, and assertions about them.
import type { Claim, Hop, Locator, Query, Wording } from '../../../shared/spec/model.ts';
import { escapePattern, isWhole, splitVarying } from '../../../shared/spec/steady-text.ts';
import type { Place } from '../../model/step.ts';
import type { Finding } from '../../model/trail.ts';
import { call, object, pattern, sought, string } from './literals.ts';
import { NotExportable, type Script } from './script.ts';

const BY_TEXT = { label: 'getByLabel', placeholder: 'getByPlaceholder', text: 'getByText', title: 'getByTitle' };
const MATCHERS = {
  visible: 'toBeVisible',
  enabled: 'toBeEnabled',
  disabled: 'toBeDisabled',
  checked: 'toBeChecked',
  unchecked: 'not.toBeChecked',
};

function open(script: Script, wording: Wording): Wording {
  const told = script.literals.withoutSecrets(wording);
  if (!told) throw new NotExportable('only a secret tells its element from others');
  return told;
}

function queryCode(script: Script, query: Query): string {
  if ('value' in query) {
    if (script.literals.masked(query.value) !== query.value)
      throw new NotExportable('only a secret tells its element from others');
    return call(query.by === 'css' ? 'locator' : 'getByTestId', string(query.value));
  }
  if (query.by === 'role') {
    const name = query.name && open(script, query.name);
    return call('getByRole', string(query.role), name && object({ name: sought(name), exact: name.exact }));
  }
  const text = open(script, query.text);
  return call(BY_TEXT[query.by], sought(text), object({ exact: text.exact }));
}

function hopCode(script: Script, page: string, { query, hasText, has, visible, nth }: Hop): string {
  const filter = object({
    hasText: hasText && sought(open(script, hasText)),
    has: has && `${page}.${queryCode(script, { by: 'text', text: has })}`,
    visible,
  });
  const position = nth === undefined ? '' : nth === 0 ? '.first()' : `.nth(${nth})`;
  return `${queryCode(script, query)}${filter && `.filter(${filter})`}${position}`;
}

export function locatorCode(script: Script, page: string, place: Place | undefined): string {
  if (!place) throw new NotExportable('Playwright cannot reach its element, as in a closed shadow root');
  const chain = (root: string, locator: Locator) =>
    [root, ...locator.map((hop) => hopCode(script, root, hop))].join('.');
  return chain(
    place.frames.reduce((root, frame) => `${chain(root, frame)}.contentFrame()`, page),
    place.locator,
  );
}

function matcherCode(script: Script, claim: Claim, options: string): string {
  switch (claim.is) {
    case 'gone':
      // `toBeHidden` fails at once, without waiting, while several are still there.
      return call('toHaveCount', 0, options);
    case 'count':
      return call('toHaveCount', claim.count, options);
    case 'attribute':
      return call('toHaveAttribute', string(claim.name), string(claim.value), options);
    case 'class':
      return call(claim.has ? 'toContainClass' : 'not.toContainClass', string(claim.name), options);
    case 'value':
      if (open(script, claim.text) !== claim.text) throw new NotExportable('it holds a secret');
      return call('toHaveValue', string(claim.text.text), options);
    case 'text':
    case 'containing': {
      const text = open(script, claim.text);
      return call(
        claim.is === 'text' && text === claim.text && isWhole(text) ? 'toHaveText' : 'toContainText',
        sought(text),
        options,
      );
    }
    default:
      return call(MATCHERS[claim.is], options);
  }
}

/** Undefined if it cannot be written. An assertion less is no fault in a test. */
export function assertionCode(script: Script, { tabId, place, claim }: Finding, options = ''): string | undefined {
  const page = script.pages.get(tabId);
  try {
    const matcher = matcherCode(script, claim, options);
    return page && `await expect(${locatorCode(script, page, place)}).${matcher};`;
  } catch (error) {
    if (error instanceof NotExportable) return undefined;
    throw error;
  }
}

/** An address as a string, or as a pattern where it has ids, times or secrets in it. */
export function addressCode(script: Script, url: string, mustBePattern = false): string {
  const masked = script.literals.masked(script.relative(url), 'url');
  const [, origin = '', rest = ''] = /^(\w+:\/\/[^/]*)?(.*)$/s.exec(masked) ?? [];
  const parts = rest.split(/([/?&=#])/);
  const varies = (part: string, index: number) =>
    index % 2 === 0 &&
    ((/(?:^|[-_])\d+(?:$|[-_])/.test(part) && !/^(?:page|p|step)$/.test(parts[index - 2] ?? '')) ||
      splitVarying(part).length > 1);
  if (!mustBePattern && !parts.some(varies) && !origin.includes('[secret-')) return string(masked);
  const loose = parts.map((part, index) => {
    if (!varies(part, index)) return escapePattern(part);
    return /^(?:[a-z]*[-_])*\d+(?:[-_][a-z]*)*$/i.test(part) ? part.replace(/\d+/, '\\d+') : '[^/]+';
  });
  return pattern(`${loose.join('')}$`);
}
