// Scripts, selectors, edits, audits and exports through each interface, and beside a peer that has the feature.
import fs from 'node:fs';
import path from 'node:path';
import type { Args } from '../../test/support/agent.ts';
import { untilBaseline } from '../../test/support/baseline.ts';
import { figure, median, repeat, table, timed } from '../../test/support/measure.ts';
import { type Site, startSite } from '../../test/support/site.ts';
import { withContender } from '../contenders/contenders.ts';
import { chosenColumns, type Figures, trace } from '../record.ts';
import { BOOKS, catalogue, ELEMENTS_A_BOOK } from './catalogue.ts';
import { type Connection, INTERFACE_NAMES, throughInterface } from './interfaces.ts';

/** A newly loaded catalogue. `size` is 1 or 10, and multiplies the page and the input alike. */
interface Scene extends Connection {
  size: number;
  loadReply: string;
  restyle(): void;
}

/** Sets the scene, and gives the call to be timed with a text that its reply, or the file that it saves, must have. */
type Case = (scene: Scene) => Promise<{ tool: string; args: Args; wanted: string; file?: string }>;

const PEERS = ['Playwright MCP', 'agent-browser'] as const;
type Peer = (typeof PEERS)[number];
type Feature = { Tabwire: Case } & Partial<Record<Peer, Case>>;

const SIZES = [1, 10];
/** A large case takes long enough for one call to tell, and the other interfaces repeat it. */
const roundsAt = (size: number) => (size === 1 ? 3 : 1);

let files = 0;
const newFile = (ending: string) => `${++files}.${ending}`;

const borrowing = (size: number) => `async (page) => {
  for (let book = 0; book < ${size}; book++) {
    await page.getByRole('button', { name: 'Borrow book ' + book, exact: true }).click();
    await page.getByText('Borrowed ' + (book + 1)).waitFor();
  }
  return page.getByRole('status').innerText();
}`;
const reading = (size: number) => `async (page) => {
  const titles = [];
  for (const card of (await page.locator('article').all()).slice(0, ${10 * size})) titles.push(await card.locator('a').innerText());
  return titles;
}`;
const lastButton = (size: number) => `getByRole('button', { name: 'Borrow book ${BOOKS * size - 1}' })`;
const fetching = (size: number) =>
  `Promise.all(Array.from({ length: ${20 * size} }, (_, n) => fetch('/text?say=loan-' + n).then((answer) => answer.text()))).then(() => 0)`;

function script(codeFor: (size: number) => string, wantedFor: (size: number) => string): Feature {
  const through =
    (tool: string): Case =>
    async ({ size }) => ({ tool, args: { code: codeFor(size) }, wanted: wantedFor(size) });
  return { Tabwire: through('script'), 'Playwright MCP': through('browser_run_code_unsafe') };
}

const FEATURES: Record<string, Feature> = {
  'A script of 1 / 10 clicks': script(borrowing, (size) => `"Borrowed ${size}"`),
  'A script of 10 / 100 reads': script(reading, (size) => `volume ${10 * size - 1}"`),
  'A click by `getByRole`': {
    Tabwire: async ({ size }) => ({ tool: 'click', args: { selector: lastButton(size) }, wanted: 'Borrowed 1' }),
    'Playwright MCP': async ({ size }) => ({
      tool: 'browser_click',
      args: { target: lastButton(size) },
      wanted: 'click()',
    }),
  },
  'A reload that says what an edit did': {
    async Tabwire({ size, user, loadReply, restyle }) {
      await untilBaseline(user, loadReply);
      restyle();
      return { tool: 'navigate', args: { action: 'reload' }, wanted: `${BOOKS * size} elements like` };
    },
  },
  'A layout audit at all widths': {
    Tabwire: async () => ({ tool: 'audit', args: { kind: 'layout', widths: true }, wanted: 'Nothing borrowed' }),
  },
  'Exporting 1 / 10 clicks as a test': {
    async Tabwire({ call, size }) {
      await call('script', { code: borrowing(size) });
      const file = newFile('spec.ts');
      return { tool: 'export_test', args: { path: file, last: size }, file, wanted: `Borrowed ${size}` };
    },
  },
  'Saving 20 / 200 requests as a HAR': {
    async Tabwire({ call, size }) {
      await call('evaluate', { expression: fetching(size) });
      const file = newFile('har');
      return { tool: 'network', args: { path: file }, file, wanted: `"loan-${20 * size - 1}"` };
    },
    async 'agent-browser'({ call, size, folder }) {
      await call('network_har_start');
      await call('eval', { script: fetching(size) });
      const file = path.join(folder, newFile('har'));
      return { tool: 'network_har_stop', args: { path: file }, file, wanted: `"loan-${20 * size - 1}"` };
    },
  },
};

async function timeCase(prepare: Case, scene: Scene): Promise<number> {
  const { tool, args, wanted, file } = await prepare(scene);
  const { ms, result } = await timed(() => scene.call(tool, args));
  trace(`${tool}, size ${scene.size}: ${figure(ms)} ms`, result);
  const text = file ? fs.readFileSync(path.resolve(scene.folder, file), 'utf8') : result;
  if (!text.includes(wanted)) throw new Error(`${tool} did not give ${wanted}:\n${text.slice(0, 2000)}`);
  return ms;
}

/** By feature, its times as "small / large". */
async function timeFeatures(
  whose: keyof Feature,
  connection: Connection,
  open: (url: string) => Promise<string>,
  site: Site,
): Promise<Map<string, string>> {
  const cells = new Map<string, string>();
  for (const [name, { [whose]: prepare }] of Object.entries(FEATURES)) {
    if (!prepare) continue;
    const medians = [];
    for (const size of SIZES) {
      const times = await repeat(roundsAt(size), async () => {
        const { url, restyle } = catalogue(site, size);
        const loadReply = await open(connection.reach(url));
        return timeCase(prepare, { ...connection, size, loadReply, restyle });
      });
      medians.push(figure(Math.round(median(times))));
    }
    cells.set(name, medians.join(' / '));
  }
  return cells;
}

export async function features(): Promise<Figures> {
  const site = await startSite();
  const isPeer = (name: string): name is Peer => PEERS.some((peer) => peer === name);
  const names = chosenColumns([...INTERFACE_NAMES, ...PEERS]);
  const columns: Map<string, string>[] = [];
  for (const name of names) {
    const measuring = isPeer(name)
      ? withContender(name, (tool) => timeFeatures(name, { ...tool, reach: (url) => url }, tool.open, site))
      : throughInterface(name, site, (connection) =>
          timeFeatures('Tabwire', connection, (url) => connection.call('navigate', { url }), site),
        );
    columns.push(await measuring);
  }
  site.close();
  const rows = Object.keys(FEATURES).map((feature) => [feature, ...columns.map((cells) => cells.get(feature) ?? '–')]);
  const sizes = SIZES.map((size) => figure(BOOKS * size * ELEMENTS_A_BOOK)).join(' / ');
  return { features: table([[`Ms, on a page of ${sizes} elements`, ...names], ...rows]) };
}
