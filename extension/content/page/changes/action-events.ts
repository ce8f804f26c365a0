// Records what happens during one action that the page's lines do not show: input, scrolling, changed attributes, and
// added or removed elements.

import { pageScroller } from '../dom/scrollers.ts';
import { flatParent, focusedElement, isElement } from '../dom/tree.ts';
import type { OldAttributes } from './restyling.ts';

const MAX_ELEMENTS = 2000;
export const KEY_GAP_MS = 30;

const offsetOf = ({ scrollLeft, scrollTop }: Element): string => `${Math.round(scrollLeft)} ${Math.round(scrollTop)}`;

export class ActionEvents {
  readonly attributes = new Map<Element, OldAttributes>();
  /** By parent. An element that was added and removed again is in neither set. */
  readonly children = new Map<Element, { added: Set<Element>; removed: Set<Element> }>();
  /** Where keys and text went. */
  readonly typedInto = new Set<Element>();
  pressed: Element | undefined;
  readonly #offsets = new Map<Element, string | undefined>();
  readonly #stop = new AbortController();
  #hadInput = false;
  #characterAt = Number.NEGATIVE_INFINITY;
  #focusEvent: Event | undefined;

  constructor() {
    const listen = (types: string[], listener: (event: Event) => void) => {
      for (const type of types) addEventListener(type, listener, { capture: true, signal: this.#stop.signal });
    };
    this.#offsets.set(pageScroller(), offsetOf(pageScroller()));
    listen(['pointerdown', 'keydown'], (event) => this.#noteInput(event));
    listen(['keydown', 'beforeinput', 'paste'], () => {
      const focused = focusedElement();
      if (focused) this.typedInto.add(focused);
    });
    listen(['focus', 'focusin', 'blur', 'focusout'], (event) => {
      this.#focusEvent = event;
    });
    listen(['scroll'], ({ target }) => {
      if (isElement(target) && !this.#offsets.has(target)) this.#offsets.set(target, undefined);
    });
  }

  get scrolled(): Element[] {
    return [...this.#offsets].flatMap(([element, was]) => (was === offsetOf(element) ? [] : element));
  }

  /** The fields that were typed into and the lists that were scrolled. Changes inside them are caused by the action. */
  get inputTargets(): Element[] {
    return [...this.typedInto, ...(this.onlyScrolled ? this.scrolled.filter((each) => each !== pageScroller()) : [])];
  }

  get onlyScrolled(): boolean {
    return !this.#hadInput && this.scrolled.length > 0;
  }

  get isTyping(): boolean {
    return performance.now() - this.#characterAt < KEY_GAP_MS;
  }

  stop(): void {
    this.#stop.abort();
  }

  note(records: MutationRecord[]): void {
    // Mutations arrive during a focus event only if the browser raised it, not a script. They draw a focus ring.
    if (this.#focusEvent?.eventPhase) return;
    for (const { target, attributeName, oldValue, addedNodes, removedNodes } of records) {
      const element = isElement(target) ? target : target instanceof ShadowRoot ? target.host : flatParent(target);
      if (!element || this.attributes.size + this.children.size > MAX_ELEMENTS) continue;
      if (attributeName) {
        const old = this.attributes.get(element) ?? new Map();
        if (!old.has(attributeName)) this.attributes.set(element, old.set(attributeName, oldValue));
        continue;
      }
      const { added, removed } = this.children.get(element) ?? {
        added: new Set<Element>(),
        removed: new Set<Element>(),
      };
      for (const node of removedNodes) if (isElement(node) && !added.delete(node)) removed.add(node);
      for (const node of addedNodes) if (isElement(node)) added.add(node);
      this.children.set(element, { added, removed });
    }
  }

  #noteInput(event: Event): void {
    const path = event.composedPath().filter(isElement);
    if (event.type === 'pointerdown') this.pressed = path[0];
    if (event instanceof KeyboardEvent)
      this.#characterAt = event.key?.length === 1 && this.#hadInput ? performance.now() : Number.NEGATIVE_INFINITY;
    if (this.#hadInput) return;
    this.#hadInput = true;
    // What was recorded before the first input came from scrolling to the element and moving the pointer onto it.
    for (const earlier of [this.attributes, this.children, this.#offsets]) earlier.clear();
    for (const element of [pageScroller(), ...path]) this.#offsets.set(element, offsetOf(element));
  }
}
