// "Connect an agent": a command or a link for the clients that take one, and an entry to paste for all.
import { h } from 'preact';
import { CLIENT_NAMES, type ClientName, clientConfig, clients, type StdioConnection } from '../../protocol/clients.ts';
import type { Endpoint } from '../../protocol/wire.ts';
import { button, byId, type Child, draw } from '../ui/dom.ts';

function overStdio({ command, env, name }: Endpoint): StdioConnection {
  return { command: [...command, 'mcp', '--all-tabs', '--browser', name], env };
}

/** The message stays until the user's next click. */
export function showConfirmation(words: string): void {
  byId('done').textContent = words;
  addEventListener('click', () => byId('done').replaceChildren(), { capture: true, once: true });
}

async function copy(text: string, done: string): Promise<void> {
  await navigator.clipboard.writeText(text);
  showConfirmation(done);
}

function row(client: ClientName, remark: Child, control: Child): Child {
  const name = h('span', { class: 'grow' }, clients[client].label, h('small', {}, remark));
  return h('li', { key: client, class: 'row' }, name, control);
}

function installRow(client: ClientName, stdio: StdioConnection): Child {
  const { label, installCommand, installLink } = clients[client];
  if (installLink) {
    const link = h('a', { class: 'button', href: installLink(stdio) }, `Add to ${label}`);
    return row(client, `Opens ${label}, where you confirm.`, link);
  }
  if (!installCommand) return undefined;
  const command = installCommand(stdio, navigator.userAgent.includes('Windows'));
  const copyCommand = () => copy(command, `Copied. Run it in a terminal, then restart ${label}.`);
  return row(client, h('code', {}, command), button('Copy command', copyCommand));
}

function entryRow(client: ClientName, endpoint: Endpoint): Child {
  const { label, file, http } = clients[client];
  const entry = clientConfig(client, http ? endpoint : overStdio(endpoint));
  const copyEntry = () => copy(entry, `Copied the entry for ${label}. Paste it into ${file}.`);
  return row(client, file, button('Copy', copyEntry, { 'aria-label': `Copy for ${label}` }));
}

export function drawConnect(endpoint: Endpoint): void {
  draw(
    byId('installs'),
    CLIENT_NAMES.map((client) => installRow(client, overStdio(endpoint))),
  );
  draw(
    byId('clients'),
    CLIENT_NAMES.map((client) => entryRow(client, endpoint)),
  );
}
