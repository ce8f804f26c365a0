// Building blocks of the extension's pages. Text goes in only as text nodes, never as markup.
import { messageOf } from '../../protocol/errors.ts';

export type Child = Node | string | false | undefined;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => !!child));
  return element;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const drawn = new WeakMap<HTMLElement, string>();

/** Draws again only if `data` has changed, so that a button is not replaced under the pointer or the focus. */
export function draw<Data>(container: HTMLElement, data: Data, build: (data: Data) => Child[]): void {
  const key = JSON.stringify(data);
  if (drawn.get(container) === key) return;
  drawn.set(container, key);
  const focusedAt = [...container.querySelectorAll('button')].indexOf(document.activeElement as HTMLButtonElement);
  container.replaceChildren(...build(data).filter((child): child is Node | string => !!child));
  const buttons = container.querySelectorAll('button');
  if (focusedAt >= 0) buttons[Math.min(focusedAt, buttons.length - 1)]?.focus();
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

export function button(
  label: string,
  work: () => unknown,
  properties: Partial<HTMLButtonElement> = {},
): HTMLButtonElement {
  return el('button', { type: 'button', onclick: () => attempt(work), ...properties }, label);
}
