// What Tabwire costs when no agent is acting.
import { type Browser, launch } from '../test/support/browser.ts';
import { figure, median, repeat, table, timed } from '../test/support/measure.ts';
import { scratch } from '../test/support/processes.ts';
import { freePort } from '../test/support/site.ts';
import { startViteApp } from '../test/support/vite-app.ts';
import { until } from '../test/support/wait.ts';
import type { Figures } from './record.ts';

const COMPONENTS = 100;
const SERIES = 48;
const LOADS_A_SERIES = 5;
const PAUSE_MS = 400;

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

async function loadTimes({ user }: Browser): Promise<{ off: number; on: number }> {
  const app = await startViteApp(await freePort(), { files: appFiles() });
  const tabId = await user.opens(app.url);
  const reload = (id: number, pauseMs: number) =>
    new Promise<number>((resolve) => {
      chrome.tabs.onUpdated.addListener(function look(_, { title }) {
        if (!title?.startsWith('drawn ')) return;
        chrome.tabs.onUpdated.removeListener(look);
        setTimeout(resolve, pauseMs, Number(title.slice(6)));
      });
      chrome.tabs.reload(id);
    });
  const isRegistered = () => chrome.scripting.getRegisteredContentScripts().then(({ length }) => length > 0);
  const series = async (recorder: boolean) => {
    await user.sets({ recorder });
    await until('the setting to apply', async () => (await user.inWorker(isRegistered)) === recorder);
    // The first load after a switch pays for the switch.
    return (await repeat(LOADS_A_SERIES + 1, () => user.inWorker(reload, tabId, PAUSE_MS))).slice(1);
  };
  await series(true);
  // In the order off, on, on, off, so that drift falls on both alike.
  const isOn = (index: number) => [1, 2].includes(index % 4);
  const times = await repeat(SERIES, (index) => series(isOn(index))).finally(app.stop);
  const medianWith = (on: boolean) => median(times.filter((_, index) => isOn(index) === on).flat());
  return { off: medianWith(false), on: medianWith(true) };
}

async function mcpStartMs(browser: Browser): Promise<number> {
  const starts = await repeat(11, async () => {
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
    const { off, on } = await loadTimes(browser);
    const rows = [
      ['Load of a Vite app, recorder off (ms)', figure(off)],
      [
        'Load of a Vite app, recorder on (ms)',
        `${figure(on)} (${on < off ? '' : '+'}${figure(100 * (on / off - 1))}%)`,
      ],
      ['Start of `tabwire mcp`, until it has answered `initialize` (ms)', figure(await mcpStartMs(browser))],
    ];
    return { text: table([['', 'Median'], ...rows]) };
  } finally {
    await browser.stop();
  }
}
