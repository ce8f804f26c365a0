import { TabwireError } from '../../../protocol/errors.ts';
import type { AxeViolation } from '../../content/page/audit/accessibility.ts';
import type measureVitals from '../../content/vitals.ts';
import vitalsSource from '../../content/vitals.ts?source';
import { bare, block, count, joined, own, type Phrase, say } from '../../shared/phrase.ts';
import { bundled, expression } from '../cdp/page-functions.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { itemPhrase } from '../render/elements.ts';
import { auditLayout, shownPages } from './audit-layout.ts';
import type { Tool } from './tool.ts';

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
  if (!(await page.evaluate(expression(hasAxe))).result.value) await page.load('axe.js');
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
