// Pages drawn by a server, where most actions load another document.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { installPrograms } from '../../test/support/on-demand.ts';
import { scratch, start } from '../../test/support/processes.ts';
import { type App, TOWNS } from './app.ts';

const PASSWORD = 'kettle-on-the-hob';
const SEED = `User.objects.create_superuser('clerk', password='${PASSWORD}')
User.objects.bulk_create(User(username=f'{town}{n}'.lower(), email=f'{n}@{town}.example'.lower()) for n in range(25) for town in ${JSON.stringify(TOWNS)})`;

/** Making the project takes seconds, so each start gets a copy of this one. */
let template: string | undefined;

function newProject(python: string): string {
  const cwd = scratch('template');
  const run = (...args: string[]) => execFileSync(python, args, { cwd, stdio: 'pipe' });
  run('-m', 'django', 'startproject', 'office', '.');
  run('manage.py', 'migrate');
  run('manage.py', 'shell', '-c', SEED);
  return cwd;
}

export const django: App = {
  name: 'the Django admin',
  version: '6.0.3',
  async start(port) {
    const python = path.join(installPrograms('django', `django=${this.version}`), 'python');
    const cwd = scratch('project');
    template ??= newProject(python);
    fs.cpSync(template, cwd, { recursive: true });
    return start(python, ['manage.py', 'runserver', '--noreload', `127.0.0.1:${port}`], { cwd });
  },
  path: '/admin/',
  steps: [
    { type: 'clerk', into: '#id_username' },
    { type: PASSWORD, into: '#id_password', submit: true, shows: 'Site administration', loadsDocument: true },
    { click: '#content-main .model-user th a', shows: 'Select user to change', loadsDocument: true },
    {
      type: 'ghent2',
      into: '#searchbar',
      submit: true,
      shows: '6 results',
      loadsDocument: true,
      read: { from: '#changelist-search .small', value: '6 results' },
    },
    { click: '#result_list tbody tr:first-child th a', shows: 'Personal info', loadsDocument: true },
    { type: 'two words', into: '#id_username' },
    {
      type: 'post@ghent.example',
      into: '#id_email',
      submit: true,
      shows: 'Enter a valid username',
      loadsDocument: true,
      read: { from: '.field-username .errorlist', value: 'Enter a valid username' },
    },
    {
      type: 'ghent.office',
      into: '#id_username',
      submit: true,
      shows: 'was changed successfully',
      loadsDocument: true,
    },
    {
      click: '#result_list tbody tr:first-child .action-select',
      shows: '1 of 5 selected',
      read: { from: '.action-counter', value: '1 of 5 selected' },
    },
  ],
};
