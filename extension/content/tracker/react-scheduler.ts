// React's scheduler posts itself a message for each piece of rendering, and is busy for as long as it keeps posting.
import { builtIn } from '../../shared/inert.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { currentEvent } from './built-ins.ts';
import { creditNextMutation, currentWork, finish, isCaused, noteActivity, now, start } from './work.ts';

/** React yields after rendering for this long. A message that it posts sooner only runs the last render's effects. */
const SLICE_MS = 5;

const timeOf = builtIn(Event.prototype, 'timeStamp');
let loopPostedAt = Number.NEGATIVE_INFINITY;

/** Call for each message that it posts. */
export function noteScheduling(): void {
  const poster = currentWork();
  // A loop that keeps setting a state, like a toast's countdown, is no new work. It gets the credit for the render.
  if (poster && (!isCaused(poster) || poster.loopSince !== undefined)) {
    loopPostedAt = now();
    return creditNextMutation(poster);
  }
  const event = currentEvent();
  const isScheduler = !poster && event instanceof MessageEvent;
  const hasYielded = isScheduler && now() - (timeOf(event) ?? 0) >= SLICE_MS;
  const followsLoop = isScheduler && now() - loopPostedAt < WAIT.moment;
  if (followsLoop && !hasYielded) return;
  const work = start('task', 'scheduler');
  finish(work);
  if (!followsLoop) creditNextMutation(work);
  // A long render has so many slices that `start` takes it for a loop, whose work does not count as activity.
  if (hasYielded) noteActivity();
}
