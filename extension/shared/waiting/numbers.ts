// The numbers by which a wait ends, in ms unless it says otherwise.
import { DOCUMENT_MS, SETTLE_MS } from '../../../protocol/limits.ts';

export const WAIT = {
  /** The most that an action waits, or twice this while answers keep coming. A longer timer is a time-out, and no work of the action's. */
  action: SETTLE_MS,
  document: DOCUMENT_MS,
  /** A page whose script runs without a pause for this long is called stuck. */
  computing: 12_000,

  /** How long the page may stand still while work that may never show anything is waited for, by what it shows. */
  patience: { content: 500, note: 800 },
  /** How long after the last change such work may begin, and still be given all of that. */
  lateStart: 300,
  /** The patience with what is likely to lead somewhere: a further read, an animation, a poll for a result. */
  likely: 1600,
  /** How long it takes a page to react. */
  moment: 100,
  /** Frames other than the top one are often adverts, which are never quiet. */
  newFrame: 2500,

  /** A change of up to this many characters is a note. A new document with no more than `emptyPage` has no content. */
  noteChars: 60,
  emptyPageChars: 200,

  /** After a document is parsed, its pictures and its load event get this long. */
  load: 1000,
  /** A navigation that the page asked for may never start: a `mailto:` link, or one that a router took over. */
  navigationStart: 400,
  longestRefresh: 1000,
} as const;
