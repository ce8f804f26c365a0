// Where a command runs: its folder, and the `tabwire run` that it is under, if any. Every `tabwire call` asks this, so
// it imports no library.
import fs from 'node:fs';
import path from 'node:path';
import { homePath, listHome } from '../state/home.ts';

const RUN_FILE = /^(\d+)-([\da-f]+)\.json$/;
const LISTING_MS = 5000;
const WINDOWS_LISTING =
  'Get-CimInstance Win32_Process | ForEach-Object { $_.ProcessId, $_.ParentProcessId -join [char]32 }';

/** A `run` command's config file. Its name holds its process and its scope. */
export function runFile(scopeId: string): string {
  return homePath('runs', `${process.pid}-${scopeId}.json`);
}

function parentOnLinux(pid: number): number | undefined {
  try {
    return Number(/^PPid:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  } catch {
    return undefined;
  }
}

function listParents(): Map<number, number> {
  const [program = '', ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', WINDOWS_LISTING]
      : ['ps', '-A', '-o', 'pid=', '-o', 'ppid='];
  // An import at the top would slow every `tabwire call`.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { stdout } = spawnSync(program, args, { encoding: 'utf8', timeout: LISTING_MS, windowsHide: true });
  return new Map([...(stdout ?? '').matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]));
}

/** The nearest first. */
function ancestors(): number[] {
  const listed = process.platform === 'linux' ? undefined : listParents();
  const found: number[] = [];
  let pid: number | undefined = process.ppid;
  for (; pid && !found.includes(pid); pid = listed ? listed.get(pid) : parentOnLinux(pid)) found.push(pid);
  return found;
}

/** Many clients start their servers with few of their own variables, so the parent processes are asked too. */
export function enclosingRunId(): string | undefined {
  const { TABWIRE_WORKSPACE: workspace, TABWIRE_MCP_CONFIG: config = '' } = process.env;
  const inherited = workspace && RUN_FILE.exec(path.basename(config))?.[2];
  if (inherited) return inherited;
  const names = listHome('runs').map((file) => path.basename(file));
  const runs = new Map(names.map((name) => RUN_FILE.exec(name) ?? []).map(([, pid, id]) => [Number(pid), id]));
  return runs.size === 0
    ? undefined
    : ancestors()
        .map((pid) => runs.get(pid))
        .find(Boolean);
}

/** Where a command runs, which decides its workspace. */
export interface CommandLocation {
  folder: string;
  runId?: string;
}

/** A command under `tabwire run` has that run's scope, unless it names a folder itself. */
export function currentLocation(folder?: string): CommandLocation {
  if (folder) return { folder: path.resolve(folder) };
  return { folder: path.resolve(process.env.TABWIRE_WORKSPACE || '.'), runId: enclosingRunId() };
}
