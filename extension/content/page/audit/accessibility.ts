// The accessibility audit: runs axe-core, and names the elements at fault as a snapshot would.
import type axeCore from 'axe-core';
import type { Item } from '../../../shared/page-model.ts';
import { clip, squeeze } from '../../../shared/text.ts';
import { describe } from '../read/items.ts';
import { reader } from '../read/watcher.ts';

const LISTED_ELEMENTS = 5;

export interface AxeViolation {
  rule: string;
  impact: string;
  help: string;
  count: number;
  elements: { item: Item; why: string }[];
}

/** Expects axe-core to have been loaded into this world. */
export async function runAxe(): Promise<AxeViolation[]> {
  const { axe } = globalThis as unknown as { axe: typeof axeCore };
  // Rules about the document as a whole do not apply to a frame.
  const part =
    window === top
      ? {}
      : {
          runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa'],
          rules: { 'html-has-lang': { enabled: false }, 'document-title': { enabled: false } },
        };
  const { violations } = await axe.run(document, {
    resultTypes: ['violations'],
    elementRef: true,
    iframes: false,
    preload: false,
    ...part,
  });
  reader.lines(false);
  return violations.map(({ id, impact, help, nodes }) => ({
    rule: id,
    impact: impact ?? 'minor',
    help,
    count: nodes.length,
    elements: nodes.slice(0, LISTED_ELEMENTS).flatMap(({ element, any, all, none }) => {
      const why = id === 'color-contrast' ? clip(squeeze([...any, ...all, ...none][0]?.message ?? ''), 250) : '';
      return element ? { item: describe(element), why } : [];
    }),
  }));
}
