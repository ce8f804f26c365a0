// The ports on which a workspace's processes listen. A process belongs to the workspace that it was started in.
import fs from 'node:fs/promises';
import { ignore } from '../../../protocol/async.ts';
import { isHomeOrAbove, segmentsBelow } from '../files/paths.ts';
import { outputOf } from '../processes.ts';
import { worktreeOf } from './identify.ts';

export interface ListeningPort {
  port: number;
  process: string;
}

type Belongs = (folder: string | undefined) => boolean;

const LISTENING = '0A';

async function fromProc(belongs: Belongs): Promise<ListeningPort[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => fs.readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const rows = tables
    .flatMap((table) => table.split('\n').map((row) => row.trim().split(/\s+/)))
    .filter((row) => row[3] === LISTENING);
  const portsBySocket = new Map(
    rows.map((row) => [`socket:[${row[9]}]`, Number.parseInt(row[1]?.split(':')[1] ?? '', 16)]),
  );
  const found: ListeningPort[] = [];
  for (const pid of (await fs.readdir('/proc')).filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid)) {
    if (!belongs(await fs.readlink(`/proc/${pid}/cwd`).catch(ignore))) continue;
    const name = (await fs.readFile(`/proc/${pid}/comm`, 'utf8').catch(() => '')).trim();
    for (const descriptor of await fs.readdir(`/proc/${pid}/fd`).catch(() => [])) {
      const port = portsBySocket.get(await fs.readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => ''));
      if (port) found.push({ port, process: name });
    }
  }
  return found;
}

/** lsof's field output: a line for each process (p), its command (c) and each of its names (n). */
export function parseLsof(output: string): { pid: string; command: string; names: string[] }[] {
  return output
    .split(/^p/m)
    .slice(1)
    .map((block) => {
      const [pid = '', ...lines] = block.split('\n');
      const fields = (letter: string) => lines.filter((line) => line.startsWith(letter)).map((line) => line.slice(1));
      return { pid, command: fields('c')[0] ?? '', names: fields('n') };
    });
}

async function fromLsof(belongs: Belongs): Promise<ListeningPort[]> {
  const listening = parseLsof(await outputOf('lsof', ['-nP', '-iTCP', '-sTCP:LISTEN', '-Fpcn']));
  const folders = parseLsof(
    await outputOf('lsof', ['-a', '-d', 'cwd', '-Fpn', '-p', listening.map(({ pid }) => pid).join()]),
  );
  return listening
    .filter(({ pid }) => Number(pid) !== process.pid && belongs(folders.find((other) => other.pid === pid)?.names[0]))
    .flatMap(({ command, names }) => names.map((name) => ({ port: Number(name.split(':').at(-1)), process: command })));
}

/** Windows does not tell a process's working folder, so there the list is empty. */
export async function listeningPorts(root: string): Promise<ListeningPort[]> {
  if (process.platform === 'win32' || (await isHomeOrAbove(root))) return [];
  // A worktree may lie inside another.
  const belongs: Belongs = (folder) =>
    !!folder && !!segmentsBelow(root, folder) && (worktreeOf(folder) ?? root) === root;
  const found = await (process.platform === 'linux' ? fromProc : fromLsof)(belongs).catch(() => []);
  return [...new Map(found.map((listener) => [listener.port, listener])).values()].sort((a, b) => a.port - b.port);
}
