// Notes an element that the user has picked, so that the page script can find it again when the report is sent.
import type { Picked, PickerWorld } from '../../../shared/picks.ts';
import { clip, quote, squeeze } from '../../../shared/text.ts';
import { queryDeep, tagOf, unclobbered } from '../dom/tree.ts';
import { contentName, givenName } from './accessible-names.ts';

const world = globalThis as unknown as PickerWorld;

function selectorOf(element: Element): string {
  const root = unclobbered(element).getRootNode() as Document | ShadowRoot;
  const steps: string[] = [];
  for (let node: Element | null = element; node; node = unclobbered(node).parentElement) {
    const { id, localName: tag, parentNode } = unclobbered(node);
    const alike = [...(parentNode?.children ?? [])].filter((sibling) => tagOf(sibling) === tag);
    const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(node) + 1})` : '';
    steps.unshift(id ? `#${CSS.escape(id)}` : CSS.escape(tag) + place);
    if (root.querySelectorAll(steps.join(' > ')).length === 1) break;
  }
  return steps.join(' > ');
}

export function labelOf(element: Element): string {
  const name = clip(squeeze(givenName(element) || contentName(element)), 100);
  return name ? `${tagOf(element)} ${quote(name)}` : tagOf(element);
}

export function notePicked(element: Element): Picked {
  world.tabwirePicked ??= new Map();
  const known = world.tabwirePicked.entries().find(([, kept]) => kept.deref() === element)?.[0];
  const key = known ?? crypto.getRandomValues(new Uint32Array(2)).join('-');
  world.tabwirePicked.set(key, new WeakRef(element));
  const origins = [origin, ...location.ancestorOrigins].filter((each) => each !== 'null');
  const sites = /^(?:about|blob|data):/.test(location.href) ? origins : [location.href, ...origins];
  return { key, label: labelOf(element), selector: selectorOf(element), url: location.href, sites };
}

/** Finds the picked element. After a redraw or a reload, it finds the only one with the same selector and label. */
export function findPicked({ key, label, selector, url }: Picked): { element: Element; isSame: boolean } | undefined {
  const kept = world.tabwirePicked?.get(key)?.deref();
  if (kept?.isConnected) return { element: kept, isSame: true };
  const [element, ...others] = url === location.href ? queryDeep(selector) : [];
  return element && others.length === 0 && labelOf(element) === label ? { element, isSame: false } : undefined;
}
