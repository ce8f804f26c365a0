// "Connect an agent": a command or a link for the clients that take one, and an entry to paste for all.
import { h } from 'preact';
import {
  CLIENT_NAMES,
  type ClientName,
  claudeCommand,
  clientConfig,
  clients,
  cursorLink,
  type StdioConnection,
  vscodeLink,
} from '../../protocol/clients.ts';
import type { Endpoint } from '../../protocol/wire.ts';
import { button, byId, type Child, draw } from '../ui/dom.ts';

function overStdio({ command, env, name }: Endpoint): StdioConnection {
  return { command: [...command, 'mcp', '--all-tabs', '--browser', name], env };
}

/** The words stay until the user's next press. */
export function sayDone(words: string): void {
  byId('done').textContent = words;
  addEventListener('click', () => byId('done').replaceChildren(), { capture: true, once: true });
}

async function copy(text: string, done: string): Promise<void> {
  await navigator.clipboard.writeText(text);
  sayDone(done);
}

function row(client: ClientName, remark: Child, control: Child): Child {
  const name = h('span', { class: 'grow' }, clients[client].label, h('small', {}, remark));
  return h('li', { key: client, class: 'row' }, name, control);
}

function installRows(stdio: StdioConnection): Child[] {
  const command = claudeCommand(stdio, navigator.userAgent.includes('Windows'));
  const copyCommand = () => copy(command, 'Copied. Run it in a terminal, then restart Claude Code.');
  const link = (client: ClientName, href: string) =>
    row(
      client,
      `Opens ${clients[client].label}, where you confirm.`,
      h('a', { class: 'button', href }, `Add to ${clients[client].label}`),
    );
  return [
    row('claude-code', h('code', {}, command), button('Copy command', copyCommand)),
    link('cursor', cursorLink(stdio)),
    link('vscode', vscodeLink(stdio)),
  ];
}

function entryRow(client: ClientName, endpoint: Endpoint): Child {
  const { label, file, http } = clients[client];
  const entry = clientConfig(client, http ? endpoint : overStdio(endpoint));
  const copyEntry = () => copy(entry, `Copied the entry for ${label}. Paste it into ${file}.`);
  return row(client, file, button('Copy', copyEntry, { 'aria-label': `Copy for ${label}` }));
}

export function drawConnect(endpoint: Endpoint): void {
  draw(byId('installs'), installRows(overStdio(endpoint)));
  draw(
    byId('clients'),
    CLIENT_NAMES.map((client) => entryRow(client, endpoint)),
  );
}
