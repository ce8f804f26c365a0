// What is known of an action's work. The tracker gathers it in the page, and the worker from the network journal.

export const WORK_KINDS = [
  'timer',
  'frame',
  'animation',
  'request',
  'stream',
  'socket',
  'worker',
  'task',
  'file',
  'picture',
  'connection',
  'beacon',
  'hydration',
] as const;
export type WorkKind = (typeof WORK_KINDS)[number];

/** When a piece of work, or what it led to, last did each of these. */
export interface Progress {
  wroteAt: number;
  restyledAt: number;
  askedServerAt: number;
}

/** One piece of work that the action caused and that has not ended. */
export interface WorkFacts {
  kind: WorkKind;
  /** For a socket or a worker: when the page last sent it something. */
  startedAt: number;
  /** How long a timer or an animation runs. */
  ms?: number;
  isInterval?: boolean;
  /** A timer as long as a ripple that began with it, which it most likely takes away. */
  endsRipple?: boolean;
  /** An animation that only brings in a toast, which can be read already. */
  showsToast?(): boolean;
  /** Set once the same work has led to itself. */
  loopSince?: number;
  /** A request that follows from one to the same path, as a long poll does. */
  repeats?: boolean;
  progress?: Progress;
  /** How often such work has run in this document, as long as it has never changed the page or asked a server. */
  idleRuns?: number;
  /** For a stream, socket or worker: its first and last message, and the longest pause between two that showed. */
  heard?: { firstAt: number; lastAt: number; longestGap: number };
  /** It was delivering all the time before the action, like a ticker. */
  isChatty?: boolean;
  /** For hydration: a script has failed, so it may never end. */
  hasFailed?: boolean;
}

/** A `note` is a few words or a changed state, which may well say "working on it". `content` is more, or a new number. */
export type Shown = 'nothing' | 'note' | 'content';
/**
 * `sure` is marked as busy or shows a spinner. `possible` is a disabled button or a note that trails off.
 * `part done` is a progress bar that is not full, which may as well count a wizard's steps.
 */
export type BusySign = 'sure' | 'possible' | 'part done' | undefined;

export interface Facts {
  now: number;
  /** When the input was done. */
  since: number;
  /** What this frame has had. */
  input: 'load' | 'typing' | 'other' | 'none';
  work: readonly WorkFacts[];
  /** When the page last changed its text or got an answer. */
  progressAt: number;
  /** How many of the action's requests have been answered. */
  answers?: number;
  /** Timers set after this follow an outcome that the page had waited for, such as a server's answer. */
  outcomeAt?: number;
  /** Finding these out costs the page time, so they are asked for only where they decide something. */
  shown(): Shown;
  busy(): BusySign;
  /** A bare `wait_for` waits for all that was unfinished at this moment. */
  resumedAt?: number;
}

/** Work that a reply names. The page can forge it, so it has no room for words. */
export interface OpenWork {
  kind: WorkKind | 'loop' | 'busy sign';
  ms?: number;
}

/** The page script cancels the one that says how much the action has shown. */
export const SHOWN_EVENTS = { note: 'tabwire-shown-note', content: 'tabwire-shown-content' } as const;

/** The page script raises this after a long reading of the page, with its start and end as detail. */
export const READING_EVENT = 'tabwire-reading';

/** The name of a function in the stack of each request that the page sent by itself. */
export const PAGES_OWN = 'tabwirePagesOwn';

/** A cache-busting number does not make a poll a new request. */
export function withoutCacheBuster(url: string): string {
  return url.replace(/\d{6,}|0\.\d+/g, '');
}
