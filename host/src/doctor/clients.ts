// Checks the entries in the clients' config files.
import fs from 'node:fs';
import which from 'which';
import * as z from 'zod';
import { type ClientName, clients } from '../../../protocol/clients.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { absentBrowser } from '../clients/advice.ts';
import { readEntry } from '../clients/entries.ts';
import { clientsByFile } from '../clients/locations.ts';
import type { ClientEdit, InstallRecord } from '../install/install-record.ts';
import { knownProfiles, mcpUrl } from '../state/browser-profile.ts';
import { broken, type Diagnosis, ok } from './diagnosis.ts';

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

function checkEntry(client: ClientName, file: string, edit: ClientEdit | undefined): Diagnosis[] {
  const where = `${clients[client].label} (${file})`;
  const again = `Run "tabwire setup --agent ${client}".`;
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
    if (lost) return [broken('client', `${where} starts ${lost}, which is not there.`, again)];
    const absent = absentBrowser(found, file);
    return [absent ? broken('client', absent.detail, absent.fix) : ok('client', where)];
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

export function checkClients(record: InstallRecord | undefined): Diagnosis[] {
  const edits = record?.clients ?? [];
  return [...clientsByFile(edits)].flatMap(([file, client]) =>
    checkEntry(
      client,
      file,
      edits.find((edit) => edit.file === file),
    ),
  );
}
