// Single calls through each tool, on pages that we wrote.
import { countTokens, figure, median, medianMs, repeat, table, timed } from '../../test/support/measure.ts';
import { type Site, startSite } from '../../test/support/site.ts';
import { until } from '../../test/support/wait.ts';
import type { Contender } from '../contenders/contender.ts';
import { withContender } from '../contenders/contenders.ts';
import { chosenContenders, type Figures } from '../record.ts';
import { invoices, lateOutcomes } from './pages.ts';

type Pages = [name: string, url: string][];
type ByLabel = Record<string, number>;

const BUTTON = 'Send reminders';
const SMALL = 60;
/** Rows, and how often each is measured. */
const SIZES = [
  [SMALL, 5],
  [10 * SMALL, 3],
] as const;

async function outcomes(tool: Contender, pages: Pages): Promise<ByLabel> {
  const runs = [];
  for (const [name, url] of pages) {
    const { origin } = new URL(url);
    await tool.open(url);
    const { text: reply } = await tool.click(tool.refOf(await tool.snapshot(), BUTTON));
    const repliedAt = Date.now();
    const doneAt = () => tool.user.evaluate<number>(origin, 'window.doneAt').catch(() => 0);
    // Only a reply that shows the outcome is timed, so nothing waits for the others.
    const shown = reply.includes('Sent 1');
    const lateMs = shown ? repliedAt - (await until(`the outcome of ${name}`, doneAt)) : NaN;
    runs.push({ shown, lateMs, tokens: countTokens(reply) });
  }
  const shown = runs.filter((run) => run.shown);
  return {
    [`Of ${runs.length} late outcomes, those in the reply`]: shown.length,
    'From the outcome to the reply that shows it (ms)': median(shown.map(({ lateMs }) => lateMs)),
    'Reply to a click (tokens)': median(runs.map(({ tokens }) => tokens)),
  };
}

async function bySize(tool: Contender, site: Site, [rows, count]: (typeof SIZES)[number]): Promise<ByLabel> {
  const size = `${figure(rows)} rows`;
  const url = site.page(invoices(rows));
  // A new document each time, or a tool that remembers the page would be timed on its memory.
  const snapshots = await repeat(count, () => tool.open(url).then(() => timed(tool.snapshot)));
  let page = snapshots.at(-1)?.result ?? '';
  const tokens = countTokens(page);
  const clicks = await repeat(count, async (index) => {
    const ref = tool.refOf(page, BUTTON);
    const { ms, result } = await timed(async () => (await tool.click(ref)).text);
    if (!result.includes(`Sent ${index + 1}`))
      throw new Error(`The click's outcome is missing:\n${result.slice(0, 500)}`);
    if (result.includes('Invoice 1001')) page = result;
    return ms;
  });
  return {
    [`Click and see, ${size} (ms)`]: median(clicks),
    [`Snapshot, ${size} (ms)`]: median(snapshots.map(({ ms }) => ms)),
    ...(rows === SMALL && { [`Snapshot, ${size} (tokens)`]: tokens }),
  };
}

async function measure(tool: Contender, site: Site, pages: Pages): Promise<ByLabel> {
  const figures = await outcomes(tool, pages);
  await tool.open(site.page(invoices(SMALL)));
  figures['Evaluate (ms)'] = await medianMs(9, (index) => tool.evaluate(`${index} + 1`));
  figures['Screenshot (ms)'] = await medianMs(7, tool.screenshot);
  for (const size of SIZES) Object.assign(figures, await bySize(tool, site, size));
  return figures;
}

export async function besidePeers(): Promise<Figures> {
  const site = await startSite();
  const pages = lateOutcomes(site, SMALL);
  const names = chosenContenders();
  const results: ByLabel[] = [];
  for (const name of names) results.push(await withContender(name, (tool) => measure(tool, site, pages)));
  site.close();
  const cell = (value = NaN) => (Number.isNaN(value) ? '–' : figure(value));
  const rows = Object.keys(results[0] ?? {}).map((label) => [label, ...results.map((figures) => cell(figures[label]))]);
  return { peers: table([['', ...names], ...rows]) };
}
