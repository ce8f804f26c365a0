import path from 'node:path';
import { enclosingRunId } from './runs.ts';

/** Where a command runs, which decides its workspace. */
export interface Place {
  folder: string;
  runId?: string;
}

/** Under `tabwire run`, and with no folder of its own choice, it has that command's scope. */
export function currentPlace(folder?: string): Place {
  if (folder) return { folder: path.resolve(folder) };
  return { folder: path.resolve(process.env.TABWIRE_WORKSPACE || '.'), runId: enclosingRunId() };
}
