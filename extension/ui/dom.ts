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

interface ButtonLooks {
  class?: string;
  title?: string;
  'aria-label'?: string;
}

/** Its name is its key, so a button that has the focus never turns into another. */
export function button(label: string, work: () => unknown, looks: ButtonLooks = {}): Child {
  const key = looks['aria-label'] ?? label;
  return h('button', { key, type: 'button', onClick: () => attempt(work), ...looks }, label);
}

export interface Choice {
  id: string;
  label: string;
}

/** A choice that has gone stays chosen, so that no other takes its place unasked. */
export function options(choices: Choice[], chosen: string, goneLabel = 'a workspace that has gone'): Child {
  const gone = choices.some(({ id }) => id === chosen) ? [] : [{ id: chosen, label: goneLabel }];
  return [...choices, ...gone].map(({ id, label }) => h('option', { key: id, value: id }, label));
}
