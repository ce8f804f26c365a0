import { faultLogFile, lastFaultAt } from '../state/log.ts';
import { type Finding, warning } from './finding.ts';

const RECENT_MS = 3 * 24 * 3600_000;

export function checkFaults(): Finding[] {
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
