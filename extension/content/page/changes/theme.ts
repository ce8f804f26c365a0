// Whether the page as a whole has turned dark or light.
import type { VisualChange } from '../../../shared/page-model.ts';
import { colorOf } from '../dom/colors.ts';
import { unclobbered } from '../dom/tree.ts';

/** An app's own root lies among the first few children, a few levels down. */
const SEARCHED = { levels: 6, children: 8 };

function fillsWindow(element: Element): boolean {
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** The colour of the innermost opaque background that fills the window. */
export function pageBackground(): string {
  const layers: (Element | null | undefined)[] = [document.documentElement, document.body];
  for (let outer = layers.at(-1); outer && layers.length < SEARCHED.levels; outer = layers.at(-1))
    layers.push(Iterator.from(unclobbered(outer).children).take(SEARCHED.children).find(fillsWindow));
  const styles = layers.flatMap((layer) => (layer ? getComputedStyle(layer) : []));
  const opaque = styles.findLast(({ backgroundColor }) => !/^rgba|\//.test(backgroundColor));
  return opaque?.backgroundColor ?? (styles[0]?.colorScheme === 'dark' ? 'black' : 'white');
}

export function themeChange(before: string, now: string): VisualChange | undefined {
  const isDark = (color: string) => colorOf(color).lightness < 0.5;
  if (before === now || isDark(before) === isDark(now)) return undefined;
  return { kind: isDark(now) ? 'turned dark' : 'turned light' };
}
