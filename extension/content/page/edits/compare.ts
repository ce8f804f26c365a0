// Compares the document with how it looked before an edit.
import type { EditEffect, ElementGroup, NewDeclaration, StyleChange } from '../../../shared/edits.ts';
import type { LayoutFault } from '../../../shared/layout-faults.ts';
import { namedFault } from '../audit/layout-faults.ts';
import { elementOf } from '../dom/ids.ts';
import { tagOf, unclobbered } from '../dom/tree.ts';
import { isShown, isVisible } from '../dom/visibility.ts';
import { meaningfulClasses } from '../read/hints.ts';
import { describe } from '../read/items.ts';
import { reader } from '../read/watcher.ts';
import type { Appearance, Drawn } from './appearance.ts';
import { attributeHash, DISCLOSES, inlineProperties, keepsChanging, TEXT } from './by-itself.ts';
import { matchTrees } from './match.ts';
import { comparedAs, INHERITED, OF_TEXT, PROPERTIES } from './properties.ts';
import { explain, newDeclarations, removedUncompared, type Written, withoutMerelyRendered } from './rules.ts';
import type { Survey } from './survey.ts';
import { follows, visibleChanges, written } from './values.ts';

const LISTED_GROUPS = 8;
const LISTED_TAGS = 3;
const LISTED_FAULTS = 3;
const EXPLAINED = 12;
/** A pseudo-element gives these only as they were laid out, so they follow its element's size. */
const FOLLOWS_SIZE = new Set(['width', 'height', 'inset', 'margin', 'transform']);
const SHOWS_TEXT = 'input,textarea,select,svg';

interface Change extends StyleChange {
  /** For one that was inherited, where it began. */
  origin?: Change;
}

interface Restyle {
  element: Element;
  pseudo: string;
  depth: number;
  changes: Change[];
}

/** What an element passes on to those in it. */
interface Context {
  depth: number;
  changes: Change[];
  /** A script had put it, or one around it, into another state, as by opening a menu. */
  isInOtherState: boolean;
  /** Its parent has only now come, or come to be drawn. */
  isInNew: boolean;
}

class Comparison {
  readonly restyles: Restyle[] = [];
  readonly added: Element[] = [];
  readonly reworded: Element[] = [];
  /** By element, the properties in which it may differ without an edit. */
  readonly ignored = new Map<Element, Set<string>>();
  readonly formerly: Map<Drawn, Drawn>;
  readonly brought: Written[];
  inherited = 0;
  moved = 0;
  removed = 0;
  /** Something differs that is not the edit's, and may have moved the rest. */
  isRestless = false;
  readonly #before: Appearance;
  readonly #after: Appearance;
  readonly #elements: Map<Drawn, Element>;
  readonly #stayed: Set<Drawn>;
  readonly #wasReloaded: boolean;
  /** What new declarations set. */
  readonly #edited: Set<string>;
  /** The elements that a script or input had put into another state, with the attributes that tell so. */
  readonly #switched = new Map<Drawn, string[]>();
  readonly #rowChanges = new Map<string, StyleChange[]>();

  constructor(before: Appearance, { appearance, nodes, declarations }: Survey) {
    this.#before = before;
    this.#after = appearance;
    this.#elements = new Map(nodes.entries().map(([element, node]) => [node, element]));
    this.#wasReloaded = before.timeOrigin !== appearance.timeOrigin;
    this.formerly = matchTrees(before.root, appearance.root);
    this.#stayed = new Set(this.formerly.values());
    const reclassed = new Set<string>();
    for (const [element, now] of nodes) {
      const old = this.formerly.get(now);
      if (!old) continue;
      if (old.classes !== now.classes)
        for (const name of unclobbered(element).classList) reclassed.add(`.${CSS.escape(name)}`);
      const reset = this.#scriptedOf(old, element).filter(
        (name) => name !== TEXT && attributeHash(element, name) !== old.scripted?.[name],
      );
      if (reset.length > 0) this.#switched.set(now, reset);
    }
    const edited = withoutMerelyRendered(before.rules, declarations, reclassed, this.#wasReloaded);
    this.brought = newDeclarations(before.rules, edited);
    this.#edited = new Set(this.brought.flatMap(({ name }) => comparedAs(name)));
    this.isRestless = this.#switched.keys().some(this.#discloses);
    this.#visit(appearance.root, { depth: 0, changes: [], isInOtherState: false, isInNew: false });
  }

  disownContent(): void {
    this.isRestless ||= this.added.length + this.reworded.length + this.removed > 0;
    this.added.length = this.reworded.length = this.removed = 0;
  }

  readonly #discloses = (now: Drawn): boolean => !!this.#switched.get(now)?.some((name) => DISCLOSES.test(name));

  /** A panel lies beside its control or beside the control's heading, and a menu often at the end of the body. */
  #mayHaveHeldPanel({ tag, children = [] }: Drawn): boolean {
    if (this.#switched.size === 0) return false;
    if (tag === 'body') return this.#switched.values().some((names) => names.includes('aria-expanded'));
    return children.some((child) => this.#discloses(child) || child.children?.some(this.#discloses));
  }

  #scriptedOf(old: Drawn, element: Element): string[] {
    return this.#wasReloaded || keepsChanging(element) ? Object.keys(old.scripted ?? {}) : [];
  }

  #visit(now: Drawn, outer: Context): void {
    const element = this.#elements.get(now) as Element;
    const old = this.formerly.get(now);
    const inner = { ...outer, depth: outer.depth + 1, isInNew: !old || !!old.isHidden };
    const ticks = !this.#wasReloaded && keepsChanging(element);
    if (!old && !outer.isInNew && !now.isHidden) this.added.push(element);
    if (old) {
      inner.isInOtherState ||= this.#switched.has(now);
      this.ignored.set(element, this.#ignoredOf(old, now, element, inner.isInOtherState, ticks));
      inner.changes = this.#compareStyles(old, now, element, outer);
      inner.isInNew ||= ticks || inner.isInOtherState || !!now.children?.some(this.#discloses);
      if (!old.isHidden && !now.isHidden) {
        const isClock = ticks || inner.isInOtherState || this.#scriptedOf(old, element).includes(TEXT);
        const gone = old.children?.filter((child) => !this.#stayed.has(child) && !child.isHidden) ?? [];
        this.isRestless ||= isClock && old.content !== now.content;
        if (!isClock && old.text !== now.text) this.reworded.push(element);
        if (!isClock && !this.#mayHaveHeldPanel(now)) this.removed += gone.length;
      }
    }
    for (const child of now.children ?? []) this.#visit(child, inner);
  }

  #ignoredOf(old: Drawn, now: Drawn, element: Element, isInOtherState: boolean, ticks: boolean): Set<string> {
    const isScripted = ticks || (this.#wasReloaded && !!old.scriptedStyles);
    const differingIn = (kind: 'state' | 'nearby') =>
      old[kind]?.rules === now[kind]?.rules ? [] : [old, now].flatMap((node) => node[kind]?.properties ?? []);
    const ofOtherState = isInOtherState ? PROPERTIES : this.#switched.size > 0 ? differingIn('nearby') : [];
    return new Set([
      ...[old, now].flatMap(({ animated = [] }) => animated),
      ...differingIn('state'),
      ...(isScripted ? [...(old.scriptedStyles ?? []), ...inlineProperties(element)] : []),
      ...ofOtherState.filter((property) => !this.#edited.has(property)),
    ]);
  }

  /** Gives the changes that its children may inherit. */
  #compareStyles(old: Drawn, now: Drawn, element: Element, outer: Context): Change[] {
    let [passedOn, hasOwn, hasInherited] = [outer.changes, false, false];
    for (const pseudo of !old.isHidden && !now.isHidden ? Object.keys({ ...old.styles, ...now.styles }) : ['']) {
      const isInBoth = pseudo in old.styles && pseudo in now.styles;
      // These come and go with a list's style or a field's attribute, which is told by itself.
      if (!isInBoth && (pseudo === '::marker' || pseudo === '::placeholder')) continue;
      const showsText = !!pseudo || now.text !== undefined || unclobbered(element).matches(SHOWS_TEXT);
      const changes = this.#changesOf(old.styles[pseudo], now.styles[pseudo]).map((change): Change => {
        const from = INHERITED.has(change.property) && passedOn.find(({ property }) => property === change.property);
        const origin = from && follows(change, from) ? (from.origin ?? from) : undefined;
        if (origin && showsText) origin.reachesNoText = false;
        return { ...change, origin, reachesNoText: !showsText && OF_TEXT.includes(change.property) };
      });
      if (!pseudo) passedOn = changes;
      const wasResized = old.size !== now.size || changes.some(({ property }) => /^(?:content|font)/.test(property));
      const isIgnored = ({ property }: Change) =>
        !!this.ignored.get(element)?.has(property) ||
        (!!pseudo && wasResized && FOLLOWS_SIZE.has(property) && !this.#edited.has(property));
      const own = changes.filter((change) => !change.origin && !isIgnored(change));
      if (own.length > 0) this.restyles.push({ element, pseudo, depth: outer.depth, changes: own });
      this.isRestless ||= changes.some(isIgnored);
      hasOwn ||= own.length > 0;
      hasInherited ||= changes.some(({ origin }) => origin);
    }
    if (hasInherited && !hasOwn) this.inherited++;
    else if (!hasOwn && (old.place !== now.place || old.size !== now.size)) this.moved++;
    return passedOn;
  }

  #changesOf(oldRow: number | undefined, newRow: number | undefined): StyleChange[] {
    const key = `${oldRow} ${newRow}`;
    const changes =
      this.#rowChanges.get(key) ?? visibleChanges(this.#before.rows[oldRow ?? -1], this.#after.rows[newRow ?? -1]);
    this.#rowChanges.set(key, changes);
    return changes;
  }
}

const differing = (before: Record<string, number>, after: Record<string, number>): string[] =>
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

const isDrawing = (element: Element): boolean => tagOf(element) === 'canvas' && isVisible(element);

/** A table that has grown wider than its scroller hides its last column, though nothing is cut off. */
function newScrollers({ nodes }: Survey, formerly: Map<Drawn, Drawn>): EditEffect['scrollers'] {
  const scrollers = nodes.entries().flatMap(([element, node]) => {
    const { hiddenWidth } = node;
    const group = hiddenWidth && !formerly.get(node)?.hiddenWidth && groupOf([element]);
    return group && !group.isHidden ? [{ ...group, hiddenWidth }] : [];
  });
  return [...scrollers.take(LISTED_FAULTS)];
}

/** `onlyStyles`: the edit was to style sheets, so elements and texts that came or went are the page's own doing. */
export function compare(before: Appearance, now: Survey, onlyStyles: boolean): EditEffect {
  const { appearance: after, nodes } = now;
  const found = new Comparison(before, now);
  if (onlyStyles) found.disownContent();
  const { brought } = found;
  const heightChanged = before.height !== after.height;
  const restyles = found.restyles
    .sort((a, b) => a.depth - b.depth)
    .map((each) => ({ ...each, changes: each.changes.map(({ origin: _, ...change }) => written(change)) }));
  const keyOf = ({ pseudo, changes }: Restyle) =>
    `${pseudo}${changes.map(({ property, from, to }) => [property, from, to])}`;
  const groups = [...Map.groupBy(restyles, keyOf).values()];
  const hasCause = groups.length + found.added.length + found.reworded.length + found.removed > 0;
  const isNew = ({ kind, subject, by }: LayoutFault<Element>) => {
    // Covers are found only in view.
    if (kind === 'covered' && (before.scroll !== after.scroll || heightChanged)) return false;
    // The same overflow may get another culprit, or have been cut off while a dialog kept the page from scrolling.
    if (kind === 'overflows' && after.pageWidth <= before.pageWidth) return false;
    const olds = [subject, by].map((element) => element && found.formerly.get(nodes.get(element) as Drawn));
    return nodes.has(subject) && !olds.some((old) => old?.faults?.includes(kind));
  };
  const isCompared = (element: Element, name: string, pseudo = '') => {
    const ignored = found.ignored.get(element);
    const isRead = /^(?:::before|::after|::placeholder|::marker|)$/.test(pseudo) && comparedAs(name).length > 0;
    return isRead && !!ignored && (name.startsWith('--') || !comparedAs(name).some((each) => ignored.has(each)));
  };
  // Beside changes that show, a declaration is in doubt only if nothing has changed in the property that it sets.
  const changed = new Set(found.restyles.flatMap(({ changes }) => changes.map(({ property }) => property)));
  const inDoubt = brought.filter(({ name }) => !comparedAs(name).some((property) => changed.has(property)));
  const explained = inDoubt.slice(0, EXPLAINED).map((each) => explain(each, isCompared));
  const isNews = (each: NewDeclaration) =>
    each.obstacle ? each.obstacle === 'no match' || !hasCause : found.ignored.has(elementOf(each.id));
  reader.lines(false);
  return {
    restyled: groups.slice(0, LISTED_GROUPS).flatMap((members) => {
      const group = groupOf(
        members.map(({ element }) => element),
        members[0]?.pseudo,
      );
      const isUnseen = (index: number) => members.every(({ changes }) => changes[index]?.reachesNoText);
      const changes = members[0]?.changes.map((change, index) => ({ ...change, reachesNoText: isUnseen(index) })) ?? [];
      return group ? { ...group, changes } : [];
    }),
    unlisted: groups.slice(LISTED_GROUPS).flat().length,
    inherited: groups.length > 0 ? found.inherited : 0,
    moved: hasCause || !(found.isRestless || heightChanged) ? found.moved : 0,
    added: groupsByTag(found.added),
    reworded: groupsByTag(found.reworded),
    removed: found.removed,
    faults: hasCause ? now.faults.filter(isNew).slice(0, LISTED_FAULTS).map(namedFault) : [],
    scrollers: hasCause ? newScrollers(now, found.formerly) : [],
    canvas: groupOf([...nodes.keys().filter(isDrawing)]),
    removedUncompared: removedUncompared(before, after),
    declarations: explained.filter(isNews),
    animations: differing(before.keyframes, after.keyframes),
    hasNewDeclarations: brought.length > 0,
    pictures: differing(before.pictures, after.pictures),
    sources: differing(before.sources, after.sources),
    isRestless: found.isRestless,
    heightChanged,
    isPartial: before.isPartial || after.isPartial,
  };
}
