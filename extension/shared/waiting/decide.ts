// Whether to go on waiting for an action's work, and why. It is pure: all that it knows is in the facts.
import type { Facts, OpenWork, WorkFacts } from './facts.ts';
import { WAIT } from './numbers.ts';

/** With no `until` the wait is over, and the action has settled if nothing is unfinished. */
export interface Decision {
  until?: number;
  reason?: OpenWork;
  unfinished: OpenWork[];
}

/** How long one piece of work is waited for, and whether the reply must name it after that. */
interface Verdict {
  until: number;
  named?: boolean;
}

const { min, max } = Math;
const FOREVER = Number.POSITIVE_INFINITY;
const IGNORED: Verdict = { until: 0 };
const NAMED: Verdict = { until: 0, named: true };

/** A load with content, and a frame that had no input, have nothing more to show for certain. */
function outlook({ input, shown, busy }: Facts): keyof typeof WAIT.timer {
  if (busy() && busy() !== 'part done') return 'busy';
  if (input === 'none') return 'content';
  const amount = shown();
  return input === 'typing' && amount !== 'content' ? 'typing' : amount;
}

function isMissing(facts: Facts): boolean {
  const look = outlook(facts);
  return look === 'busy' || look === 'nothing';
}

function isKnownIdle({ idleRuns = 0 }: WorkFacts, facts: Facts): boolean {
  return idleRuns > 0 && idleRuns >= WAIT.idleRuns[outlook(facts) === 'content' ? 'content' : 'other'];
}

/** Until when work that only might show something is worth waiting for. */
function silenceEnds(facts: Facts): number {
  return max(facts.since, facts.progressAt) + WAIT.silence;
}

function judgeTimer(work: WorkFacts, facts: Facts): Verdict {
  const { startedAt, ms = 0 } = work;
  const dueAt = startedAt + ms;
  const waited = { until: dueAt + WAIT.slack + (work.kind === 'timer' ? WAIT.slack : 0), named: work.kind === 'timer' };
  if (ms <= WAIT.shortTimer) return waited;
  if (ms > WAIT.timer.busy) return IGNORED;
  // One function often sets all of an app's debounces, so that an idle run says nothing of this one.
  if (facts.input === 'typing' && ms <= WAIT.idleTimer) return waited;
  const look = outlook(facts);
  const isAlwaysIdle = look === 'note' && (work.idleRuns ?? 0) >= WAIT.idleRuns.always;
  if (look !== 'busy' && isKnownIdle(work, facts) && (look === 'content' || isAlwaysIdle || ms > WAIT.idleTimer))
    return IGNORED;
  const latest = isMissing(facts) ? max(facts.since, facts.progressAt) + WAIT.timer[look] : silenceEnds(facts);
  const followsOutcome = look === 'content' && startedAt > (facts.outcomeAt ?? FOREVER);
  const isAboutDue = dueAt - facts.now <= WAIT.shortTimer;
  const longest = followsOutcome && !isAboutDue ? WAIT.timerAfterOutcome : WAIT.timer[look];
  if (ms <= longest && dueAt <= latest) return waited;
  // Beside an outcome, an interval is most likely a caret that has not blinked yet.
  return ms <= WAIT.namedTimer && !((work.isInterval || work.endsRipple) && look === 'content') ? NAMED : IGNORED;
}

/** A loop is judged by what its last turns did. */
function judgeLoop(work: WorkFacts & { loopSince: number }, facts: Facts): Verdict {
  const { startedAt, loopSince, ms = 0, progress } = work;
  const did = (at = Number.NEGATIVE_INFINITY) => startedAt - at <= max(1.5 * ms, WAIT.idleLoop);
  const turn = judgeTimer({ ...work, idleRuns: 0 }, facts).until;
  const upTo = (limit: number, named: boolean) => ({ until: min(turn, loopSince + limit), named });
  // A clock or an animation that a page starts as it loads is its own business.
  if (facts.input === 'load' && !isMissing(facts)) return IGNORED;
  if (did(progress?.wroteAt)) return turn > 0 ? upTo(WAIT.loop.writing, true) : IGNORED;
  if (did(progress?.askedServerAt) && outlook(facts) !== 'content') return upTo(WAIT.loop.asking, true);
  if (did(progress?.restyledAt))
    return ms <= WAIT.movingTurn && facts.input !== 'load' ? upTo(WAIT.loop.moving, false) : IGNORED;
  // It may be watching for something to be ready.
  return isMissing(facts) ? upTo(WAIT.loop.watching, false) : IGNORED;
}

function judgeRequest({ startedAt, repeats, loopSince }: WorkFacts, facts: Facts): Verdict {
  const mayBeLongPoll = (repeats || loopSince) && outlook(facts) === 'content';
  if (mayBeLongPoll && facts.input === 'load') return { until: startedAt + WAIT.quietStream.load };
  // An app that has drawn many answers as it loaded is most likely listening with this one.
  if (facts.input === 'load' && (facts.answers ?? 0) >= WAIT.manyAnswers && outlook(facts) === 'content')
    return { until: max(startedAt + WAIT.longPoll, silenceEnds(facts)), named: true };
  return { until: mayBeLongPoll ? startedAt + WAIT.longPoll : FOREVER, named: true };
}

/** A stream that a document opens as it loads is there for later. */
function judgeStream({ startedAt, heard }: WorkFacts, facts: Facts): Verdict {
  const lastAt = heard?.lastAt ?? startedAt;
  if (isMissing(facts)) return { until: lastAt + WAIT.quietStream.missing, named: true };
  if (facts.input === 'load') return { until: min(lastAt + WAIT.quietStream.load, silenceEnds(facts)) };
  return { until: lastAt + WAIT.quietStream.shown, named: true };
}

/** A socket or a worker that the page has sent something. */
function judgeConversation(work: WorkFacts, facts: Facts): Verdict {
  const { kind, startedAt, heard, progress, isChatty } = work;
  const missing = isMissing(facts) || (facts.busy() === 'part done' && !isChatty);
  const showedAt = progress?.wroteAt ?? 0;
  const hasShown = !!heard && showedAt >= heard.firstAt;
  const isAnswered = !!heard && heard.lastAt >= startedAt;
  const first = missing ? WAIT.answer.missing : WAIT.answer[facts.input === 'load' ? 'load' : 'shown'];
  const answer = missing || !isAnswered ? max(startedAt, heard?.lastAt ?? 0) + first : heard.lastAt + WAIT.afterMessage;
  const hoped = { until: min(answer, missing ? facts.since + WAIT.burst.total : silenceEnds(facts)), named: missing };
  // What an answer leads to cannot always be traced to it, so even a channel that chatters or seems idle gets a moment.
  if (!missing && (isChatty || (!hasShown && isKnownIdle(work, facts))))
    return { until: min(hoped.until, startedAt + WAIT.answer.idle) };
  if (!hasShown || kind === 'worker' || facts.input === 'load') return hoped;
  const next = showedAt + min(max(WAIT.burst.first, WAIT.burst.gaps * heard.longestGap), WAIT.burst.longest);
  const limit = heard.firstAt + WAIT.burst.total;
  return { until: max(hoped.until, min(next, limit)), named: missing || next > max(limit, facts.now) };
}

function judgeBrief({ startedAt, loopSince }: WorkFacts, ms: number, facts: Facts): Verdict {
  return loopSince !== undefined && !isMissing(facts) ? IGNORED : { until: startedAt + ms };
}

function judge(work: WorkFacts, facts: Facts): Verdict {
  const { kind, startedAt, loopSince, ms = 0 } = work;
  switch (kind) {
    case 'timer':
    case 'frame':
      return loopSince === undefined ? judgeTimer(work, facts) : judgeLoop({ ...work, loopSince }, facts);
    case 'animation':
      return ms <= WAIT.animation && !work.showsToast?.() ? { until: startedAt + ms + WAIT.slack } : IGNORED;
    case 'request':
      return judgeRequest(work, facts);
    case 'file':
      return { until: FOREVER, named: true };
    case 'hydration':
      return { until: work.hasFailed ? silenceEnds(facts) : FOREVER, named: true };
    case 'beacon':
      return judgeBrief(work, WAIT.brief[facts.input === 'load' ? 'beaconOfLoad' : kind], facts);
    case 'stream':
      return judgeStream(work, facts);
    case 'socket':
    case 'worker':
      return judgeConversation(work, facts);
    default:
      return judgeBrief(work, ms || WAIT.brief[kind], facts);
  }
}

function nameOf({ kind, ms, loopSince }: WorkFacts): OpenWork {
  const isTimed = kind === 'timer' || kind === 'frame';
  return isTimed && loopSince !== undefined ? { kind: 'loop', ms } : { kind, ms: kind === 'timer' ? ms : undefined };
}

/** Those that need not know how the page looks come first. */
function isCertain({ kind, ms = 0, loopSince, repeats }: WorkFacts): boolean {
  if (loopSince !== undefined || repeats) return false;
  return kind === 'timer' ? ms <= WAIT.shortTimer : kind !== 'socket' && kind !== 'worker' && kind !== 'stream';
}

/** With `outOfTime`, nothing more is waited for, and what would have been is unfinished. */
export function decide(facts: Facts, outOfTime = false): Decision {
  const { now, since, resumedAt } = facts;
  const unfinished: OpenWork[] = [];
  const consider = (reason: OpenWork, { until, named }: Verdict, lastAt: number): Decision | undefined => {
    const isResumed = named && resumedAt !== undefined && lastAt <= resumedAt;
    if (!outOfTime && (until > now || isResumed))
      return { until: until > now ? until : FOREVER, reason, unfinished: [] };
    if (named || until > now) unfinished.push(reason);
    return undefined;
  };
  for (const certain of [true, false]) {
    for (const work of facts.work) {
      if (isCertain(work) !== certain) continue;
      const decision = consider(
        nameOf(work),
        judge(work, facts),
        work.loopSince ?? work.heard?.lastAt ?? work.startedAt,
      );
      if (decision) return decision;
    }
  }
  if (facts.busy() !== 'sure') return { unfinished };
  const until = since + WAIT.sign[facts.shown() === 'content' ? 'shown' : 'missing'];
  return consider({ kind: 'busy sign' }, { until, named: true }, since) ?? { unfinished };
}

/** What the network journal knows once the trackers are quiet. */
export interface QuietFacts {
  changed: boolean;
  sent: 'nothing' | 'read' | 'write';
  /** A socket or an event stream on which the server could push the outcome. */
  channel: 'open' | 'unknown' | 'none';
}

/** How long to wait for an outcome that no known work leads to. */
export function lateOutcomeMs({ changed, sent, channel }: QuietFacts): number {
  if (sent !== 'write') return changed || sent === 'read' ? 0 : WAIT.unseenWork;
  if (channel === 'open') return WAIT.push[changed ? 'shown' : 'missing'];
  return channel === 'unknown' && !changed ? WAIT.push.unknown : 0;
}
