// One line of `doctor`'s output.
import { MAC_TERMINAL_FIX } from '../system-errors.ts';

export interface Diagnosis {
  check:
    | 'setup'
    | 'state'
    | 'node'
    | 'launcher'
    | 'manifest'
    | 'browser'
    | 'extension'
    | 'versions'
    | 'host'
    | 'pause'
    | 'port'
    | 'client'
    | 'faults';
  /** A warning is worth knowing and breaks nothing. */
  status: 'ok' | 'warning' | 'broken';
  detail: string;
  fix?: string;
}

export const RUN_SETUP = 'Run "tabwire setup".';

export function ok(check: Diagnosis['check'], detail: string): Diagnosis {
  return { check, status: 'ok', detail };
}

export function broken(check: Diagnosis['check'], detail: string, fix: string): Diagnosis {
  return { check, status: 'broken', detail, fix };
}

export function warning(check: Diagnosis['check'], detail: string, fix: string): Diagnosis {
  return { check, status: 'warning', detail, fix };
}

/** For a file or folder that this command may not read. The browser may still be able to, so this is only a warning. */
export function unknown(check: Diagnosis['check'], place: string, what: string): Diagnosis {
  const fix = process.platform === 'darwin' ? MAC_TERMINAL_FIX : 'Make it readable for your account.';
  return warning(check, `${place} may not be read, so it is unknown whether ${what}.`, fix);
}
