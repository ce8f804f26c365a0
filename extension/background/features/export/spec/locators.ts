// Writes locators, and assertions about them.
import type {
  ElementState,
  LocatorLink,
  SpecLocator,
  SpecQuery,
  SpecTarget,
  TextMatch,
} from '../../../../shared/export/model.ts';
import { escapePattern, isWhole, splitVarying } from '../../../../shared/export/steady-text.ts';
import type { PlacedOutcome } from '../step-log.ts';
import { selectorCode } from './agent-code.ts';
import { call, object, pattern, string, textOrPattern } from './literals.ts';
import { NotExportable, type SpecFile } from './spec-file.ts';

const BY_TEXT = { label: 'getByLabel', placeholder: 'getByPlaceholder', text: 'getByText', title: 'getByTitle' };
const MATCHERS = {
  visible: 'toBeVisible',
  enabled: 'toBeEnabled',
  disabled: 'toBeDisabled',
  checked: 'toBeChecked',
  unchecked: 'not.toBeChecked',
};

function secretFree(file: SpecFile, match: TextMatch): TextMatch {
  const rest = file.literals.withoutSecrets(match);
  if (!rest) throw new NotExportable('only a secret tells its element from others');
  return rest;
}

function queryCode(file: SpecFile, query: SpecQuery): string {
  if ('value' in query) {
    if (file.literals.masked(query.value) !== query.value)
      throw new NotExportable('only a secret tells its element from others');
    return call(query.by === 'css' ? 'locator' : 'getByTestId', string(query.value));
  }
  if (query.by === 'role') {
    const name = query.name && secretFree(file, query.name);
    return call('getByRole', string(query.role), name && object({ name: textOrPattern(name), exact: name.exact }));
  }
  const text = secretFree(file, query.text);
  return call(BY_TEXT[query.by], textOrPattern(text), object({ exact: text.exact }));
}

function linkCode(file: SpecFile, page: string, { query, hasText, has, visible, nth }: LocatorLink): string {
  const filter = object({
    hasText: hasText && textOrPattern(secretFree(file, hasText)),
    has: has && `${page}.${queryCode(file, { by: 'text', text: has })}`,
    visible,
  });
  const position = nth === undefined ? '' : nth === 0 ? '.first()' : `.nth(${nth})`;
  return `${queryCode(file, query)}${filter && `.filter(${filter})`}${position}`;
}

export function locatorCode(file: SpecFile, page: string, place: SpecTarget | undefined): string {
  if (!place) throw new NotExportable('Playwright cannot reach its element, as in a closed shadow root');
  const chain = (root: string, locator: SpecLocator) =>
    [root, ...locator.map((link) => linkCode(file, root, link))].join('.');
  const frame = place.frames.reduce((root, each) => `${chain(root, each)}.contentFrame()`, page);
  return typeof place.locator === 'string' ? selectorCode(file, frame, place.locator) : chain(frame, place.locator);
}

function stateMatcherCode(file: SpecFile, claim: ElementState, options: string): string {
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
      if (secretFree(file, claim.text) !== claim.text) throw new NotExportable('it holds a secret');
      return call('toHaveValue', textOrPattern(claim.text), options);
    case 'filled':
      return call('not.toHaveValue', "''", options);
    case 'text':
    case 'containing': {
      const text = secretFree(file, claim.text);
      return call(
        claim.is === 'text' && text === claim.text && isWhole(text) ? 'toHaveText' : 'toContainText',
        // Until the outcome is there, the locator may find several. Only with a list does Playwright then wait.
        `[${textOrPattern(text)}]`,
        options,
      );
    }
    default:
      return call(MATCHERS[claim.is], options);
  }
}

/** Undefined if it cannot be written. The test is still right without it. */
export function assertionCode(
  file: SpecFile,
  { tabId, place, claim }: PlacedOutcome,
  options = '',
): string | undefined {
  const page = file.pages.get(tabId);
  try {
    const matcher = stateMatcherCode(file, claim, options);
    return page && `await expect(${locatorCode(file, page, place)}).${matcher};`;
  } catch (error) {
    if (error instanceof NotExportable) return undefined;
    throw error;
  }
}

/** An address as a string, or as a pattern where it has ids, times or secrets in it. */
export function addressCode(file: SpecFile, url: string, mustBePattern = false): string {
  const masked = file.literals.masked(file.relative(url), 'url');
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
