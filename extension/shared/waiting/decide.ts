// Whether to go on waiting for an action's work, and how the wait ends. All that it knows is in the facts.
// The rules below only guess how long work is worth waiting for. Work that they give up on is still named, so a
// wrong guess can make a reply `shown` too early, but never `settled`.
import type { Facts, Loop, OpenWork, Scene, WaitEnding, Work } from './facts.ts';
import { WAIT } from './numbers.ts';

/** What is being waited for: open work, or an outcome that no known work leads to. */
export type WaitReason = OpenWork['kind'] | 'any change' | 'page timer' | 'unseen timer' | 'new script' | 'push';

export type Decision = { until: number; reason: WaitReason } | { ending: WaitEnding; open: OpenWork[] };

const { min, max } = Math;
const FOREVER = Number.POSITIVE_INFINITY;
const NEVER = Number.NEGATIVE_INFINITY;

/** A disabled button or a "…" says nothing of the page's clocks, and a wizard's progress bar nothing of its timers. */
function looksBusy({ busy }: Scene, { kind, loop }: Work): boolean {
  if (busy === 'part done') return kind === 'socket' || kind === 'worker';
  return busy === 'sure' || (busy === 'possible' && (!loop || loop.askedAt !== undefined));
}

const lacksOutcome = (scene: Scene, work: Work): boolean => scene.shown === 'nothing' || looksBusy(scene, work);

/** What shows as keys are typed is often only their echo, and the search comes after a debounce. */
function patience({ shown, input }: Scene): number {
  return WAIT.patience[shown === 'content' && input !== 'typing' ? 'content' : 'note'];
}

const hasAnswered = ({ heardAt = NEVER, startedAt }: Work): boolean => heardAt >= startedAt;

function isOpen(work: Work, scene: Scene): boolean {
  if ((work.ms ?? 0) > WAIT.action) return false;
  // The clocks and polls that a page starts as it loads are there for good.
  if (work.loop && scene.input === 'load') return lacksOutcome(scene, work) && !work.newFrame;
  // A worker answers once, unless the page says that more is to come.
  return work.kind !== 'worker' || !hasAnswered(work) || looksBusy(scene, work);
}

/** A frame that is out of view gets no animation frames, so what is due may never come. */
const untilRun = ({ startedAt, ms = 0 }: Work): number => startedAt + ms + WAIT.patience.content;

/** A counter that runs up, a panel that a script slides open, a poll for a job's result. Not a blinking caret. */
function loopEnds(turn: Work, { since, wroteAt = NEVER, movedAt = since, askedAt }: Loop, facts: Facts): number {
  const { startedAt, ms = 0 } = turn;
  if (askedAt !== undefined && facts.shown !== 'content') return facts.progressAt + WAIT.likely;
  const moved = ms < WAIT.moment ? min(movedAt, since + WAIT.likely) : NEVER;
  // By its turns and not by the clock, since they come late on a slow machine.
  const idleMs = startedAt - max(min(wroteAt, facts.progressAt), moved);
  return ms <= patience(facts) && idleMs <= max(ms, WAIT.moment) ? untilRun(turn) : NEVER;
}

/** Housekeeping, such as heartbeats or one timer after another, must not keep up the wait for a page that stands still. */
const latestStart = ({ progressAt }: Facts): number => progressAt + WAIT.lateStart;

/** A socket, a worker or a stream may never end, so it is waited for until the page has been still for a while. */
function channelEnds(work: Work, facts: Facts): number {
  const { kind, startedAt, heardAt = NEVER } = work;
  // Once the server has answered, what the page goes on to draw by itself is no sign that more will come.
  const lastAt = max(startedAt, hasAnswered(work) ? min(heardAt, facts.progressAt) : facts.progressAt);
  // A socket also carries what is none of the action's business, and a stream that it has opened does not.
  const quietSince = kind === 'stream' ? max(lastAt, heardAt) : min(lastAt, latestStart(facts));
  // What shows after the server's answer is no mere note that the question has been sent.
  const isOutcome = hasAnswered(work) && facts.progressAt >= heardAt;
  const until = quietSince + (isOutcome ? WAIT.patience.content : patience(facts));
  // A dashboard's feed, opened as it loads, never falls quiet.
  return facts.input === 'load' ? min(until, startedAt + WAIT.likely) : until;
}

/** Until when one piece of work is worth waiting for. */
function worthUntil(work: Work, facts: Facts): number {
  const { kind, startedAt, ms = 0, loop } = work;
  // An agent that is told "unfinished" would only go on waiting, at the cost of a call.
  if (lacksOutcome(facts, work)) return FOREVER;
  if (loop) return loopEnds(work, loop, facts);
  if (work.isDoubtful || kind === 'picture') return startedAt + WAIT.patience.content;
  switch (kind) {
    // These end by themselves. But a read that follows the page's content may be a long poll, or one of many that
    // fetch things ahead of need, as an editor does its grammars.
    case 'read':
      return work.followsAnswer && facts.shown === 'content' ? max(startedAt, facts.changedAt) + WAIT.likely : FOREVER;
    case 'write':
    case 'file':
    case 'task':
    case 'hydration':
      return FOREVER;
    // These have a due time. Longer ones take toasts away and save drafts.
    case 'animation':
      return ms <= WAIT.likely ? untilRun(work) : NEVER;
    case 'timer': {
      // A button that only changes its look may be saying that it is at work.
      const longest = facts.shown === 'look' && facts.input === 'other' ? WAIT.likely : patience(facts);
      const isNear = ms <= longest && startedAt + ms <= latestStart(facts) + longest;
      return isNear || ms <= WAIT.moment ? untilRun(work) : NEVER;
    }
    default:
      return channelEnds(work, facts);
  }
}

/** A bare `wait_for` waits for the end of what was named, or if that has none, until it shows something. */
function isAskedFor({ kind, startedAt, loop }: Work, { isResumed, progressAt }: Facts): boolean {
  const isEndless = !!loop || kind === 'socket' || kind === 'worker' || kind === 'stream';
  return !!isResumed && (isEndless ? progressAt <= 0 : startedAt <= 0);
}

function waitsUntil(work: Work, facts: Facts): number {
  const { newFrame } = work;
  if (isAskedFor(work, facts)) return FOREVER;
  if (!newFrame) return worthUntil(work, facts);
  return min(worthUntil(work, { ...facts, busy: undefined, ...newFrame }), newFrame.since + WAIT.newFrame);
}

/** An outcome may come of work that no tracker sees. That is given a little time, and there is nothing to name. */
function hopes({ shown, progressAt, pageTimerAt, unseenTimerAt, scriptAt, writtenAt }: Facts): [WaitReason, number][] {
  const isBlank = shown === 'nothing';
  const after = (at = NEVER, ms: number = WAIT.moment) => at + ms;
  return [
    ['any change', isBlank ? after(progressAt) : NEVER],
    // A slider whose handler only sets a value, which the page's standing loop then draws.
    ['page timer', isBlank || shown === 'look' ? after(pageTimerAt) : NEVER],
    // A debounce of a library that took `setTimeout` before the agent came.
    ['unseen timer', shown === 'content' ? NEVER : after(unseenTimerAt, WAIT.patience.content + WAIT.moment)],
    // A route's lazy module, or a worker, is compiled on another thread and runs a while after it has arrived.
    ['new script', after(scriptAt, isBlank ? WAIT.likely : WAIT.moment)],
    // A chat that posts a message, and draws it when the server sends it back.
    ['push', after(writtenAt, isBlank ? WAIT.likely : WAIT.moment)],
  ];
}

function nameOf({ kind, ms, loop, sequence }: Work): OpenWork {
  return { kind: loop && kind === 'timer' ? 'loop' : kind, ms: kind === 'timer' ? ms : undefined, sequence };
}

/** Beside content, a read that outlasts the wait is most likely a long poll. */
const mayStayOpen = ({ kind, isArriving }: Work, { shown }: Facts): boolean =>
  kind === 'read' && !isArriving && shown === 'content';

/** With `outOfTime`, nothing more is waited for. */
export function decide(facts: Facts, outOfTime = false): Decision {
  const open = facts.work.filter((work) => isOpen(work, work.newFrame ?? facts));
  const waits = open.map((work): [WaitReason, number] => [nameOf(work).kind, waitsUntil(work, facts)]);
  // A spinner for work that cannot be followed, such as an `AbortSignal.timeout`.
  const spins = facts.busy === 'sure';
  if (spins) waits.push(['busy sign', facts.isResumed ? FOREVER : facts.progressAt + WAIT.likely]);
  const [reason, until] = [...waits, ...hopes(facts)].reduce((a, b) => (b[1] > a[1] ? b : a));
  if (until > facts.now && !outOfTime) return { until, reason };

  if (open.length === 0 && !spins) return { ending: 'settled', open: [] };
  const isOwed = (work: Work) =>
    (!work.newFrame && lacksOutcome(facts, work)) ||
    (worthUntil(work, facts) > facts.now && !work.newFrame && !mayStayOpen(work, facts));
  const isUnfinished = spins || facts.shown === 'nothing' || open.some(isOwed);
  return {
    ending: isUnfinished ? 'unfinished' : 'shown',
    open: [...open.map(nameOf), ...(spins ? [{ kind: 'busy sign' } as const] : [])],
  };
}
