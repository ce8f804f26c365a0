import { TabwireError } from '../../../protocol/errors.ts';
import type { Finding } from '../../content/page/accessibility.ts';
import vitalsSource from '../../content/vitals.ts?source';
import { counted } from '../../shared/text.ts';
import type { Handler, TabCall } from '../call.ts';
import { isFrameShown, type Page, pageOf, reachableFrames } from '../page/page.ts';
import { formatItem } from '../reply/elements.ts';
import { block, type Section } from '../reply/render.ts';

const AXE_MS = 45_000;
const MAX_FRAMES = 6;
const IMPACTS = ['critical', 'serious', 'moderate', 'minor'];

async function vitals({ tab }: TabCall): Promise<Section> {
  const { result } = await (await pageOf(tab)).evaluate(`(${vitalsSource})()`, {
    awaitPromise: true,
    returnByValue: true,
  });
  if (!Array.isArray(result.value))
    throw new TabwireError('The page could not be measured. Reload it with navigate, then try again.');
  return block('web vitals of this load:', result.value);
}

async function findingsIn(page: Page): Promise<Finding[]> {
  if (!(await page.evaluate("typeof globalThis.axe?.run === 'function'")).result.value) {
    await page.evaluate(`${await (await fetch('axe.js')).text()};0`);
  }
  return page.callWithin(AXE_MS, 'runAxe');
}

async function accessibility({ tab, agent }: TabCall): Promise<Section> {
  const found: { finding: Finding; page: Page }[] = [];
  for (const frame of reachableFrames(tab).slice(0, MAX_FRAMES)) {
    const page = await pageOf(tab, frame);
    if (await isFrameShown(page)) found.push(...(await findingsIn(page)).map((finding) => ({ finding, page })));
  }
  found.sort((a, b) => IMPACTS.indexOf(a.finding.impact) - IMPACTS.indexOf(b.finding.impact));
  const lines = found.map(({ page, finding: { impact, rule, help, count, elements } }) =>
    [
      `${impact} ${rule}: ${help} (${counted(count, 'element')})`,
      ...elements.map(({ item, why }) => `${formatItem(agent.id, page, item)} ${why}`.trim()),
    ].join('\n'),
  );
  return (
    block('axe-core found:', lines) ??
    'axe-core found nothing wrong; it cannot judge everything, such as the order of focus'
  );
}

export const audit: Handler<'audit'> = {
  on: 'page',
  run: async (call, { kind }) => ({ sections: [await (kind === 'performance' ? vitals(call) : accessibility(call))] }),
};
