// Adds Tabwire to a client's config file and takes it out again. The file is the user's: every edit is
// parsed and compared before it is written, and only our own entry may differ.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { type ClientName, clientEntry, clients, SERVER_NAME } from '../../../protocol/clients.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { ClientEdit } from '../install/install-record.ts';
import { errorCode } from '../system-errors.ts';
import { applySplice, type ConfigFormat, textAt, UnparsableConfig } from './format.ts';
import { jsonFormat } from './json.ts';
import { tomlFormat } from './toml.ts';

const BOM = '\uFEFF';

/**
 * The keys with which clients reach a server over HTTP. Left beside a command, they would make the entry invalid or
 * keep a token in it.
 */
const HTTP_KEYS = [
  'url',
  'serverUrl',
  'httpUrl',
  'headers',
  'http_headers',
  'env_http_headers',
  'bearer_token',
  'bearer_token_env_var',
];
const TRANSPORT_KEYS = ['type', 'transport'];

type EntryFields = Record<string, unknown>;
type Replacement = Pick<ClientEdit, 'added' | 'replaced'>;
/** If it names no recorded edit to undo, the whole entry is removed. */
type Removal = Pick<ClientEdit, 'client' | 'file'> & Partial<ClientEdit>;
interface StdioCommand {
  command: string[];
}

const isFields = (entry: unknown): entry is EntryFields =>
  typeof entry === 'object' && entry !== null && !Array.isArray(entry);

const formatOf = (client: ClientName): ConfigFormat => (clients[client].syntax === 'toml' ? tomlFormat : jsonFormat);

function splitConfig(client: ClientName, text: string): { entry: unknown; rest: unknown } {
  const { [clients[client].key]: servers, ...settings } = formatOf(client).parse(text);
  const { [SERVER_NAME]: entry, ...others } = Object(servers);
  return { entry, rest: [settings, others] };
}

function changesOnlyOurEntry(client: ClientName, before: string, after: string): boolean {
  try {
    return isDeepStrictEqual(splitConfig(client, before).rest, splitConfig(client, after).rest);
  } catch {
    return false;
  }
}

/** Runs `work` on the file's text, which is empty if there is no file, and names the file in any error. */
function withFileText<T>(file: string, work: (text: string, save: (next: string) => void) => T): T {
  try {
    const raw = fs.existsSync(file)
      ? new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file))
      : '';
    const mark = raw.startsWith(BOM) ? BOM : '';
    return work(raw.slice(mark.length), (next) => {
      if (mark + next === raw) return;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      // Writing through a link whose target is missing creates the target, and keeps the link.
      if (!fs.existsSync(file)) fs.writeFileSync(file, '', { mode: 0o600 });
      fs.accessSync(file, fs.constants.W_OK);
      writeFileAtomic.sync(file, mark + next);
    });
  } catch (error) {
    const cause =
      error instanceof UnparsableConfig
        ? error.message
        : errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
          ? 'it is not UTF-8'
          : errorCode(error);
    if (!cause) throw error;
    throw new TabwireError(
      `${file} was left untouched (${cause}). Mend that and run this again, or edit it yourself with what "tabwire config CLIENT --stdio" prints.`,
    );
  }
}

/** Undoes exactly the recorded edit where that is still possible. */
function withoutEdit(text: string, { client, added = '', replaced = '' }: Removal): string {
  if (splitConfig(client, text).entry === undefined) return text;
  const offset = added ? text.lastIndexOf(added) : -1;
  const undone = offset < 0 ? undefined : applySplice(text, { offset, length: added.length, text: replaced });
  // Keys that the user added to our entry must not stay behind as an entry without a command.
  if (
    undone !== undefined &&
    changesOnlyOurEntry(client, text, undone) &&
    (replaced || splitConfig(client, undone).entry === undefined)
  )
    return undone;
  const removed = formatOf(client).remove(text, client);
  if (!changesOnlyOurEntry(client, text, removed) || splitConfig(client, removed).entry !== undefined)
    throw new UnparsableConfig('our entry is written in a way that cannot be cut out safely');
  return removed;
}

function withNewEntry(client: ClientName, text: string, connection: StdioCommand): Replacement & { next: string } {
  const splice = formatOf(client).put(text, client, connection);
  return { next: applySplice(text, splice), added: splice.text, replaced: textAt(text, splice) };
}

/** Changes only how the server is started. All other keys are the user's. */
function withUpdatedEntry(
  client: ClientName,
  text: string,
  entry: EntryFields,
  connection: StdioCommand,
): Replacement & { next: string } {
  const format = formatOf(client);
  const own = clientEntry(client, connection);
  const set = Object.fromEntries(Object.entries(own).filter(([key, value]) => !isDeepStrictEqual(entry[key], value)));
  const isForHttp = (key: string) =>
    HTTP_KEYS.includes(key) || (TRANSPORT_KEYS.includes(key) && entry[key] !== 'stdio');
  const drop = Object.keys(entry).filter((key) => !(key in own) && isForHttp(key));
  const kept = Object.fromEntries(Object.entries(entry).filter(([key]) => !drop.includes(key)));
  const next = format.update(text, client, { set, drop });
  const [before, after] = changesOnlyOurEntry(client, text, next)
    ? [format.locate(text, client), format.locate(next, client)]
    : [];
  if (!before || !after || !isDeepStrictEqual({ ...Object(splitConfig(client, next).entry) }, { ...kept, ...own }))
    throw new UnparsableConfig('our entry is written in a way that cannot be changed safely');
  return { next, added: textAt(next, after), replaced: textAt(text, before) };
}

/** Two edits of one entry as one, so that `uninstall` goes back to before the first. */
function combined(earlier: Replacement, { added, replaced }: Replacement): Replacement {
  return earlier.added.includes(replaced)
    ? { added: earlier.added.replace(replaced, () => added), replaced: earlier.replaced }
    : { added, replaced: '' };
}

export function addEntry(
  client: ClientName,
  file: string,
  connection: StdioCommand,
  earlier: ClientEdit | undefined,
): ClientEdit {
  const createdFile = earlier?.createdFile ?? !fs.lstatSync(file, { throwIfNoEntry: false });
  return withFileText(file, (text, save) => {
    const { entry } = splitConfig(client, text);
    const { next, ...edit } = isFields(entry)
      ? withUpdatedEntry(client, text, entry, connection)
      : withNewEntry(client, text, connection);
    if (!changesOnlyOurEntry(client, text, next))
      throw new UnparsableConfig('its servers are written in a way that cannot be added to safely');
    save(next);
    return { client, file, ...(earlier && isFields(entry) ? combined(earlier, edit) : edit), createdFile };
  });
}

export function removeEntry(edit: Removal): void {
  if (!fs.existsSync(edit.file)) return;
  withFileText(edit.file, (text, save) => {
    const next = withoutEdit(text, edit);
    if (edit.createdFile && !next) fs.rmSync(edit.file);
    else save(next);
  });
}

export function readEntry(client: ClientName, file: string): unknown {
  return withFileText(file, (text) => splitConfig(client, text).entry);
}
