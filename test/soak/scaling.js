// Ten times the page, the log and the tabs may cost at most ten times the time.
import assert from 'node:assert';
import { invoices } from '../../bench/peers/pages.ts';
import { figure, median, medianMs, repeat, timed } from '../support/measure.ts';

const SAMPLES = 3;
/** Work that grows exactly with the job would otherwise fail every second run. */
const NOISE = 1.2;
const LOADING_MS = 60_000;

export async function scaling(browser, site) {
  const { call } = await browser.agent();
  await call('open_tab', { url: 'about:blank' });
  const costs = {
    'Load a page of N rows and click in it': [
      300,
      (rows) =>
        medianMs(SAMPLES, async () => {
          await call('navigate', { url: site.page(invoices(rows)) });
          await call('click', { selector: '#send' });
        }),
    ],
    'First read of a page of N rows': [
      2000,
      async (rows) => {
        const tabId = await browser.user.opens(site.page(invoices(rows)), undefined, LOADING_MS);
        const { ms, result } = await timed(() => call('snapshot', { tabId }, { timeout: LOADING_MS }));
        assert.match(result, /Invoice 1001/);
        await browser.user.inWorker((id) => chrome.tabs.remove(id), tabId);
        await call('open_tab', { url: 'about:blank' });
        return ms;
      },
    ],
    'Log N messages and read the console': [
      500,
      (count) =>
        medianMs(SAMPLES, async () => {
          await call('evaluate', { expression: `for (let i = 0; i < ${count}; i++) console.log('line', { i })` });
          await call('console_logs');
        }),
    ],
    'List N tabs': [
      20,
      async (count) => {
        const open = (url, wanted) =>
          Promise.all(Array.from({ length: wanted }, () => chrome.tabs.create({ url, active: false })));
        const tabs = await browser.user.inWorker(open, site.at('/text?status=204'), count);
        // Calls go on until the tabs have stopped loading, and the last ones count.
        const times = await repeat(100, () => timed(() => call('list_tabs')));
        await browser.user.inWorker(
          (ids) => chrome.tabs.remove(ids),
          tabs.map(({ id }) => id),
        );
        return median(times.slice(-20).map(({ ms }) => ms));
      },
    ],
  };
  const findings = [];
  for (const [name, [usual, cost]] of Object.entries(costs)) {
    const [small, large] = [await cost(usual), await cost(usual * 10)];
    const found = `${figure(small)}, ${figure(large)} ms (${figure(large / small)} times)`;
    findings.push([`${name}, for ${figure(usual)} and ${figure(usual * 10)}`, found, large <= small * 10 * NOISE]);
  }
  return findings;
}
