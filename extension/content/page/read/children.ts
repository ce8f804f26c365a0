// Joins the flows of an element's children into one.

import { isControlRole, roleOf } from '../dom/roles.ts';
import { flatChildren, isElement, unclobbered } from '../dom/tree.ts';
import { isVisible } from '../dom/visibility.ts';
import { BREAK, type Flow, PageLine } from './lines.ts';
import { areAlike, generatedText, isBlankLine, isNeverRendered, shownText, showsOwnText } from './visible-text.ts';

/** The children, with mere wrappers replaced by their own children. It does not recurse, so any depth is safe. */
export function* withoutWrappers(element: Element): Generator<Node | typeof BREAK> {
  const waiting = flatChildren(element).reverse();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (isElement(node) && isNeverRendered(node)) continue;
    if (!isElement(node) || !unclobbered(node).firstElementChild || isControlRole(roleOf(node)) || !isVisible(node))
      yield node;
    else {
      if (getComputedStyle(node).display !== 'inline') yield BREAK;
      waiting.push(...flatChildren(node).reverse());
    }
  }
}

export function flowOfChildren(
  nodes: (Node | typeof BREAK)[],
  style: CSSStyleDeclaration,
  depth: number,
  read: (child: Element) => Flow,
): Flow {
  const flow: Flow = [];
  // A blank line is kept only between two lines of text, since editors also have whole layers of empty lines.
  let line: Element | undefined;
  let blanks: PageLine[] = [];
  for (const node of nodes) {
    if (node === BREAK) flow.push(BREAK);
    else if (node instanceof Text) flow.push(shownText(node, style));
    else if (isElement(node)) {
      const own = read(node);
      if (own.some((entry) => entry instanceof PageLine)) {
        if (blanks.length > 0 && areAlike(node, line)) flow.push(...blanks);
        [line, blanks] = [node, []];
      } else if (own.length === 1 && own[0] === BREAK && isBlankLine(node, line))
        blanks.push(new PageLine(depth, [''], node));
      for (const entry of own) flow.push(entry);
    }
  }
  return flow;
}

export function withGeneratedText(element: Element, style: CSSStyleDeclaration, flow: Flow): Flow {
  // SVG elements and images have no `::before` or `::after`.
  if (!(element instanceof HTMLElement) || element instanceof HTMLImageElement) return flow;
  const [before, after] = (['::before', '::after'] as const).map((pseudo) =>
    generatedText(element, pseudo).replace(/^[^\p{L}\p{N}\p{Sc}]*$/u, ''),
  );
  if (!(before || after) || !showsOwnText(element, style)) return flow;
  return [before ?? '', ...flow, after ?? ''].filter((entry) => entry !== '');
}
