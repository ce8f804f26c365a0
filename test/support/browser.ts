// A real Chromium with the built extension and host, started as `tabwire launch` starts it.
import fs from 'node:fs';
import path from 'node:path';
import type { RunningHost } from '../../host/src/control/running-hosts.ts';
import { type Agent, overHttp, tabwireMcp } from './agent.ts';
import { cli, freshUser, type StartOptions, scratch, startCli } from './processes.ts';
import { userOf } from './user.ts';

export const QUIET_FLAGS = [
  '--remote-debugging-port=0',
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  // Parts of Chrome's own window, which would take half the time of each start.
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationHints,Translate,MediaRouter,LensOverlay',
  '--animation-duration-scale=0',
  // Made-up sites lead to this machine, and nothing else leads anywhere.
  '--host-resolver-rules=MAP *.example 127.0.0.1, MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1, EXCLUDE localhost, EXCLUDE *.localhost',
  '--no-proxy-server',
];

export type Browser = Awaited<ReturnType<typeof launch>>;

export async function launch({
  env = freshUser(),
  profile = scratch('profile'),
  flags = [] as string[],
  headed = false,
} = {}) {
  fs.rmSync(path.join(profile, 'DevToolsActivePort'), { force: true });
  const running = startCli(
    ['launch', ...(headed ? [] : ['--headless']), '--json', '--profile', profile, '--', ...QUIET_FLAGS, ...flags],
    { env },
  );
  const { url, token }: { url: string; token: string } = JSON.parse((await running.printed(/^\{.*\}$/m))[0]);
  const user = await userOf(profile);
  const agents: Agent[] = [];
  const remember = async <Kind extends Agent>(connecting: Promise<Kind>) => {
    agents.push(await connecting);
    return connecting;
  };
  const hosts = (): RunningHost[] => {
    const folder = path.join(env.TABWIRE_HOME, 'hosts');
    const notes = fs.readdirSync(folder).filter((name) => name.endsWith('.json'));
    return notes.map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')));
  };
  return {
    url,
    token,
    env,
    profile,
    user,
    hosts,
    running,
    agent: (name?: string) => remember(overHttp({ url, token }, name)),
    agentIn: (cwd: string, args: string[] = [], name?: string) => remember(tabwireMcp(args, { cwd, env }, name)),
    cli: (args: string[], options?: StartOptions) => cli(args, { env, ...options }),
    async stop() {
      await Promise.allSettled(agents.map((agent) => agent.close()));
      user.leaves();
      await running.stop();
    },
  };
}
