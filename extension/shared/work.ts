// What the tracker and the worker both need to know about a page's work.

/** A stream that says nothing for this long is open for later, not answering now. */
export const QUIET_STREAM_MS = 1200;

export const WORK_KINDS = ['timer', 'interval', 'animation', 'stream', 'picture', 'socket', 'worker', 'port'] as const;

/** Caused work that goes on. The page can forge it, so it has no room for words. */
export interface OpenWork {
  kind: (typeof WORK_KINDS)[number];
  ms?: number;
}

/** A cache-busting number does not make a poll a new request. */
export function withoutCacheBuster(url: string): string {
  return url.replace(/\d{6,}|0\.\d+/g, '');
}
