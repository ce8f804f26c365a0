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
