// The real clients, installed on demand, and a home for them from which nothing reaches the network.
import fs from 'node:fs';
import path from 'node:path';
import { installOnDemand } from '../support/on-demand.ts';
import { freshUser, scratch, start } from '../support/processes.ts';
import { tcpServer } from '../support/tcp.ts';

const modules = installOnDemand(
  'clients',
  {
    '@anthropic-ai/claude-code': '2.1.358',
    '@openai/codex': '0.177.4',
    '@google/gemini-cli': '0.72.0',
    '@modelcontextprotocol/inspector': '2.19.0',
    '@modelcontextprotocol/conformance': '0.1.16',
  },
  { scripts: true },
);

export { node22 } from '../support/on-demand.ts';

export const programPath = (name) => path.join(modules, '.bin', name);

/** A proxy that hangs up, for whatever a client would send to its makers. */
export const deadEnd = await tcpServer((socket) => socket.destroy());

export function newUser(tabwireHome) {
  const proxy = `http://127.0.0.1:${deadEnd.port}`;
  const env = freshUser({
    TABWIRE_HOME: tabwireHome,
    HTTPS_PROXY: proxy,
    HTTP_PROXY: proxy,
    NO_PROXY: '127.0.0.1,localhost',
  });
  const cwd = scratch('project');
  return {
    env,
    cwd,
    write(name, text) {
      const file = path.join(env.HOME, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text);
      return file;
    },
    start: (name, args, extraEnv, options) =>
      start(programPath(name), args, { cwd, env: { ...env, ...extraEnv }, ...options }),
  };
}
