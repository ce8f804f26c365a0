// Checks the hosts that run now, their ports, and the clients that point at them.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import which from 'which';
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import { CLIENT_NAMES, type ClientName, clients } from '../../../protocol/clients.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { readEntry } from '../clients/entries.ts';
import { configFiles } from '../clients/files.ts';
import { thisSystem } from '../install/browsers.ts';
import type { ClientEdit, InstallRecord } from '../install/record.ts';
import { connectTo } from '../link/connect.ts';
import { type RunningHost, runningHosts } from '../link/running.ts';
import { listenOnFreePort } from '../net/listen.ts';
import { homePath, listHome } from '../state/home.ts';
import { hostLogFile } from '../state/log.ts';
import { knownProfiles, mcpUrl, openProfile } from '../state/profile.ts';
import { broken, type Finding, ok } from './finding.ts';

const headers = z.object({ Authorization: z.string().optional() }).optional();
const entrySchema = z.object({
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers,
  http_headers: headers,
});

async function checkHost(host: RunningHost): Promise<Finding[]> {
  const restart = `Switch the bridge off and on in the options page. The log is ${hostLogFile()}.`;
  const failure = await connectTo(host).then((link) => link.channel.close(), messageOf);
  const status = (await fetch(host.url, { signal: AbortSignal.timeout(3000) }).catch(ignore))?.status;
  return [
    failure
      ? broken('host', `The host of ${host.name} cannot be used. ${failure}`, restart)
      : ok('host', `Running for ${host.name}, with the extension connected.`),
    status === 401 ? ok('port', host.url) : broken('port', `${host.url} does not answer as Tabwire does.`, restart),
  ];
}

async function checkFreePort(): Promise<Finding> {
  const trial = net.createServer();
  try {
    const port = await listenOnFreePort(trial, undefined);
    await once(trial.close(), 'close');
    return ok('port', `Port ${port} is free.`);
  } catch (error) {
    return broken('port', 'The host has no port to serve on.', messageOf(error));
  }
}

function checkProfiles(): Finding[] {
  return listHome('profiles', '.json').flatMap((file) => {
    try {
      openProfile(path.basename(file, '.json'), '');
      return [];
    } catch (error) {
      return broken('host', "A profile's file cannot be read.", messageOf(error));
    }
  });
}

export async function checkHosts(): Promise<Finding[]> {
  const hosts = runningHosts();
  if (hosts.length > 0) return [...(await Promise.all(hosts.map(checkHost))).flat(), ...checkProfiles()];
  const absent =
    knownProfiles().length > 0
      ? broken(
          'host',
          'No host is running.',
          'Open the browser, and see in the Tabwire options page that the bridge is switched on.',
        )
      : broken(
          'extension',
          'No extension has ever connected.',
          `On chrome://extensions, choose "Load unpacked" with ${homePath('app', 'extension')}, then switch the bridge on in its options page.`,
        );
  return [absent, ...checkProfiles(), await checkFreePort()];
}

function checkEntry(client: ClientName, file: string, edit: ClientEdit | undefined): Finding[] {
  const where = `${clients[client].label} (${file})`;
  const wasConfined = edit && !edit.added.includes('--all-tabs');
  const again = `Run "tabwire setup --agent ${client}${wasConfined ? ' --workspaces' : ''}".`;
  let found: unknown;
  try {
    found = readEntry(client, file);
  } catch (error) {
    return [broken('client', `The config of ${clients[client].label} cannot be read.`, messageOf(error))];
  }
  if (found === undefined) return edit ? [broken('client', `The entry has gone from ${where}.`, again)] : [];
  const { command, args = [], url, serverUrl, httpUrl, ...rest } = entrySchema.safeParse(found).data ?? {};
  if (command) {
    const lost = which.sync(command, { nothrow: true })
      ? args.find((arg) => /tabwire\.(?:cjs|cmd)$/.test(arg) && !fs.existsSync(arg))
      : command;
    return [lost ? broken('client', `${where} starts ${lost}, which is not there.`, again) : ok('client', where)];
  }
  const address = (url ?? serverUrl ?? httpUrl)?.replace('localhost', '127.0.0.1');
  // Remotes have addresses and tokens of their own.
  if (address && !address.endsWith('/mcp')) return [ok('client', where)];
  const profile = knownProfiles().find(({ port }) => port && mcpUrl(port) === address);
  const token = (rest.headers ?? rest.http_headers)?.Authorization;
  const isCurrent = profile && (token === `Bearer ${profile.token}` || token?.includes('${'));
  const copy = `Replace the entry with what "tabwire config ${client}" prints.`;
  return [
    isCurrent
      ? ok('client', where)
      : broken('client', `${where} has ${profile ? 'an old token' : 'an address that is not the current one'}.`, copy),
  ];
}

export function checkClients(record: InstallRecord | undefined): Finding[] {
  return CLIENT_NAMES.flatMap((client) => {
    const edits = new Map(record?.clients.filter((edit) => edit.client === client).map((edit) => [edit.file, edit]));
    return [...new Set([...edits.keys(), ...configFiles(client, thisSystem())])].flatMap((file) =>
      checkEntry(client, file, edits.get(file)),
    );
  });
}
