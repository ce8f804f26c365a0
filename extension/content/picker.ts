// Lets the user point at an element to send along with a report. The worker calls `tabwirePick` after injecting this.
import { clip, quote, squeeze } from '../shared/text.ts';
import { elementAt } from './page/dom.ts';
import { contentName, givenName } from './page/names.ts';

const SWALLOWED = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick'];

/** Unique within the element's document or shadow root. */
function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const steps: string[] = [];
  for (let node: Element | null = element; node; node = node.parentElement) {
    const tag = node.localName;
    const alike = [...(node.parentNode?.children ?? [])].filter((sibling) => sibling.localName === tag);
    steps.unshift(
      node.id
        ? `#${CSS.escape(node.id)}`
        : alike.length > 1
          ? `${CSS.escape(tag)}:nth-of-type(${alike.indexOf(node) + 1})`
          : CSS.escape(tag),
    );
    if (root.querySelectorAll(steps.join(' > ')).length === 1) break;
  }
  return steps.join(' > ');
}

function describePicked(element: Element): string {
  const name = clip(squeeze(givenName(element) || contentName(element)), 100);
  return `${element.localName} ${quote(name)}, selector ${quote(selectorOf(element))}`;
}

function overlay(css: string, text = ''): HTMLElement {
  const element = document.createElement('div');
  element.style.cssText = `all:initial;position:fixed;z-index:2147483647;pointer-events:none;${css}`;
  element.textContent = text;
  return document.documentElement.appendChild(element);
}

function pick(): Promise<string | null> {
  const { promise, resolve } = Promise.withResolvers<string | null>();
  const outline = overlay('outline:2px solid #0f766e;background:#14b8a633');
  const hint = overlay(
    'bottom:16px;left:50%;translate:-50%;padding:8px 14px;border-radius:8px;background:#134e4a;color:#fff;font:14px system-ui',
    'Click the element to send. Esc cancels.',
  );
  hint.role = 'status';
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  const follow = ({ clientX, clientY }: MouseEvent) => {
    const { x = 0, y = 0, width = 0, height = 0 } = elementAt(clientX, clientY)?.getBoundingClientRect() ?? {};
    Object.assign(outline.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  };
  const swallow = (event: Event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.type !== 'click' || !(event instanceof MouseEvent)) return;
    const element = elementAt(event.clientX, event.clientY);
    resolve(element && describePicked(element));
  };
  addEventListener('pointermove', follow, options);
  addEventListener('keydown', ({ key }) => key === 'Escape' && resolve(null), options);
  for (const type of SWALLOWED) addEventListener(type, swallow, options);
  return promise.finally(() => {
    stop.abort();
    outline.remove();
    hint.remove();
  });
}

Object.assign(globalThis, { tabwirePick: pick });
