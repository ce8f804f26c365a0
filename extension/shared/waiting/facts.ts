// What is known of an action's work at one moment. It is plain data, so that a wait can be logged and replayed.

/** The work that a page's tracker follows. Requests are the network journal's. */
export const PAGE_WORK = ['timer', 'animation', 'task', 'hydration', 'stream', 'socket', 'worker'] as const;
export type WorkKind = (typeof PAGE_WORK)[number] | 'read' | 'write' | 'file' | 'picture';

/** Work that has led to itself, with when it began to, and when its turns last did each of these. */
export interface Loop {
  since: number;
  wroteAt?: number;
  movedAt?: number;
  askedAt?: number;
}

/** One piece of work that the action caused and that has not ended. */
export interface Work {
  kind: WorkKind;
  /** For a socket or a worker: when the page last sent it something. */
  startedAt: number;
  /** How long a timer or an animation runs. An animation frame is a timer of 0 ms. */
  ms?: number;
  loop?: Loop;
  /** For a socket, a worker or a stream: its last message. */
  heardAt?: number;
  /** For a request: its place in the journal. */
  sequence?: number;
  /** A read that was sent after another had been answered, as a long poll is. */
  followsAnswer?: boolean;
  /** A read whose answer has begun, and is being read by the page. */
  isArriving?: boolean;
  /** Nothing may be waiting for it: a beacon, a request of the page's own clockwork, hydration after a script has failed. */
  isDoubtful?: boolean;
  /** It runs in a frame's new document, which is judged by what that shows. */
  newFrame?: Scene & { since: number };
}

/**
 * What the action has brought to the page. A `look` has no text. A `note` is a few words or a changed state,
 * which may well say "working on it". `content` is more, or a new number.
 */
export const SHOWN = ['nothing', 'look', 'note', 'content'] as const;
export type Shown = (typeof SHOWN)[number];
/**
 * `sure` is marked as busy or shows a spinner. `possible` is a disabled button or a note that trails off.
 * `part done` is a progress bar that is not full, which may as well count a wizard's steps.
 */
export const BUSY_SIGNS = ['part done', 'possible', 'sure'] as const;
export type BusySign = (typeof BUSY_SIGNS)[number];

export interface Scene {
  input: 'load' | 'typing' | 'other';
  shown: Shown;
  busy?: BusySign;
}

/** Times are in ms since the input was done, or since its document arrived. */
export interface Facts extends Scene {
  now: number;
  work: Work[];
  /** When the action last changed what a person sees. */
  changedAt: number;
  /** When it last did that, or got a server's answer. */
  progressAt: number;
  /** When the last of the page's own quick timers comes round. */
  pageTimerAt?: number;
  /** When a timer was set through a `setTimeout` from before the tracker came, so that its delay is unknown. */
  unseenTimerAt?: number;
  /** When the last script arrived. */
  scriptAt?: number;
  /** When a write was answered, if the server has a socket or a stream on which to push the outcome. */
  writtenAt?: number;
  /** The agent has asked to wait for what an earlier reply named. */
  isResumed?: boolean;
}

/** Work that a reply names. The page can forge it, so it has no room for words. */
export interface OpenWork {
  kind: WorkKind | 'loop' | 'busy sign' | 'document' | 'script';
  ms?: number;
  sequence?: number;
}

export type WaitEnding = 'settled' | 'shown' | 'unfinished';
