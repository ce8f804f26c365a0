// Tells a focus that somebody's click or key has put there from one that the page moved later.
import { focusedElement } from '../dom/tree.ts';
import { onStop } from '../read/watcher.ts';

const ENDS_OF_INPUT = ['pointerup', 'click', 'keydown', 'keyup', 'input'];

let atLastInput: Element | null = null;

function note(event: Event): void {
  if (event.isTrusted) atLastInput = focusedElement();
}

export function followFocus(): void {
  for (const type of ENDS_OF_INPUT) addEventListener(type, note, { capture: true, passive: true });
}

export const wasFocusedByInput = (): boolean => atLastInput === focusedElement();

onStop(() => {
  for (const type of ENDS_OF_INPUT) removeEventListener(type, note, { capture: true });
  atLastInput = null;
});
