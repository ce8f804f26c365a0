// What Tabwire costs when no agent is acting.

import { setTimeout as delay } from 'node:timers/promises';
import { untilBaseline } from '../test/support/baseline.ts';
import { type Browser, launch } from '../test/support/browser.ts';
import { figure, median, repeat, table, timed } from '../test/support/measure.ts';
import { scratch } from '../test/support/processes.ts';
import { freePort, startSite } from '../test/support/site.ts';
import type { Send } from '../test/support/user.ts';
import { startViteApp } from '../test/support/vite-app.ts';
import { until } from '../test/support/wait.ts';
import type { Figures } from './record.ts';
import { BOOKS, catalogue, ELEMENTS_A_BOOK } from './tools/catalogue.ts';

const COMPONENTS = 100;
const SERIES = 8;
const LOADS_A_SERIES = 5;
/** The recorder sends what it has gathered a moment after the load. */
const AFTER_LOAD_MS = 150;
const BASELINES = 3;

/** A module for each component, as a dev server sends them. Each logs once; the app reports when it is drawn. */
function appFiles(): Record<string, string> {
  const names = Array.from({ length: COMPONENTS }, (_, index) => `Card${index}`);
  const card = (name: string) =>
    `export function ${name}() { console.log('render', { card: '${name}' }); return <section><h2>${name}</h2><button>Open</button></section> }`;
  return {
    ...Object.fromEntries(names.map((name) => [`src/${name}.tsx`, card(name)])),
    'src/App.tsx': `import { useEffect } from 'react';
      ${names.map((name) => `import { ${name} } from './${name}';`).join('\n')}
      export function App() {
        useEffect(() => { document.title = 'drawn ' + performance.now() }, []);
        return <main>${names.map((name) => `<${name} />`).join('')}</main>;
      }`,
  };
}

/** The processor time of the page's main thread, which scatters far less than the time on the clock. */
async function processorMsOf(send: Send, work: () => Promise<unknown>): Promise<number> {
  // Chrome counts from here, or from the start of a later document.
  await send('Performance.enable');
  await work();
  const { metrics } = await send('Performance.getMetrics');
  await send('Performance.disable');
  return 1000 * (metrics.find(({ name }) => name === 'ThreadTime')?.value ?? NaN);
}

async function loadCosts({ user }: Browser): Promise<{ off: number; on: number }> {
  const app = await startViteApp(await freePort(), { files: appFiles() });
  const tabId = await user.opens(app.url);
  const reload = (id: number) =>
    new Promise<void>((resolve) => {
      chrome.tabs.onUpdated.addListener(function look(_, { title }) {
        if (!title?.startsWith('drawn ')) return;
        chrome.tabs.onUpdated.removeListener(look);
        resolve();
      });
      chrome.tabs.reload(id);
    });
  const isRegistered = () => chrome.scripting.getRegisteredContentScripts().then(({ length }) => length > 0);
  const load = () => user.inWorker(reload, tabId).then(() => delay(AFTER_LOAD_MS));
  const series = async (recorder: boolean) => {
    await user.sets({ recorder });
    await until('the setting to apply', async () => (await user.inWorker(isRegistered)) === recorder);
    // The first load after a switch pays for the switch.
    await load();
    return user.within(app.url, (send) => repeat(LOADS_A_SERIES, () => processorMsOf(send, load)));
  };
  await series(true);
  // In the order off, on, on, off, so that drift falls on both alike.
  const isOn = (index: number) => [1, 2].includes(index % 4);
  const times = await repeat(SERIES, (index) => series(isOn(index))).finally(app.stop);
  await user.inWorker((id) => chrome.tabs.remove(id), tabId);
  const medianWith = (on: boolean) => median(times.filter((_, index) => isOn(index) === on).flat());
  return { off: medianWith(false), on: medianWith(true) };
}

/** From the reply to a load until the baseline that a later edit is compared with has been taken. */
async function baselineRows(browser: Browser): Promise<string[][]> {
  const [site, agent] = [await startSite(), await browser.agent()];
  const rows = [];
  for (const size of [1, 10]) {
    const times = await repeat(BASELINES, async () => {
      const { url } = catalogue(site, size);
      const reply = await agent.call('navigate', { url });
      return browser.user.within(url, (send) => processorMsOf(send, () => untilBaseline(browser.user, reply)));
    });
    const elements = BOOKS * size * ELEMENTS_A_BOOK;
    rows.push([`Processor time of the baseline for an edit, ${figure(elements)} elements`, figure(median(times))]);
  }
  site.close();
  return rows;
}

async function mcpStartMs(browser: Browser): Promise<number> {
  const starts = await repeat(7, async () => {
    const cwd = scratch();
    const { ms, result } = await timed(() => browser.agentIn(cwd));
    await result.close();
    return ms;
  });
  return median(starts);
}

export async function overheads(): Promise<Figures> {
  const browser = await launch();
  try {
    const { off, on } = await loadCosts(browser);
    const rows = [
      [`Processor time to load a Vite app of ${COMPONENTS} modules, recorder off`, figure(off)],
      ['The same with the recorder on', figure(on)],
      ...(await baselineRows(browser)),
      ['Start of `tabwire mcp`, until it has answered `initialize`', figure(await mcpStartMs(browser))],
    ];
    return { overheads: table([['', 'Median (ms)'], ...rows]) };
  } finally {
    await browser.stop();
  }
}
