// Checks the state folder: that the host can write to it, and that its log has no recent fault.
import fs from 'node:fs';
import { homePath, whyUnwritable } from '../state/home.ts';
import { faultLogFile, lastFaultAt } from '../state/log.ts';
import { broken, type Diagnosis, warning } from './diagnosis.ts';

export function checkStateFolder(): Diagnosis[] {
  for (const folder of [homePath(), homePath('hosts'), homePath('profiles'), homePath('remotes')]) {
    try {
      fs.accessSync(folder, fs.constants.W_OK);
    } catch (error) {
      const why = whyUnwritable(error, folder);
      if (why) return [broken('state', why.cause, why.fix)];
    }
  }
  return [];
}

const RECENT_MS = 3 * 24 * 3600_000;

export function checkFaults(): Diagnosis[] {
  const last = lastFaultAt();
  if (!last || Date.now() - last.getTime() > RECENT_MS) return [];
  return [
    warning(
      'faults',
      `The extension met a bug in its own code, last at ${last.toISOString()}. See ${faultLogFile()}.`,
      'Update Tabwire. If it happens again, attach that file to a bug report. Deleting it clears this warning.',
    ),
  ];
}
