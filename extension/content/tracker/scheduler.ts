// React's scheduler posts itself a message for each piece of rendering, and is busy for as long as it keeps posting.
import { builtIn } from '../../shared/inert.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { currentEvent } from './built-ins.ts';
import { currentWork, finish, handOver, isCaused, noteActivity, now, start } from './work.ts';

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
  const isScheduler = !poster && event instanceof MessageEvent;
  const hasYielded = isScheduler && now() - (timeOf(event) ?? 0) >= SLICE_MS;
  const followsLoop = isScheduler && now() - loopPostedAt < WAIT.moment;
  if (followsLoop && !hasYielded) return;
  const work = start('task', 'scheduler');
  finish(work);
  if (!followsLoop) handOver(work);
  // A long render has as many slices as a loop has turns.
  if (hasYielded) noteActivity();
}
