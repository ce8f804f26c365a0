// Every tool through every interface, on a small input and on one ten times as large.
import { TOOL_NAMES, type ToolName } from '../protocol/tools.ts';
import { foundIn, tabIdIn } from '../test/support/agent.ts';
import { type Browser, launch } from '../test/support/browser.ts';
import { figure, median, repeat, table, timed } from '../test/support/measure.ts';
import { scratch } from '../test/support/processes.ts';
import { freePort, type Site, startSite } from '../test/support/site.ts';
import { board, CALLS, type Scene } from './every-tool.ts';
import { type Figures, isVerbose } from './record.ts';
import { pairedRelay } from './relay.ts';

interface Connection {
  call: Scene['call'];
  close?(): Promise<unknown>;
  /** What it cannot do until the user has approved a folder. */
  lacks?: ToolName[];
  /** Where it reaches the site, if not at the site's own address. */
  origin?: string;
}

const SIZES = [1, 10];
const ROUNDS = 3;

const INTERFACES: Record<string, (browser: Browser, cwd: string, site: Site) => Promise<Connection>> = {
  HTTP: async (browser) => ({ ...(await browser.agent()), lacks: ['upload_file', 'record', 'export_test'] }),
  stdio: (browser, cwd) => browser.agentIn(cwd),
  '`tabwire call`': async (browser, cwd) => ({
    async call(tool, args = {}) {
      const words = Object.entries(args).map(
        ([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
      );
      const { code, stdout, stderr } = await browser.cli(['call', tool, ...words], { cwd });
      if (code !== 0) throw new Error(`${tool} failed:\n${stdout}${stderr}`);
      return stdout;
    },
  }),
  async Relay(browser, cwd, site) {
    const { relay, remote } = await pairedRelay(browser, cwd);
    const forward = await remote.call('create_forward', { browserPort: await freePort(), targetPort: site.port });
    return {
      origin: foundIn(forward, /(http:\S+\/)/, 'address'),
      call: remote.call,
      close: () => remote.close().then(() => relay.stop()),
    };
  },
};

async function timeEveryTool({ call, lacks, origin }: Connection, folder: string, site: Site, size: number) {
  const url = new URL(new URL(board(site, size)).pathname, origin ?? site.at('/')).href;
  const tabId = tabIdIn(await call('open_tab', { url }));
  const times = new Map<ToolName, number>();
  for (const tool of (Object.keys(CALLS) as ToolName[]).filter((name) => !lacks?.includes(name))) {
    const rounds = await repeat(ROUNDS, async (round) => {
      const args = await CALLS[tool]({ call, url, size, folder, tabId, round });
      return timed(() => call(tool, args));
    });
    times.set(tool, median(rounds.map(({ ms }) => ms)));
    if (isVerbose)
      console.error(`\n${tool}: ${rounds.map(({ ms }) => figure(ms))}\n${rounds[0]?.result.slice(0, 300)}`);
  }
  return times;
}

export async function interfaces(): Promise<Figures> {
  const site = await startSite();
  const columns: Map<ToolName, number>[][] = [];
  for (const [name, connect] of Object.entries(INTERFACES)) {
    console.error(`measuring ${name}`);
    const column = [];
    for (const size of SIZES) {
      const [browser, folder] = [await launch(), scratch()];
      const connection = await connect(browser, folder, site);
      try {
        column.push(await timeEveryTool(connection, folder, site, size));
      } finally {
        await connection.close?.();
        await browser.stop();
      }
    }
    columns.push(column);
  }
  site.close();
  const cell = (tool: ToolName, sizes: Map<ToolName, number>[]) =>
    sizes
      .flatMap((times) => times.get(tool) ?? [])
      .map((ms) => figure(Math.round(ms)))
      .join(' / ') || '–';
  const rows = TOOL_NAMES.map((tool) => [`\`${tool}\``, ...columns.map((sizes) => cell(tool, sizes))]);
  return { text: table([['Small / large (ms)', ...Object.keys(INTERFACES)], ...rows]) };
}
