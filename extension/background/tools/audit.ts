// audit: a page's web vitals, its accessibility, or the faults of its layout at one width or at many.

import { TabwireError } from '../../../protocol/errors.ts';
import type { AxeViolation } from '../../content/page/audit/accessibility.ts';
import type measureVitals from '../../content/vitals.ts';
import vitalsSource from '../../content/vitals.ts?source';
import type { LayoutFault } from '../../shared/layout-faults.ts';
import type { Item } from '../../shared/page-model.ts';
import { bare, block, count, joined, own, type Phrase, say } from '../../shared/phrase.ts';
import { bundled, expression } from '../cdp/page-functions.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { itemPhrase } from '../render/elements.ts';
import { type FaultAtWidths, faultLine, layoutSection, widthsSection } from '../render/layout.ts';
import { Emulation } from './emulate.ts';
import type { TabCall, Tool } from './tool.ts';

const AXE_MS = 45_000;
const IMPACTS = ['critical', 'serious', 'moderate', 'minor'];

async function vitals(pages: Pages): Promise<Phrase> {
  const { result } = await (await pages.of()).evaluate(expression(bundled<typeof measureVitals>(vitalsSource)));
  if (typeof result.value !== 'string')
    throw new TabwireError('The page could not be measured. Reload it with navigate, then try again.');
  return block(say`web vitals of this load:`, JSON.parse(result.value));
}

async function findingsIn(page: Page): Promise<AxeViolation[]> {
  const hasAxe = () => typeof Reflect.get(globalThis, 'axe')?.run === 'function';
  if (!(await page.evaluate(expression(hasAxe))).result.value) await page.load(await (await fetch('/axe.js')).text());
  return page.callWithin(AXE_MS, 'runAxe');
}

async function accessibility(pages: Pages): Promise<Phrase> {
  const found: { finding: AxeViolation; page: Page }[] = [];
  for await (const page of shownPages(pages))
    found.push(...(await findingsIn(page)).map((finding) => ({ finding, page })));
  found.sort((a, b) => IMPACTS.indexOf(a.finding.impact) - IMPACTS.indexOf(b.finding.impact));
  const entries = found.map(({ page, finding: { impact, rule, help, count: elementCount, elements } }) =>
    joined(
      '\n',
      say`${own(`${impact} ${rule}: ${help}`)} (${count(elementCount, 'element')})`,
      ...elements.map(({ item, why }) => joined(' ', itemPhrase(page.show(item)), why && bare(why))),
    ),
  );
  return (
    block(say`axe-core found:`, entries) ??
    say`axe-core found nothing wrong; it cannot judge everything, such as the order of focus`
  );
}

const MAX_FRAMES = 6;
const COMMON_WIDTHS = [320, 360, 390, 768, 820, 1024, 1280, 1440, 1920];
const PHONE_PX = 450;
const WIDEST_PX = 2560;
const MAX_BREAKPOINTS = 14;
const LISTED = 20;
/** Leaves time to put the viewport back before a client gives up. */
const WIDTHS_MS = 35_000;

interface FaultAtWidth {
  page: Page;
  fault: LayoutFault;
  /** The index of the width among those that were tried. */
  index: number;
}

async function* shownPages(pages: Pages): AsyncGenerator<Page> {
  for (const frame of pages.view.frames.slice(0, MAX_FRAMES)) {
    const page = await pages.of(frame);
    if (await page.isShown()) yield page;
  }
}

const namesIn = (page: Page) => (item: Item) => itemPhrase(page.showName(item));

async function atPresentWidth(pages: Pages): Promise<Phrase[]> {
  const sections: Phrase[] = [];
  for await (const page of shownPages(pages))
    sections.push(layoutSection(await page.call('layoutFaults'), namesIn(page), !!page.frame.parent));
  return sections;
}

/** The common widths, and both sides of the breakpoints that the page uses most. */
function widthsToTry(breakpoints: number[], present: number): number[] {
  const inRange = breakpoints.filter((width) => width > Math.min(...COMMON_WIDTHS) && width < WIDEST_PX);
  const mostUsed = [...Map.groupBy(inRange, (width) => width)].sort(([, a], [, b]) => b.length - a.length);
  const sides = mostUsed.slice(0, MAX_BREAKPOINTS).flatMap(([width]) => [width - 1, width]);
  return [...new Set([...COMMON_WIDTHS, ...sides, present])].sort((a, b) => a - b);
}

/** A fault is known by its element's role and name, since an app may make its elements anew for another width. */
function keyOf({ page, fault: { kind, subject, by } }: FaultAtWidth): string {
  const { role, name, hint } = (kind === 'covered' && by) || subject;
  return JSON.stringify([page.frame.id, kind, role, name, hint]);
}

function summarise(seen: FaultAtWidth[], tried: number[]): FaultAtWidths {
  const { page, fault } = seen.reduce((a, b) => (b.fault.amount > a.fault.amount ? b : a));
  const indexes = new Set(seen.map(({ index }) => index));
  const ranges: FaultAtWidths['ranges'] = [];
  for (const [index, width] of tried.entries()) {
    const open = indexes.has(index - 1) && ranges.at(-1);
    if (indexes.has(index) && open) open[1] = width;
    else if (indexes.has(index)) ranges.push([width, width]);
  }
  const varies = seen.some((other) => other.fault.amount !== fault.amount);
  return { line: faultLine(fault, namesIn(page), varies), ranges };
}

async function atManyWidths(pages: Pages): Promise<Phrase[]> {
  const { view } = pages;
  const top = await pages.of();
  const { visible } = await top.call('viewMetrics');
  const widths = widthsToTry(await top.call('breakpoints'), Math.round(visible.width));
  const [tried, seen, deadline] = [[] as number[], [] as FaultAtWidth[], performance.now() + WIDTHS_MS];
  let isPartial = false;
  await pages.inEvery((page) => page.call('keepScrollPositions'));
  try {
    for (const width of widths) {
      if (performance.now() > deadline) break;
      const metrics = { width, height: Math.round(visible.height), mobile: view.isMobile, deviceScaleFactor: 0 };
      await view.send('Emulation.setDeviceMetricsOverride', metrics);
      await top.call('awaitResize');
      for await (const page of shownPages(pages)) {
        const found = await page.call('layoutFaults');
        isPartial ||= found.isPartial;
        // A phone's scroll bar takes no room, so what would fit without one is no fault there.
        const slack = width < PHONE_PX && !page.frame.parent ? found.scrollBar : 0;
        const faults = found.faults.filter(({ kind, amount }) => kind !== 'overflows' || amount > slack);
        seen.push(...faults.map((fault) => ({ page, fault, index: tried.length })));
      }
      tried.push(width);
    }
  } finally {
    // Both of these go on even if the call has been cancelled.
    await view.use(Emulation).restoreViewport().catch(pages.logAndIgnore);
    const restoring = pages.used.map((page) => page.callAfterwards('restoreScrollPositions'));
    await view.askUnless(Promise.allSettled(restoring), () => false);
  }
  // Text that is shortened on purpose comes last.
  const rank = ([first]: FaultAtWidth[]) => Number(first?.fault.kind === 'shortened');
  const faults = [...Map.groupBy(seen, keyOf).values()].sort((a, b) => rank(a) - rank(b));
  const listed = faults.slice(0, LISTED).map((each) => summarise(each, tried));
  return [
    widthsSection(tried, listed, faults.length - listed.length, isPartial),
    tried.length < widths.length && say`there was no time for greater widths; set one with emulate`,
  ];
}

async function auditLayout({ pages, view, call }: TabCall, widths: boolean | undefined): Promise<Phrase[]> {
  if (!widths) return atPresentWidth(pages);
  await view.input.untilUserPauses();
  const sawAllInput = call.browser.isUntouchedByUser(view.info);
  const typed = await pages.inEvery((page) => page.call('holdsTypedText', sawAllInput));
  if (!typed.includes(true)) return atManyWidths(pages);
  const why = say`No other widths were tried: a field here is filled in, and some apps throw a form away when they are resized. Open this address with open_tab, and audit it there.`;
  return [why, ...(await atPresentWidth(pages))];
}

export const audit: Tool<'audit'> = {
  doing: 'auditing the page',
  needs: 'page',
  async run(tab, { kind, widths }) {
    if (kind === 'layout') return { sections: await auditLayout(tab, widths) };
    if (widths)
      throw new TabwireError('widths goes only with kind: "layout". Leave it out, or set a width with emulate.');
    return { sections: [await { performance: vitals, accessibility }[kind](tab.pages)] };
  },
};
