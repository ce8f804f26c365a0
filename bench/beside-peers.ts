import { countTokens } from 'gpt-tokenizer';
import { figure, median, medianMs, repeat, table, timed } from '../test/support/measure.ts';
import { startSite } from '../test/support/site.ts';
import { until } from '../test/support/wait.ts';
import { barChart } from './chart.ts';
import { CONTENDERS } from './contenders.ts';
import { invoices, lateOutcomes } from './pages.ts';

const BUTTON = 'Send reminders';
/** Rows, and how often each is measured. */
const SIZES = [
  [60, 15],
  [600, 7],
  [6000, 3],
];
const OUTCOME_ROUNDS = 3;
const OUTCOME_SHOWN = 'Outcome is in the reply (%)';
const CHARTED = [
  OUTCOME_SHOWN,
  'Reply to a click (tokens)',
  'Click and see, 60 rows (ms)',
  'Click and see, 600 rows (ms)',
];

async function outcomes(tool, pages) {
  const runs = [];
  for (const [name, url] of Array(OUTCOME_ROUNDS).fill(pages).flat()) {
    await tool.open(url);
    const reply = await tool.click(tool.refOf(await tool.snapshot(), BUTTON));
    const repliedAt = Date.now();
    const doneAt = () =>
      tool.evaluate('window.doneAt ?? 0').then(
        (text) => /\b\d{13}\b/.exec(text),
        () => {},
      );
    const lateMs = repliedAt - (await until(`the outcome of ${name}`, doneAt))[0];
    runs.push({ shown: reply.includes('Sent 1'), lateMs, tokens: countTokens(reply) });
  }
  const shown = runs.filter((run) => run.shown);
  return {
    [OUTCOME_SHOWN]: (100 * shown.length) / runs.length,
    'From the outcome to the reply that shows it (ms)': median(shown.map(({ lateMs }) => lateMs)),
    'Reply to a click (tokens)': median(runs.map(({ tokens }) => tokens)),
  };
}

async function bySize(tool, site, [rows, count]) {
  const size = `${figure(rows)} rows`;
  const url = site.page(invoices(rows));
  // A new document each time, or a tool that remembers the page would be timed on its memory.
  const snapshots = await repeat(count, () => tool.open(url).then(() => timed(tool.snapshot)));
  let page = snapshots.at(-1).result;
  const tokens = countTokens(page);
  const clicks = await repeat(count, async (index) => {
    const ref = tool.refOf(page, BUTTON);
    const { ms, result } = await timed(() => tool.click(ref));
    if (!result.includes(`Sent ${index + 1}`))
      throw new Error(`The click's outcome is missing:\n${result.slice(0, 500)}`);
    if (result.includes('Invoice 1001')) page = result;
    return ms;
  });
  return {
    [`Click and see, ${size} (ms)`]: median(clicks),
    [`Snapshot, ${size} (ms)`]: median(snapshots.map(({ ms }) => ms)),
    ...(rows === SIZES[0][0] && { [`Snapshot, ${size} (tokens)`]: tokens }),
  };
}

async function measure(tool, site, pages) {
  const figures = await outcomes(tool, pages);
  await tool.open(site.page(invoices(SIZES[0][0])));
  figures['Evaluate (ms)'] = await medianMs(100, (index) => tool.evaluate(`${index} + 1`));
  figures['Screenshot (ms)'] = await medianMs(15, tool.screenshot);
  const noteFailure = (error) => console.error(error.message.slice(0, 300));
  for (const size of SIZES) Object.assign(figures, await bySize(tool, site, size).catch(noteFailure));
  return figures;
}

export async function besidePeers() {
  const site = await startSite();
  const pages = lateOutcomes(site, SIZES[0][0]);
  const results = {};
  for (const [name, startTool] of Object.entries(CONTENDERS)) {
    console.error(`measuring ${name}`);
    const tool = await startTool();
    results[name] = await measure(tool, site, pages).finally(tool.stop);
  }
  site.close();
  const names = Object.keys(results);
  const valuesOf = (label) => names.map((name) => results[name][label]);
  const labels = new Set(Object.values(results).flatMap(Object.keys));
  const cell = (value) => (value === undefined ? 'failed' : figure(value));
  const rows = [...labels].map((label) => [label, ...valuesOf(label).map(cell)]);
  return {
    text: table([['', ...names], ...rows]),
    chart: barChart(
      names,
      CHARTED.map((label) => [label, valuesOf(label)]),
    ),
  };
}
