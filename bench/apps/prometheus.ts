// A React app with a code editor, whose answers come from a server. It watches only itself.
import fs from 'node:fs';
import path from 'node:path';
import { installPrograms } from '../../test/support/on-demand.ts';
import { scratch, start } from '../../test/support/processes.ts';
import { until } from '../../test/support/wait.ts';
import { type App, answering } from './app.ts';

export const prometheus: App = {
  async start(port) {
    const program = path.join(installPrograms('prometheus', 'prometheus=2.34.0'), 'prometheus');
    const [cwd, address] = [scratch('metrics'), `127.0.0.1:${port}`];
    const job = { job_name: 'itself', scrape_interval: '1s', static_configs: [{ targets: [address] }] };
    fs.writeFileSync(path.join(cwd, 'prometheus.yml'), JSON.stringify({ scrape_configs: [job] }));
    const server = start(program, [`--web.listen-address=${address}`], { cwd });
    await answering(port);
    const hasSamples = async () =>
      (await (await fetch(`http://${address}/api/v1/query?query=up`)).text()).includes('itself');
    await until('the first samples', hasSamples);
    return server;
  },
  path: '/graph',
  steps: [
    { type: 'prometheus_build_info', into: '.cm-content', submit: true, shows: 'goversion' },
    { type: 'up up', into: '.cm-content', submit: true, shows: 'Error executing query' },
    { click: '.navbar .dropdown-toggle', shows: 'Command-Line Flags' },
    { click: '.dropdown-menu a[href$="/flags"]', shows: 'storage.tsdb.retention' },
    { click: '.navbar .dropdown-toggle', shows: 'TSDB Status' },
    { click: '.dropdown-menu a[href$="/tsdb-status"]', shows: 'Number of Series' },
    { click: '.navbar .dropdown-toggle', shows: 'Service Discovery' },
    { click: '.dropdown-menu a[href$="/targets"]', shows: '1/1 up' },
  ],
};
