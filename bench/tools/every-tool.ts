// A call of every tool on a board of cards. `size` is 1 or 10, and multiplies the page and the input alike.
import fs from 'node:fs';
import path from 'node:path';
import { TOOL_NAMES, type ToolName } from '../../protocol/tools.ts';
import { type Args, foundIn, tabIdIn } from '../../test/support/agent.ts';
import { figure, median, repeat, table, timed } from '../../test/support/measure.ts';
import { freePort, type Site, startSite } from '../../test/support/site.ts';
import { type Figures, trace } from '../record.ts';
import { type Connection, throughInterface } from './interfaces.ts';

interface Scene {
  /** Not timed. */
  call(tool: ToolName, args?: Args): Promise<string>;
  url: string;
  size: number;
  folder: string;
  tabId: number;
  round: number;
}

const CARDS = 100;
const SIZES = [1, 10];
const ROUNDS = 3;

function board(site: Site, size: number): string {
  const card = (_: unknown, index: number) =>
    `<article id="card${index}"><header><h3><a href="#card${index}">Task ${index}</a></h3><time>day ${index % 28}</time></header>
    <p>Move <b>${index % 9} crates</b> to <em>bay ${index % 17}</em> before noon.</p><footer><button>Done</button></footer></article>`;
  const script = site.file(
    '/board.js',
    `let count = 0;
    function add() {
      one('output').textContent = 'Added ' + ++count;
    }
    one('#add').onclick = one('#add').onmouseenter = one('#bin').onpointerup = add;
    one('#ask').onclick = () => confirm('Sure?') && add();`,
  );
  return site.page(`<style>main{display:grid;grid-template-columns:repeat(4,1fr);gap:8px}article{border:1px solid;padding:6px}</style>
    <h1>Board</h1><button id="add">Add</button><button id="ask">Ask</button><span id="bin">Bin</span><output></output>
    <input id="title" aria-label="Title"><input type="file" aria-label="File"><select aria-label="Bay">${Array.from({ length: 20 * size }, (_, index) => `<option>Bay ${index}`).join('')}</select>
    <main>${Array.from({ length: CARDS * size }, card).join('')}</main><script src="${script}"></script>`);
}

const ADD = { selector: '#add' };
const steps = ({ size }: Scene) => Array(size).fill({ tool: 'click', args: ADD });
const output = ({ size, round }: Scene, ending: string) => `${size}-${round}-${Date.now()}.${ending}`;
const forward = async () => ({ browserPort: await freePort(), targetPort: await freePort() });
const repeatInPage = ({ call, size }: Scene, statement: string) =>
  call('evaluate', { expression: `(async () => { for (let i = 0; i < ${20 * size}; i++) ${statement} })()` });

/** Each gives the input of its call, after what has to come before it. They run in this order. */
const CALLS: Record<ToolName, (scene: Scene) => Args | Promise<Args>> = {
  list_tabs: () => ({}),
  navigate: ({ url }) => ({ url }),
  activate_tab: ({ tabId }) => ({ tabId }),
  snapshot: () => ({}),
  read_page: () => ({ format: 'markdown' }),
  screenshot: () => ({}),
  click: () => ADD,
  hover: ({ round }) => (round % 2 ? ADD : { selector: '#ask' }),
  drag: () => ({ selector: 'h1', toSelector: '#bin' }),
  type: ({ size }) => ({ selector: '#title', text: 'two crates'.repeat(size), clear: true }),
  press_key: ({ size }) => ({ selector: '#title', key: 'x', count: size }),
  select_option: ({ round }) => ({ selector: 'select', values: [`Bay ${round + 1}`] }),
  upload_file({ folder, size, round }) {
    fs.writeFileSync(path.join(folder, `${round}.txt`), 'crate\n'.repeat(50_000 * size));
    return { selector: '[type=file]', paths: [`${round}.txt`] };
  },
  handle_dialog: ({ call }) => call('click', { selector: '#ask' }).then(() => ({ accept: true })),
  scroll: ({ round }) => ({ dy: round % 2 ? -400 : 400 }),
  wait_for: ({ size }) => ({ text: `Task ${CARDS * size - 1}` }),
  evaluate: () => ({ expression: `[...document.querySelectorAll('h3')].map((each) => each.textContent)` }),
  script: ({ size }) => ({
    code: `for (let i = 0; i < ${size}; i++) await page.click('${ADD.selector}'); return page.title()`,
  }),
  batch: (scene) => ({ steps: steps(scene) }),
  export_test: (scene) => ({ path: output(scene, 'spec.ts'), last: scene.size }),
  record: (scene) => ({ steps: steps({ ...scene, size: 1 }), path: output(scene, 'mp4') }),
  profile: (scene) => ({ steps: steps(scene) }),
  console_logs: (scene) => repeatInPage(scene, `console.log('crate', { i })`).then(() => ({})),
  network: (scene) => repeatInPage(scene, `await fetch('/text?say=' + i)`).then(() => ({})),
  inspect: () => ADD,
  storage: (scene) => repeatInPage(scene, `localStorage['crate' + i] = i`).then(() => ({})),
  audit: () => ({ kind: 'layout' }),
  logpoints: ({ call }) => call('logpoints', { clear: true }).then(() => ({ set: ['board.js:3 count'] })),
  emulate: ({ round }) => ({ width: 900 + round }),
  mock_requests: ({ round, size }) => ({ url: `*/api/${round}`, body: 'crate\n'.repeat(1000 * size) }),
  read_report: () => ({}),
  async stop_forward({ call }) {
    return { id: foundIn(await call('create_forward', await forward()), /^(\w+) browser/m, 'forward') };
  },
  create_forward: async () => ({ ...(await forward()), ttlMs: 1000 }),
  list_forwards: () => ({}),
  close_tab: async ({ call, url }) => ({ tabId: tabIdIn(await call('open_tab', { url })) }),
  open_tab: ({ url }) => ({ url }),
};

async function timeEveryTool({ call, folder }: Connection, site: Site, size: number) {
  const url = board(site, size);
  const tabId = tabIdIn(await call('open_tab', { url }));
  const times = new Map<ToolName, number>();
  for (const tool of Object.keys(CALLS) as ToolName[]) {
    // A recording keeps a pace that people can follow, so more rounds would only take time.
    const rounds = await repeat(tool === 'record' ? 1 : ROUNDS, async (round) => {
      const args = await CALLS[tool]({ call, url, size, folder, tabId, round });
      return timed(() => call(tool, args));
    });
    times.set(tool, median(rounds.map(({ ms }) => ms)));
    trace(`${tool}: ${rounds.map(({ ms }) => figure(ms)).join(', ')} ms`, rounds[0]?.result.slice(0, 300) ?? '');
  }
  return times;
}

export async function everyTool(): Promise<Figures> {
  const site = await startSite();
  const columns: Map<ToolName, number>[] = [];
  for (const size of SIZES)
    columns.push(await throughInterface('stdio', site, (connection) => timeEveryTool(connection, site, size)));
  site.close();
  const rows = TOOL_NAMES.map((tool) => [
    `\`${tool}\``,
    ...columns.map((times) => figure(Math.round(times.get(tool) ?? NaN))),
  ]);
  return { tools: table([['', ...SIZES.map((size) => `${figure(CARDS * size)} cards (ms)`)], ...rows]) };
}
