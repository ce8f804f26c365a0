// A real Chromium with the built extension and host, started as `tabwire launch` starts it.
import fs from 'node:fs';
import path from 'node:path';
import { overHttp, tabwireMcp } from './agent.js';
import { cli, freshUser, scratch, startCli } from './processes.js';
import { userOf } from './user.js';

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

export async function launch({ env = freshUser(), profile = scratch('profile'), flags = [], headed = false } = {}) {
  fs.rmSync(path.join(profile, 'DevToolsActivePort'), { force: true });
  const running = startCli(
    ['launch', ...(headed ? [] : ['--headless']), '--json', '--profile', profile, '--', ...QUIET_FLAGS, ...flags],
    { env },
  );
  const { url, token } = JSON.parse((await running.printed(/^\{.*\}$/m))[0]);
  const user = await userOf(profile);
  const agents = [];
  const remember = async (connecting) => agents[agents.push(await connecting) - 1];
  const hosts = () => {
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
    agent: (name) => remember(overHttp({ url, token }, name)),
    agentIn: (cwd, args = [], name = undefined) => remember(tabwireMcp(args, { cwd, env }, name)),
    cli: (args, options) => cli(args, { env, ...options }),
    async stop() {
      await Promise.allSettled(agents.map((agent) => agent.close()));
      user.leaves();
      await running.stop();
    },
  };
}
