// A package registry's pages, in React and Material UI with lazy routes. It has no upstream registry.
import fs from 'node:fs';
import path from 'node:path';
import { installOnDemand, node22 } from '../../test/support/on-demand.ts';
import { scratch, start } from '../../test/support/processes.ts';
import { type App, answering, TOWNS } from './app.ts';

function publish(port: number, name: string, version: string): Promise<Response> {
  const file = `${name}-${version}.tgz`;
  const release = {
    name,
    version,
    readme: `# ${name}\n\nBoats leave on the hour.`,
    description: `Timetables of ${name}`,
    dependencies: { 'tide-tables': '^3.1.0' },
  };
  const body = {
    name,
    'dist-tags': { latest: version },
    versions: { [version]: { ...release, dist: { tarball: `http://127.0.0.1:${port}/${name}/-/${file}` } } },
    _attachments: { [file]: { data: btoa(file) } },
  };
  const headers = { 'content-type': 'application/json' };
  return fetch(`http://127.0.0.1:${port}/${name}`, { method: 'PUT', headers, body: JSON.stringify(body) });
}

export const verdaccio: App = {
  name: 'Verdaccio',
  version: '6.10.4',
  async start(port) {
    const program = path.join(
      installOnDemand('verdaccio', { verdaccio: this.version }),
      'verdaccio',
      'bin',
      'verdaccio',
    );
    const cwd = scratch('registry');
    const settings = {
      storage: './storage',
      auth: { htpasswd: { file: './htpasswd' } },
      web: { gravatar: false },
      packages: { '**': { access: '$all', publish: '$all' } },
    };
    fs.writeFileSync(path.join(cwd, 'config.yaml'), JSON.stringify(settings));
    const server = start(node22(), [program, '--config', 'config.yaml', '--listen', `127.0.0.1:${port}`], { cwd });
    await answering(port);
    for (const town of TOWNS)
      for (const version of ['1.4.2', '2.0.0']) await publish(port, `ferry-${town.toLowerCase()}`, version);
    return server;
  },
  path: '/',
  steps: [
    { click: 'a[href*="ferry-bergen"]', shows: 'Boats leave on the hour' },
    {
      click: '[data-testid=dependencies-tab]',
      shows: 'tide-tables',
      read: { from: '[data-testid=dependencies-box]', value: 'tide-tables' },
    },
    { click: '[data-testid=versions-tab]', shows: '1.4.2' },
    { type: 'haar', into: 'header input', shows: 'ferry-haarlem' },
    { click: '[role=option]', shows: 'npm install ferry-haarlem' },
    { click: '[data-testid=header--button-login]', shows: 'Password' },
    { type: 'purser', into: 'input[name=username]' },
    {
      type: 'not-the-password',
      into: 'input[name=password]',
      submit: true,
      shows: 'Invalid username',
      read: { from: '[data-testid=error]', value: 'Invalid username' },
    },
  ],
};
