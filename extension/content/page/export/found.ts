// What a wait or a search by scrolling found, as something that a test can wait for in turn.
import type { LocatorLink, Outcome } from '../../../shared/export/model.ts';
import { literal, normalize } from '../../../shared/export/steady-text.ts';
import { queryDeep } from '../dom/tree.ts';
import { findLines, includesText } from '../read/snapshot.ts';
import { reader } from '../read/watcher.ts';
import { type Assertion, controlShows, textShows, valueShows } from './assertions.ts';
import { matches } from './matching.ts';
import { isVisibleToPlaywright } from './playwright-aria.ts';
import type { LocatorOptions } from './queries.ts';

function firstOf(hop: LocatorLink): Assertion | undefined {
  const [first, second] = matches(document, hop).take(2);
  const isSole = first && !second && isVisibleToPlaywright(first);
  if (!isSole && matches(document, { ...hop, visible: true }).next().done) return undefined;
  return { locator: [isSole ? hop : { ...hop, visible: true, nth: 0 }], claim: { is: 'visible' } };
}

function find(
  selector: string | undefined,
  sought: string | undefined,
  options: LocatorOptions,
): Assertion | undefined {
  const text = sought === undefined ? undefined : literal(normalize(sought));
  const direct = selector
    ? firstOf({ query: { by: 'css', value: selector }, hasText: text })
    : text && firstOf({ query: { by: 'text', text } });
  if (direct || !sought) return direct;
  // It is a control's name or value, or is spaced otherwise in the DOM.
  const lines = selector ? queryDeep(selector).flatMap((element) => reader.linesOf(element)) : reader.lines(false);
  const [line] = findLines(lines, sought);
  const named = line?.controls.find(({ name }) => includesText(name, sought));
  const holding = line?.controls.find(({ value }) => value && includesText(value, sought));
  return (
    (named && controlShows(named, options)) ??
    (holding && valueShows(holding, options)) ??
    (line && textShows(line.owner, line.text, options))
  );
}

export function whatWasFound(...given: Parameters<typeof find>): Outcome | undefined {
  const found = find(...given);
  return found && { locator: found.locator, claim: found.claim };
}
