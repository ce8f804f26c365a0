import { countTokens, figure, median, medianMs, repeat, table, timed } from '../test/support/measure.ts';
import { type Site, startSite } from '../test/support/site.ts';
import { until } from '../test/support/wait.ts';
import { CONTENDERS, type Contender } from './contenders.ts';
import { invoices, lateOutcomes } from './pages.ts';
import type { Figures } from './record.ts';

type Pages = [name: string, url: string][];
type ByLabel = Record<string, number>;

const BUTTON = 'Send reminders';
const SMALL = 60;
/** Rows, and how often each is measured. */
const SIZES = [
  [SMALL, 15],
  [600, 7],
  [6000, 3],
] as const;
const OUTCOME_ROUNDS = 3;

async function outcomes(tool: Contender, pages: Pages): Promise<ByLabel> {
  const runs = [];
  for (const [name, url] of Array<Pages>(OUTCOME_ROUNDS).fill(pages).flat()) {
    await tool.open(url);
    const { text: reply } = await tool.click(tool.refOf(await tool.snapshot(), BUTTON));
    const repliedAt = Date.now();
    const doneAt = () =>
      tool.evaluate('window.doneAt ?? 0').then(
        (text) => /\b\d{13}\b/.exec(text),
        () => null,
      );
    const lateMs = repliedAt - Number((await until(`the outcome of ${name}`, doneAt))[0]);
    runs.push({ shown: reply.includes('Sent 1'), lateMs, tokens: countTokens(reply) });
  }
  const shown = runs.filter((run) => run.shown);
  return {
    'Outcome is in the reply (%)': (100 * shown.length) / runs.length,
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
  figures['Evaluate (ms)'] = await medianMs(100, (index) => tool.evaluate(`${index} + 1`));
  figures['Screenshot (ms)'] = await medianMs(15, tool.screenshot);
  const noteFailure = (error: Error) => console.error(error.message.slice(0, 300));
  for (const size of SIZES) Object.assign(figures, await bySize(tool, site, size).catch(noteFailure));
  return figures;
}

export async function besidePeers(): Promise<Figures> {
  const site = await startSite();
  const pages = lateOutcomes(site, SMALL);
  const results: Record<string, ByLabel> = {};
  for (const [name, startTool] of Object.entries(CONTENDERS)) {
    console.error(`measuring ${name}`);
    const tool = await startTool();
    results[name] = await measure(tool, site, pages).finally(tool.stop);
  }
  site.close();
  const names = Object.keys(results);
  const valuesOf = (label: string) => names.map((name) => results[name]?.[label] ?? NaN);
  const labels = new Set(Object.values(results).flatMap(Object.keys));
  const cell = (value: number) => (Number.isNaN(value) ? 'failed' : figure(value));
  const rows = [...labels].map((label) => [label, ...valuesOf(label).map(cell)]);
  return { text: table([['', ...names], ...rows]) };
}
