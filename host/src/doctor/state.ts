// Checks that the state folder can be written. The host cannot serve otherwise.
import fs from 'node:fs';
import { homePath, whyUnwritable } from '../state/home.ts';
import { broken, type Finding } from './finding.ts';

export function checkStateFolder(): Finding[] {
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
