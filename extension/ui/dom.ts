// Building blocks of the extension's pages. Text goes in only as text nodes, never as markup.
import { type ComponentChildren, h, render } from 'preact';
import { messageOf } from '../../protocol/errors.ts';

export type Child = ComponentChildren;

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/**
 * Changes only what differs, so a control keeps its focus and what was typed or chosen in it.
 * Each row of a list needs a `key`: without one, its controls would be handed to whichever row takes its place.
 */
export function draw(container: HTMLElement, ...children: Child[]): void {
  render(children, container);
}

/** Runs what a control asked for, and shows a failure in `errors`. */
export async function attempt(work: () => unknown, errors: HTMLElement = byId('error')): Promise<void> {
  errors.textContent = '';
  try {
    await work();
  } catch (error) {
    errors.textContent = messageOf(error);
  }
}

interface ButtonAttributes {
  class?: string;
  title?: string;
  'aria-label'?: string;
}

/** Keyed by its name, so that a redraw never reuses the focused button for another action. */
export function button(label: string, work: () => unknown, attributes: ButtonAttributes = {}): Child {
  const key = attributes['aria-label'] ?? label;
  return h('button', { key, type: 'button', onClick: () => attempt(work), ...attributes }, label);
}

export interface SelectChoice {
  id: string;
  label: string;
}

/** A choice that has gone stays chosen, so that no other takes its place unasked. */
export function options(choices: SelectChoice[], chosen: string, goneLabel = 'a workspace that has gone'): Child {
  const gone = choices.some(({ id }) => id === chosen) ? [] : [{ id: chosen, label: goneLabel }];
  return [...choices, ...gone].map(({ id, label }) => h('option', { key: id, value: id }, label));
}
