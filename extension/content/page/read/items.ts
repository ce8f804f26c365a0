// Turns elements and lines into what is sent to the worker.
import { type Item, type Line, TEXT_NAME_CHARS } from '../../../shared/page-model.ts';
import type { Picked } from '../../../shared/picks.ts';
import { clip } from '../../../shared/text.ts';
import { findElement, idOf } from '../dom/ids.ts';
import { isControlRole, roleOf } from '../dom/roles.ts';
import { tagOf } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { contentName, givenName } from './accessible-names.ts';
import { fallbackName, hintFor } from './hints.ts';
import type { Control, PageLine } from './lines.ts';
import { findPicked } from './picked.ts';
import { reader } from './watcher.ts';

export function toItem({ element, ...rest }: Control): Item {
  return { id: idOf(element), ...rest };
}

export function toLine(line: PageLine): Line {
  return line.toLine(toItem);
}

/** For an element that has no line of its own in the snapshot. */
function plainItem(element: Element): Item {
  const role = roleOf(element);
  if (isControlRole(role) || role === 'iframe') {
    const name = givenName(element) || contentName(element, true) || fallbackName(element);
    return { id: idOf(element), role, name: clip(name, 200), hint: name ? undefined : hintFor(element) };
  }
  const name = clip(contentName(element), TEXT_NAME_CHARS);
  return { id: idOf(element), role: 'text', name, hint: name ? undefined : hintFor(element) || tagOf(element) };
}

/** Expects the reader to be up to date. */
export function describe(element: Element): Item {
  const control = reader.controlOf(element);
  return control ? toItem(control) : plainItem(element);
}

/**
 * Describes the element again, for comparison with what the agent was told. Undefined if it is gone. Pass `wasText` if
 * it was described as plain text then.
 */
export function identify(id: number, wasText: boolean): { item: Item; shown: boolean } | undefined {
  const element = findElement(id);
  if (!element) return undefined;
  reader.lines(false);
  return { item: wasText ? plainItem(element) : describe(element), shown: isShown(element) };
}

/** What the user picked for a report, if it is in this document. */
export function pickedItem(picked: Picked): { item: Item; isSame: boolean } | undefined {
  const found = findPicked(picked);
  if (!found) return undefined;
  reader.lines(false);
  return { item: describe(found.element), isSame: found.isSame };
}
