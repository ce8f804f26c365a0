// Walks a document beside its baseline, and sorts each difference: the edit's own, inherited, or not the edit's.
import type { StyleChange } from '../../../shared/edits.ts';
import { unclobbered } from '../dom/tree.ts';
import type { Appearance, ElementRecord } from './appearance.ts';
import { matchTrees } from './match.ts';
import { attributeHash, inlineProperties, isTicking, TEXT, TOGGLE_ATTRIBUTE } from './non-edit-changes.ts';
import { comparedAs, INHERITED, OF_TEXT, PROPERTIES } from './properties.ts';
import { newDeclarations, type SheetDeclaration, withoutRenderedRules } from './rules.ts';
import type { Survey } from './survey.ts';
import { isInherited, visibleChanges } from './values.ts';

/** A pseudo-element gives these only as they were laid out, so they follow its element's size. */
const FOLLOWS_SIZE = new Set(['width', 'height', 'inset', 'margin', 'transform']);
const SHOWS_TEXT = 'input,textarea,select,svg';

interface TracedChange extends StyleChange {
  /** For one that was inherited, where it began. */
  origin?: TracedChange;
}

export interface Restyle {
  element: Element;
  pseudo: string;
  depth: number;
  changes: TracedChange[];
}

/** What an element passes on to those in it. */
interface ParentState {
  depth: number;
  changes: TracedChange[];
  /** A script had put it, or one around it, into another state, as by opening a menu. */
  isInOtherState: boolean;
  /** Its parent is new or was hidden, so it is not listed as new by itself. */
  isInNew: boolean;
}

export class Comparison {
  readonly restyles: Restyle[] = [];
  readonly added: Element[] = [];
  readonly reworded: Element[] = [];
  /** By element, the properties in which it may differ without an edit. */
  readonly ignored = new Map<Element, Set<string>>();
  /** By each element's record, its record in the baseline. */
  readonly oldRecords: Map<ElementRecord, ElementRecord>;
  readonly addedDeclarations: SheetDeclaration[];
  inherited = 0;
  moved = 0;
  removed = 0;
  /** Something differs that is not the edit's, and may have moved the rest. */
  hasOtherChanges = false;
  readonly #before: Appearance;
  readonly #after: Appearance;
  readonly #elements: Map<ElementRecord, Element>;
  readonly #stayed: Set<ElementRecord>;
  readonly #wasReloaded: boolean;
  /** The properties that new declarations set. */
  readonly #edited: Set<string>;
  /** The elements whose state the reload has reset, such as an open menu, with the attributes that tell so. */
  readonly #resetStates = new Map<ElementRecord, string[]>();
  readonly #rowChanges = new Map<string, StyleChange[]>();

  constructor(before: Appearance, { appearance, nodes, declarations }: Survey) {
    this.#before = before;
    this.#after = appearance;
    this.#elements = new Map(nodes.entries().map(([element, node]) => [node, element]));
    this.#wasReloaded = before.timeOrigin !== appearance.timeOrigin;
    this.oldRecords = matchTrees(before.root, appearance.root);
    this.#stayed = new Set(this.oldRecords.values());
    const reclassed = new Set<string>();
    for (const [element, now] of nodes) {
      const old = this.oldRecords.get(now);
      if (!old) continue;
      if (old.classes !== now.classes)
        for (const name of unclobbered(element).classList) reclassed.add(`.${CSS.escape(name)}`);
      const reset = this.#scriptedOf(old, element).filter(
        (name) => name !== TEXT && attributeHash(element, name) !== old.scripted?.[name],
      );
      if (reset.length > 0) this.#resetStates.set(now, reset);
    }
    const edited = withoutRenderedRules(before.rules, declarations, reclassed, this.#wasReloaded);
    this.addedDeclarations = newDeclarations(before.rules, edited);
    this.#edited = new Set(this.addedDeclarations.flatMap(({ name }) => comparedAs(name)));
    this.hasOtherChanges = this.#resetStates.keys().some(this.#isResetToggle);
    this.#visit(appearance.root, { depth: 0, changes: [], isInOtherState: false, isInNew: false });
  }

  /** For an edit that cannot have added, removed or reworded anything. */
  ignoreContentChanges(): void {
    this.hasOtherChanges ||= this.added.length + this.reworded.length + this.removed > 0;
    this.added.length = this.reworded.length = this.removed = 0;
  }

  readonly #isResetToggle = (now: ElementRecord): boolean =>
    !!this.#resetStates.get(now)?.some((name) => TOGGLE_ATTRIBUTE.test(name));

  /**
   * Whether a child may have gone only because its control was reset.
   * A panel lies beside its control or beside the control's heading, and a menu often at the end of the body.
   */
  #mayHaveHeldPanel({ tag, children = [] }: ElementRecord): boolean {
    if (this.#resetStates.size === 0) return false;
    if (tag === 'body') return this.#resetStates.values().some((names) => names.includes('aria-expanded'));
    return children.some((child) => this.#isResetToggle(child) || child.children?.some(this.#isResetToggle));
  }

  /** The attributes that scripts had set, where a reload or a clock may have changed them without the edit. */
  #scriptedOf(old: ElementRecord, element: Element): string[] {
    return this.#wasReloaded || isTicking(element) ? Object.keys(old.scripted ?? {}) : [];
  }

  #visit(now: ElementRecord, outer: ParentState): void {
    const element = this.#elements.get(now) as Element;
    const old = this.oldRecords.get(now);
    const inner = { ...outer, depth: outer.depth + 1, isInNew: !old || !!old.isHidden };
    const ticks = !this.#wasReloaded && isTicking(element);
    if (!old && !outer.isInNew && !now.isHidden) this.added.push(element);
    if (old) {
      inner.isInOtherState ||= this.#resetStates.has(now);
      this.ignored.set(element, this.#ignoredOf(old, now, element, inner.isInOtherState, ticks));
      inner.changes = this.#compareStyles(old, now, element, outer);
      inner.isInNew ||= ticks || inner.isInOtherState || !!now.children?.some(this.#isResetToggle);
      if (!old.isHidden && !now.isHidden) {
        const isClock = ticks || inner.isInOtherState || this.#scriptedOf(old, element).includes(TEXT);
        const gone = old.children?.filter((child) => !this.#stayed.has(child) && !child.isHidden) ?? [];
        this.hasOtherChanges ||= isClock && old.content !== now.content;
        if (!isClock && old.text !== now.text) this.reworded.push(element);
        if (!isClock && !this.#mayHaveHeldPanel(now)) this.removed += gone.length;
      }
    }
    for (const child of now.children ?? []) this.#visit(child, inner);
  }

  #ignoredOf(
    old: ElementRecord,
    now: ElementRecord,
    element: Element,
    isInOtherState: boolean,
    ticks: boolean,
  ): Set<string> {
    const isScripted = ticks || (this.#wasReloaded && !!old.scriptedStyles);
    const differingIn = (kind: 'state' | 'nearby') =>
      old[kind]?.rules === now[kind]?.rules ? [] : [old, now].flatMap((node) => node[kind]?.properties ?? []);
    const ofOtherState = isInOtherState ? PROPERTIES : this.#resetStates.size > 0 ? differingIn('nearby') : [];
    return new Set([
      ...[old, now].flatMap(({ animated = [] }) => animated),
      ...differingIn('state'),
      ...(isScripted ? [...(old.scriptedStyles ?? []), ...inlineProperties(element)] : []),
      ...ofOtherState.filter((property) => !this.#edited.has(property)),
    ]);
  }

  /** Gives the changes that its children may inherit. */
  #compareStyles(old: ElementRecord, now: ElementRecord, element: Element, outer: ParentState): TracedChange[] {
    let [passedOn, hasOwn, hasInherited] = [outer.changes, false, false];
    for (const pseudo of !old.isHidden && !now.isHidden ? Object.keys({ ...old.styles, ...now.styles }) : ['']) {
      const isInBoth = pseudo in old.styles && pseudo in now.styles;
      // These come and go with a list's style or a field's attribute, which is told by itself.
      if (!isInBoth && (pseudo === '::marker' || pseudo === '::placeholder')) continue;
      const showsText = !!pseudo || now.text !== undefined || unclobbered(element).matches(SHOWS_TEXT);
      const changes = this.#changesOf(old.styles[pseudo], now.styles[pseudo]).map((change): TracedChange => {
        const from = INHERITED.has(change.property) && passedOn.find(({ property }) => property === change.property);
        const origin = from && isInherited(change, from) ? (from.origin ?? from) : undefined;
        if (origin && showsText) origin.reachesNoText = false;
        return { ...change, origin, reachesNoText: !showsText && OF_TEXT.includes(change.property) };
      });
      if (!pseudo) passedOn = changes;
      const wasResized = old.size !== now.size || changes.some(({ property }) => /^(?:content|font)/.test(property));
      const isIgnored = ({ property }: TracedChange) =>
        !!this.ignored.get(element)?.has(property) ||
        (!!pseudo && wasResized && FOLLOWS_SIZE.has(property) && !this.#edited.has(property));
      const own = changes.filter((change) => !change.origin && !isIgnored(change));
      if (own.length > 0) this.restyles.push({ element, pseudo, depth: outer.depth, changes: own });
      this.hasOtherChanges ||= changes.some(isIgnored);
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
