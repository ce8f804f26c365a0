// Every number that waiting depends on, in ms unless it says otherwise.
import { DOCUMENT_MS, SETTLE_MS } from '../../../protocol/limits.ts';

export const WAIT = {
  /** The most that an action waits, apart from documents and a page that is computing. */
  action: SETTLE_MS,
  document: DOCUMENT_MS,
  /** A page whose script runs without a pause for this long is called stuck. */
  computing: 12_000,
  /** Work that only might show something is not waited for longer than this after the page's last progress. */
  silence: 850,

  /** The longest timer that is waited for, by how the page looks. Longer ones end toasts and give up on requests. */
  timer: { busy: 4500, nothing: 2600, typing: 800, note: 800, content: 500 },
  /** The same for one that is set once an awaited outcome shows. Longer ones save state and hide scroll bars. */
  timerAfterOutcome: 350,
  /** Up to this a timer is waited for whatever is known of it, and one that has always been idle only up to `idle`. */
  shortTimer: 60,
  idleTimer: 350,
  /** Runs without any effect after which work counts as idle. */
  idleRuns: { content: 1, other: 2, always: 4 },
  /** One that is not waited for is named up to this long. */
  namedTimer: 1500,
  /** For a timer whose delay cannot be known. It covers the usual debounces and React's 300 ms. */
  unseenTimer: 550,
  /** How late a timer or a frame may be. A frame out of view gets no animation frames. */
  slack: 250,

  /** How long a loop is followed, by what its turns do. */
  loop: { writing: 4000, asking: 3000, moving: 1500, watching: 1500 },
  /** A loop with longer turns than this moves nothing: if it restyles, it blinks. */
  movingTurn: 50,
  /** A loop has stopped making progress after this long, or one and a half turns. */
  idleLoop: 100,
  /** How often work must lead to itself to be a loop, and begin from no known callback. */
  turns: { interval: 1, timer: 2, frame: 4, uncaused: 20 },
  animation: 1600,

  /** For a first answer from a socket or worker, which need not answer at all. */
  answer: { missing: 1000, shown: 500, load: 300, idle: 100 },
  /** After a message that showed nothing, and after one that did: more may follow, at about the same pace. */
  afterMessage: 40,
  burst: { first: 400, longest: 1200, gaps: 1.5, total: 4000 },
  /** A stream that says nothing for this long is open for later, not answering now. */
  quietStream: { missing: 1200, shown: 700, load: 300 },
  longPoll: 800,
  /** A count. */
  manyAnswers: 6,
  /** Work that ends by itself and is not named. */
  brief: { task: 3000, picture: 300, connection: 1200, beacon: 300, beaconOfLoad: 100 },

  /** How long a sure sign of being busy is trusted when no work is known. */
  sign: { missing: 2000, shown: 850 },
  /** A change of up to this many characters is a note. A new document with no more than `emptyPage` has no content. */
  noteChars: 60,
  emptyPageChars: 200,

  /** For work that no tracker sees, before it is said that nothing changed. */
  unseenWork: 100,
  /** The outcome of a write may be pushed on a stream. In a document from before the agent came, open ones are unknown. */
  push: { missing: 1000, shown: 120, unknown: 500 },
  /** After a document is parsed, its pictures and its load event get this long. */
  load: 1000,
  /** Frames other than the top one are often adverts, which are never quiet. */
  newFrame: 2500,
  /** A navigation that the page asked for may never start: a `mailto:` link, or one that a router took over. */
  navigationStart: 400,
  longestRefresh: 1000,
} as const;
