// A mailbox for developers, in Vue and Bootstrap, which a WebSocket keeps current. It sends no mail on.

import path from 'node:path';
import { installPrograms } from '../../test/support/on-demand.ts';
import { scratch, start } from '../../test/support/processes.ts';
import { freePort } from '../../test/support/site.ts';
import { type App, answering, TOWNS } from './app.ts';

function deliver(port: number, order: number): Promise<Response> {
  const town = TOWNS[order % TOWNS.length];
  const mail = {
    From: { Email: 'shop@kettles.example' },
    To: [{ Email: 'orders@kettles.example' }],
    Subject: `Order ${order} from ${town}`,
    Text: `${'Thank you for your order. '.repeat(10)}The parcel has the number P${order}.`,
    Headers: { 'X-Warehouse': `Shed ${order}` },
  };
  return fetch(`http://127.0.0.1:${port}/api/v1/send`, { method: 'POST', body: JSON.stringify(mail) });
}

export const mailpit: App = {
  name: 'Mailpit',
  version: '1.30.1',
  async start(port) {
    const program = path.join(installPrograms('mailpit', `mailpit=${this.version}`), 'mailpit');
    const addresses = ['--listen', `127.0.0.1:${port}`, '--smtp', `127.0.0.1:${await freePort()}`];
    const database = path.join(scratch('mail'), 'mail.db');
    const server = start(program, [...addresses, '--database', database, '--disable-version-check']);
    await answering(port);
    for (let order = 100; order < 180; order++) await deliver(port, order);
    return server;
  },
  path: '/',
  steps: [
    { click: 'button[title^="View next"]', shows: 'Order 129 from', mustWait: true },
    { type: 'Cork', into: 'input[aria-label=Search]', submit: true, shows: 'Order 178 from Cork', mustWait: true },
    {
      click: 'a.message:first-child',
      shows: 'number P178',
      read: { from: '#nav-plain-text .text-view', value: 'number P178' },
    },
    { click: '#nav-headers-tab', shows: 'X-Warehouse', read: { from: '#nav-headers .small', value: 'Shed 178' } },
    { click: 'button[title^="Delete"]', shows: 'number P170', mustWait: true },
    { click: 'header a.navbar-brand, .navbar-brand', shows: 'Order 179 from' },
    { click: '.d-md-flex [data-bs-target="#DeleteAllModal"]', shows: 'permanently delete', slides: true },
    {
      click: '#DeleteAllModal .btn-danger',
      shows: 'No messages',
      mustWait: true,
      read: { from: '#message-page p.text-center', value: 'No messages' },
    },
  ],
};
