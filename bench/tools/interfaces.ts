// The four ways in which an agent reaches Tabwire, each with a folder for files.
import { pathToFileURL } from 'node:url';
import { type Args, foundIn, overHttp } from '../../test/support/agent.ts';
import { type Browser, launch } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/processes.ts';
import { freePort, type Site } from '../../test/support/site.ts';
import type { User } from '../../test/support/user.ts';
import { pairedRelay } from './relay.ts';

export interface Connection {
  call(tool: string, args?: Args): Promise<string>;
  folder: string;
  user: User;
  /** The address at which this agent reaches one of the site's. */
  reach(url: string): string;
}

type Connect = (
  browser: Browser,
  folder: string,
  site: Site,
) => Promise<{ call: Connection['call']; close?(): Promise<unknown>; origin?: string }>;

const INTERFACES = {
  stdio: (browser, folder) => browser.agentIn(folder),
  async HTTP(browser, folder) {
    await browser.user.sets({ approvedFolders: [folder] });
    return overHttp(browser, undefined, () => [{ uri: pathToFileURL(folder).href }]);
  },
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
  async Remote(browser, folder, site) {
    const { relay, remote } = await pairedRelay(browser, folder);
    const forward = await remote.call('create_forward', { browserPort: await freePort(), targetPort: site.port });
    return {
      origin: foundIn(forward, /(http:\S+\/)/, 'address'),
      call: remote.call,
      close: () => remote.close().then(() => relay.stop()),
    };
  },
} satisfies Record<string, Connect>;

export type InterfaceName = keyof typeof INTERFACES;
export const INTERFACE_NAMES = Object.keys(INTERFACES) as InterfaceName[];

/** Gives the work a browser of its own. */
export async function throughInterface<Result>(
  name: InterfaceName,
  site: Site,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  console.error(`measuring ${name}`);
  const [browser, folder] = [await launch(), scratch()];
  try {
    const connect: Connect = INTERFACES[name];
    const { call, close, origin = site.at('/') } = await connect(browser, folder, site);
    const reach = (url: string) => new URL(new URL(url).pathname, origin).href;
    return await work({ call, folder, user: browser.user, reach }).finally(close);
  } finally {
    await browser.stop();
  }
}
