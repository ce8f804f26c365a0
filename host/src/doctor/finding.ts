import { MAC_TERMINAL_FIX } from '../state/access.ts';

export interface Finding {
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

export function ok(check: Finding['check'], detail: string): Finding {
  return { check, status: 'ok', detail };
}

export function broken(check: Finding['check'], detail: string, fix: string): Finding {
  return { check, status: 'broken', detail, fix };
}

export function warning(check: Finding['check'], detail: string, fix: string): Finding {
  return { check, status: 'warning', detail, fix };
}

/** For a file or folder that the system keeps from this command, which says nothing of what the browser can do. */
export function unknown(check: Finding['check'], place: string, what: string): Finding {
  const fix = process.platform === 'darwin' ? MAC_TERMINAL_FIX : 'Make it readable for your account.';
  return warning(check, `${place} may not be read, so it is unknown whether ${what}.`, fix);
}
