// React's scheduler posts itself a message for each piece of rendering, and is busy for as long as it keeps posting.
import { builtIn } from '../../shared/inert.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { currentEvent } from './built-ins.ts';
import { currentWork, finish, HANDOVER_MS, handOver, isCaused, now, start, tracking } from './work.ts';

/** It yields after this long. A message that is posted sooner only runs the effects of what has been drawn. */
const SLICE_MS = 5;

const timeOf = builtIn(Event.prototype, 'timeStamp');
let loopPostedAt = Number.NEGATIVE_INFINITY;

/** A loop that sets a state in each turn, like a toast's countdown, is judged by what is then drawn. */
export function noteScheduling(): void {
  const poster = currentWork();
  if (poster && (!isCaused(poster) || poster.loopSince !== undefined)) {
    loopPostedAt = now();
    return handOver(poster);
  }
  const event = currentEvent();
  const endsTurn = event instanceof MessageEvent && now() - (timeOf(event) ?? 0) < SLICE_MS;
  if (!poster && endsTurn && now() - loopPostedAt < HANDOVER_MS) return;
  const work = start('task', 'scheduler');
  const silentMs = now() - Math.max(tracking.renewedAt, tracking.progressAt);
  if (isCaused(work) && (work.loopSince === undefined || silentMs < WAIT.loop.writing)) tracking.activity++;
  finish(work);
}
