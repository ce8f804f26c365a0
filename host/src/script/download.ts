// An extension cannot read what the browser has downloaded, so the host does it for a script.
import fs from 'node:fs';
import { TabwireError } from '../../../protocol/errors.ts';
import { MiB, SCRIPT_MESSAGE_CHARS } from '../../../protocol/limits.ts';

const MAX_BYTES = SCRIPT_MESSAGE_CHARS * 0.75;

/** In base64. Its errors name no path, since the agent may be on another machine. */
export async function readDownload(file: string): Promise<string> {
  const gone = () => Promise.reject(new TabwireError('The downloaded file has been moved, or cannot be read.'));
  if ((await fs.promises.stat(file).catch(gone)).size > MAX_BYTES)
    throw new TabwireError(`The download is over ${MAX_BYTES / MiB} MB, which is too large for a script.`);
  return fs.promises.readFile(file, 'base64').catch(gone);
}
