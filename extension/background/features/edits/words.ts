// How an edit's effect is written.
import type { EditEffect, ElementGroup, Restyled, StyleChange } from '../../../shared/edits.ts';
import { address, bare, block, count, fromSite, joined, type Phrase, quoted, say } from '../../../shared/phrase.ts';
import type { Page } from '../../page/page.ts';
import { itemPhrase } from '../../render/elements.ts';
import { faultLine } from '../../render/layout.ts';
import { tokensIn } from '../../render/token-count.ts';
import { unmasked, writeEntry } from '../../render/write.ts';
import { isStyleSheet } from './baselines.ts';
import type { Reasons } from './reasons.ts';

/** By an estimate that errs on the high side. The line of counts comes on top. */
const MAX_TOKENS = 250;
const LISTED_PROPERTIES = 4;
const LISTED_REASONS = 4;

export interface FrameEffect extends Reasons {
  page: Page;
  effect: EditEffect;
}

export function differs({ effect, applied }: FrameEffect): boolean {
  const { restyled, added, reworded, removed, moved, animations, pictures } = effect;
  return (
    [restyled, added, reworded, applied, animations, pictures].some(({ length }) => length > 0) || removed + moved > 0
  );
}

function groupPhrase(page: Page, { first, selector, count: number, isHidden }: ElementGroup): Phrase {
  const name = first.name && !/^(?:html|body)\b/.test(selector) && quoted(first.name, { max: 24 });
  const one = joined(' ', page.showName(first).ref, bare(selector, { max: 50 }), name, isHidden && '(hidden)');
  return fromSite(page.site, number > 1 ? say`${number} elements like ${one}` : one);
}

const groupsPhrase = (page: Page, groups: ElementGroup[]): Phrase =>
  joined('; ', ...groups.map((group) => groupPhrase(page, group)));

function changePhrase({ property, from, to, reachesNoText }: StyleChange): Phrase {
  const value = (text: string) => bare(text, { max: 50 });
  return say`${bare(property)} ${value(from)} → ${value(to)}${reachesNoText && ' (no text in it inherits that)'}`;
}

function restyledLine(page: Page, group: Restyled): Phrase {
  const more = group.changes.length - LISTED_PROPERTIES;
  const changes = joined(
    '; ',
    ...group.changes.slice(0, LISTED_PROPERTIES).map(changePhrase),
    more > 0 && say`${more} more`,
  );
  return say`${groupPhrase(page, group)}: ${fromSite(page.site, changes)}`;
}

function differenceLines(frames: FrameEffect[]): Phrase[] {
  let left = MAX_TOKENS;
  const fits = (line: Phrase) => {
    left -= tokensIn(writeEntry(line, unmasked));
    return left >= 0;
  };
  const sum = (pick: (effect: EditEffect) => number) => frames.reduce((total, { effect }) => total + pick(effect), 0);
  const groups = frames.flatMap(({ page, effect }) =>
    effect.restyled.map((group) => ({ group, line: restyledLine(page, group) })),
  );
  const faults = frames.flatMap(({ page, effect }) => [
    ...effect.faults.map(
      (fault) => say`new fault: ${faultLine({ ...fault, alsoCovered: [] }, (item) => itemPhrase(page.showName(item)))}`,
    ),
    ...effect.scrollers.map(
      (each) => say`${groupPhrase(page, each)} now scrolls sideways, and hides ${each.hiddenWidth} px`,
    ),
  ]);
  const contents = frames.flatMap(({ page, effect: { added, reworded, animations, pictures }, applied, obstacles }) => [
    ...applied,
    ...animations.map((name) => say`the animation ${quoted(name, { max: 40 })} has other keyframes`),
    ...pictures.map((url) => say`the file ${address(url.replace(/^\w+:\/\/[^/]*/, ''), { max: 80 })} has changed`),
    added.length > 0 && say`new: ${groupsPhrase(page, added)}`,
    reworded.length > 0 && say`other text or picture: ${groupsPhrase(page, reworded)}`,
    ...obstacles.map((line) => say`no effect: ${line}`),
  ]);
  // The room goes first to the outermost change, then to what the edit broke.
  const [first, ...others] = groups.map(({ line }) => line);
  const kept = new Set([first, ...[first, ...faults, ...others, ...contents].filter((line) => line && fits(line))]);
  const unlisted = groups.reduce((total, { group, line }) => total + (kept.has(line) ? 0 : group.count), 0);
  const counts = [
    [unlisted + sum((effect) => effect.unlisted), 'restyled otherwise'],
    [sum((effect) => effect.inherited), 'only inherited'],
    [sum((effect) => effect.removed), 'gone'],
    [sum((effect) => effect.moved), 'only moved or resized'],
  ] as const;
  const counted = counts
    .filter(([number]) => number > 0)
    .map(([number, what], index) => say`${index ? number : count(number, 'element')} ${what}`);
  const unsaid = faults.some((line) => !kept.has(line)) && say`more new faults; see audit of layout`;
  return [
    ...[first, ...others, ...contents, ...faults].filter((line) => kept.has(line)),
    unsaid,
    joined(', ', ...counted),
  ];
}

/** Chrome's debugging bar comes and goes, and lengths in `vh` change with it. */
function mayBeFromWindowHeight({ heightChanged, restyled }: EditEffect): boolean {
  return (
    heightChanged && restyled.some(({ changes }) => changes.some(({ property }) => /^(?:m..-)?height$/.test(property)))
  );
}

/** Says what may have changed unseen, if anything may. */
function blindSpot(frames: FrameEffect[], wereSheets: boolean): Phrase {
  const [property] = frames.flatMap(({ effect }) => effect.removedUncompared);
  if (property) return say`${bare(property)} was taken out of a rule, and its effect is not compared`;
  const [canvas] = frames.flatMap(({ page, effect }) => (effect.canvas ? [groupPhrase(page, effect.canvas)] : []));
  return canvas && !wereSheets && say`what is drawn on ${canvas} is not compared`;
}

/** `updated`: the files that the dev server named. `hasUnseenFrame`: one had no baseline. */
export function editSection(frames: FrameEffect[], updated: string[], hasUnseenFrame: boolean): Phrase {
  const effects = frames.map(({ effect }) => effect);
  const isPartial = effects.some((effect) => effect.isPartial);
  if (frames.some(differs)) {
    return block(say`looks different:`, [
      ...differenceLines(frames),
      isPartial && say`only the first part of this very large page was compared`,
      effects.some(mayBeFromWindowHeight) && say`the window's height has changed too`,
    ]);
  }
  const where = isPartial
    ? ' in the first part of this very large page'
    : hasUnseenFrame && ', but a frame was not compared';
  const reasons = frames.flatMap(({ obstacles, unchanging }) => [...obstacles, ...unchanging]).slice(0, LISTED_REASONS);
  const apart =
    effects.some(({ hasOtherChanges }) => hasOtherChanges) && ', apart from what changes by itself or by input';
  const heading = say`nothing looks different${apart}${where}`;
  if (reasons.length > 0) return block(say`${heading}:`, reasons);
  const files = [...updated, ...effects.flatMap(({ sources }) => sources)];
  const wereSheets = files.length > 0 && files.every(isStyleSheet);
  const unseen = blindSpot(frames, wereSheets);
  if (unseen) return say`no difference was found${apart}${where}, but ${unseen}; take a screenshot`;
  const hasNoRule = wereSheets && !effects.some(({ hasNewDeclarations }) => hasNewDeclarations);
  return joined(': ', heading, hasNoRule && say`no new rule was found, and the browser drops CSS that it cannot parse`);
}
