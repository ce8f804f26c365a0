// Sums a comparison up for the reply: groups of equal changes, new faults of layout, and declarations that did nothing.
import type { EditEffect, ElementGroup, NewDeclaration, Restyled } from '../../../shared/edits.ts';
import type { LayoutFault } from '../../../shared/layout-faults.ts';
import { namedFault } from '../audit/layout-faults.ts';
import { elementOf } from '../dom/ids.ts';
import { tagOf, unclobbered } from '../dom/tree.ts';
import { isShown, isVisible } from '../dom/visibility.ts';
import { meaningfulClasses } from '../read/hints.ts';
import { describe } from '../read/items.ts';
import { reader } from '../read/watcher.ts';
import type { Appearance, ElementRecord } from './appearance.ts';
import { Comparison, type Restyle } from './comparison.ts';
import { comparedAs } from './properties.ts';
import { explain, removedUncompared } from './rules.ts';
import type { Survey } from './survey.ts';
import { shortened } from './values.ts';

const LISTED_GROUPS = 8;
const LISTED_TAGS = 3;
const LISTED_FAULTS = 3;
const EXPLAINED = 12;
const COMPARED_PSEUDO = /^(?:::before|::after|::placeholder|::marker|)$/;

const changedKeys = (before: Record<string, number>, after: Record<string, number>): string[] =>
  Object.keys(after).filter((key) => key in before && before[key] !== after[key]);

function groupOf(elements: Element[], pseudo = ''): ElementGroup | undefined {
  const canBeSeen = (element: Element) => isVisible(element) && isShown(element);
  // A skip link or a label for screen readers is drawn one pixel wide.
  const hasSize = (element: Element) => unclobbered(element).getBoundingClientRect().width > 1;
  const seen = elements.find((element) => hasSize(element) && canBeSeen(element)) ?? elements.find(canBeSeen);
  const first = seen ?? elements[0];
  if (!first) return undefined;
  const id = elements.length === 1 && unclobbered(first).getAttribute('id');
  const classes = meaningfulClasses(first).filter((name) =>
    elements.every((other) => unclobbered(other).classList.contains(name)),
  );
  const own = id ? `#${id}` : classes.slice(0, 2).reduce((text, name) => `${text}.${name}`, '');
  return {
    count: elements.length,
    first: describe(first),
    selector: `${tagOf(first)}${own}${pseudo}`,
    isHidden: !seen,
  };
}

/** The last group takes in all the further tags. */
function groupsByTag(elements: Element[]): ElementGroup[] {
  const kinds = [...Map.groupBy(elements, tagOf).values()];
  const rest = kinds.splice(LISTED_TAGS - 1).flat();
  return [...kinds, rest].flatMap((members) => groupOf(members) ?? []);
}

const isVisibleCanvas = (element: Element): boolean => tagOf(element) === 'canvas' && isVisible(element);

/** A table that has grown wider than its scroller hides its last column, though nothing is cut off. */
function newScrollers({ nodes }: Survey, oldRecords: Map<ElementRecord, ElementRecord>): EditEffect['scrollers'] {
  const scrollers = nodes.entries().flatMap(([element, node]) => {
    const { hiddenWidth } = node;
    const group = hiddenWidth && !oldRecords.get(node)?.hiddenWidth && groupOf([element]);
    return group && !group.isHidden ? [{ ...group, hiddenWidth }] : [];
  });
  return [...scrollers.take(LISTED_FAULTS)];
}

/** Elements with the same changes belong together. The outermost come first. */
function byChanges(restyles: Restyle[]): Restyle[][] {
  const short = restyles
    .toSorted((a, b) => a.depth - b.depth)
    .map((each) => ({ ...each, changes: each.changes.map(({ origin: _, ...change }) => shortened(change)) }));
  const keyOf = ({ pseudo, changes }: Restyle) =>
    `${pseudo}${changes.map(({ property, from, to }) => [property, from, to])}`;
  return [...Map.groupBy(short, keyOf).values()];
}

function restyledGroup(members: Restyle[]): Restyled | undefined {
  const [{ pseudo, changes }] = members as [Restyle];
  const elements = members.map(({ element }) => element);
  const group = groupOf(elements, pseudo);
  const reachesNoText = (index: number) => members.every((member) => member.changes[index]?.reachesNoText);
  return group && { ...group, changes: changes.map((each, at) => ({ ...each, reachesNoText: reachesNoText(at) })) };
}

function newFaults(before: Appearance, now: Survey, oldRecords: Map<ElementRecord, ElementRecord>): LayoutFault[] {
  const { appearance: after, nodes } = now;
  const isNew = ({ kind, subject, by }: LayoutFault<Element>) => {
    // Covers are looked for only in the viewport, so one in another part of the page may have been there before.
    if (kind === 'covered' && (before.scroll !== after.scroll || before.height !== after.height)) return false;
    // The same overflow may get another culprit, or have been cut off while a dialog kept the page from scrolling.
    if (kind === 'overflows' && after.pageWidth <= before.pageWidth) return false;
    const olds = [subject, by].map((element) => element && oldRecords.get(nodes.get(element) as ElementRecord));
    return nodes.has(subject) && !olds.some((old) => old?.faults?.includes(kind));
  };
  return now.faults.filter(isNew).slice(0, LISTED_FAULTS).map(namedFault);
}

/** The new declarations of a property that has changed on no element. */
function ineffectiveDeclarations(
  { addedDeclarations, restyles, ignored }: Comparison,
  hasChanges: boolean,
): NewDeclaration[] {
  const isCompared = (element: Element, name: string, pseudo = '') => {
    const [skipped, properties] = [ignored.get(element), comparedAs(name)];
    if (!skipped || !COMPARED_PSEUDO.test(pseudo) || properties.length === 0) return false;
    return name.startsWith('--') || !properties.some((property) => skipped.has(property));
  };
  const changed = new Set(restyles.flatMap(({ changes }) => changes.map(({ property }) => property)));
  // Beside changes that show, a new `:hover` or `@media` rule is most likely meant not to apply now.
  const isWorthTelling = (each: NewDeclaration) =>
    each.obstacle ? each.obstacle === 'no match' || !hasChanges : ignored.has(elementOf(each.id));
  return addedDeclarations
    .filter(({ name }) => !comparedAs(name).some((property) => changed.has(property)))
    .slice(0, EXPLAINED)
    .map((each) => explain(each, isCompared))
    .filter(isWorthTelling);
}

/** `onlyStyles`: the edit was to style sheets, so elements and texts that came or went are the page's own doing. */
export function effectSince(before: Appearance, now: Survey, onlyStyles: boolean): EditEffect {
  const { appearance: after, nodes } = now;
  const found = new Comparison(before, now);
  if (onlyStyles) found.ignoreContentChanges();
  const groups = byChanges(found.restyles);
  const heightChanged = before.height !== after.height;
  const hasChanges = groups.length + found.added.length + found.reworded.length + found.removed > 0;
  // Elements are named from what the reader last read.
  reader.lines(false);
  return {
    restyled: groups.slice(0, LISTED_GROUPS).flatMap((members) => restyledGroup(members) ?? []),
    unlisted: groups.slice(LISTED_GROUPS).flat().length,
    inherited: groups.length > 0 ? found.inherited : 0,
    moved: hasChanges || !(found.hasOtherChanges || heightChanged) ? found.moved : 0,
    added: groupsByTag(found.added),
    reworded: groupsByTag(found.reworded),
    removed: found.removed,
    faults: hasChanges ? newFaults(before, now, found.oldRecords) : [],
    scrollers: hasChanges ? newScrollers(now, found.oldRecords) : [],
    canvas: groupOf([...nodes.keys().filter(isVisibleCanvas)]),
    removedUncompared: removedUncompared(before, after),
    declarations: ineffectiveDeclarations(found, hasChanges),
    animations: changedKeys(before.keyframes, after.keyframes),
    hasNewDeclarations: found.addedDeclarations.length > 0,
    pictures: changedKeys(before.pictures, after.pictures),
    sources: changedKeys(before.sources, after.sources),
    hasOtherChanges: found.hasOtherChanges,
    heightChanged,
    isPartial: before.isPartial || after.isPartial,
  };
}
