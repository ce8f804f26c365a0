// Runs a project under its real dev server, on loopback, with telemetry and update checks off.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { installOnDemand, node22 } from '../support/on-demand.ts';
import { scratch, start } from '../support/processes.ts';
import { freePort } from '../support/site.ts';
import { until } from '../support/wait.ts';

const QUIET = {
  DO_NOT_TRACK: '1',
  NO_COLOR: '1',
  NO_UPDATE_NOTIFIER: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  NG_CLI_ANALYTICS: 'false',
  NUXT_TELEMETRY_DISABLED: '1',
  ASTRO_TELEMETRY_DISABLED: '1',
  ASTRO_DISABLE_UPDATE_CHECK: 'true',
};

export async function startDevServer(name, { packages, command, files, installedAs = name }) {
  const folder = scratch('project');
  const modules = installOnDemand(`stack-${installedAs}`, packages);
  // Bundlers take a symbolic link for a way out of the project.
  if (spawnSync('cp', ['-RPl', modules, folder]).status !== 0)
    fs.cpSync(modules, path.join(folder, 'node_modules'), { recursive: true, verbatimSymlinks: true });
  const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8');
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  };
  write('package.json', JSON.stringify({ name: 'tally', type: 'module', dependencies: packages }));
  for (const [file, text] of Object.entries(files)) write(file, text);
  const port = await freePort();
  const [script, ...args] = command(`${port}`);
  // Without npm on their path, none asks a registry for anything.
  const env = { ...QUIET, HOME: scratch('home'), PATH: scratch('bin') };
  const server = start(node22(), [path.join('node_modules', script), ...args], { cwd: folder, env });
  const url = `http://127.0.0.1:${port}/`;
  const answers = async () => {
    if (server.child.exitCode !== null) throw new Error(`${name} ended.`);
    const response = await fetch(url, { headers: { accept: 'text/html' }, signal: AbortSignal.timeout(60_000) }).catch(
      () => undefined,
    );
    return response?.ok && response.text();
  };
  await until(`${name} to answer`, answers, 60_000).catch(async (error) => {
    await server.stop();
    throw new Error(`${error.message}\n${server.output.stdout}${server.output.stderr}`);
  });
  return {
    url,
    folder,
    stop: server.stop,
    edit: (file, from, to) => write(file, read(file).replace(from, to)),
    /** Such as `src/a.js:3`, for the first line that holds `text`. */
    placeOf: (file, text) =>
      `${file}:${
        read(file)
          .split('\n')
          .findIndex((line) => line.includes(text)) + 1
      }`,
  };
}
