import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decide } from '../../extension/shared/waiting/decide.ts';
import { BUSY_SIGNS, PAGE_WORK, SHOWN } from '../../extension/shared/waiting/facts.ts';

const LIMIT = 5000;

/** Runs a fake clock until the wait ends. `workAt(now)` gives the open work, and `page` the other facts. */
function waited(workAt, page = {}) {
  for (let now = 0; ; now += 10) {
    const work = workAt(now).map((one) => ({ startedAt: 0, ...one }));
    const given = typeof page === 'function' ? page(now) : page;
    const facts = {
      now,
      work,
      progressAt: 0,
      changedAt: given.progressAt ?? 0,
      input: 'other',
      shown: 'content',
      ...given,
    };
    const { ending, open } = decide(facts, now >= LIMIT);
    if (ending) return [now, ending, ...open.map(({ kind }) => kind)];
  }
}

const none = () => [];
const open = (kind, more) => () => [{ kind, ...more }];
const endsAt = (end, kind, more) => (now) => (now < end ? [{ kind, ...more }] : []);
const timer = (ms, startedAt = 0) => endsAt(startedAt + ms, 'timer', { ms, startedAt });
const lastTurn = (ms, now) => now - (now % ms);
const loop = (ms, does) => (now) => {
  const startedAt = lastTurn(ms, now);
  return [{ kind: 'timer', ms, startedAt, loop: { since: 0, ...(does && { [does]: startedAt }) } }];
};
/** A page on which something new shows every `ms`, up to `end`. */
const progressing = (ms, end, more) => (now) => ({ progressAt: lastTurn(ms, Math.min(now, end)), ...more });
const [nothing, look, note] = ['nothing', 'look', 'note'].map((shown) => ({ shown }));
const load = { input: 'load' };
const advert = { newFrame: { since: 0, input: 'load', shown: 'nothing' } };

describe('when a wait ends, and how', () => {
  // biome-ignore format: a table
  test.each([
    ['no work', none, {}, 0, 'settled'],

    ['a slow read', endsAt(3000, 'read'), {}, 3000, 'settled'],
    ['a read that hangs under a note', open('read', { followsAnswer: true }), note, LIMIT, 'unfinished', 'read'],
    ['a long poll beside content', open('read'), {}, LIMIT, 'shown', 'read'],
    ['a long poll that follows the content', open('read', { followsAnswer: true }), {}, 1600, 'shown', 'read'],
    ['reads that follow the content, and add to it', open('read', { followsAnswer: true }), progressing(500, 2000), 3600, 'shown', 'read'],
    ['reads that follow the content, and change nothing', open('read', { followsAnswer: true }), progressing(500, LIMIT, { changedAt: 0 }), 1600, 'shown', 'read'],
    ['the same under a spinner', open('read', { followsAnswer: true }), { busy: 'possible' }, LIMIT, 'unfinished', 'read'],
    ['an answer that is still arriving', open('read', { isArriving: true }), {}, LIMIT, 'unfinished', 'read'],
    ['a write that hangs', open('write', { followsAnswer: true }), {}, LIMIT, 'unfinished', 'write'],
    ['a beacon that hangs', open('write', { isDoubtful: true }), {}, 500, 'shown', 'write'],
    ['a script that hangs', open('file'), {}, LIMIT, 'unfinished', 'file'],
    ['a picture that hangs, beside a counter', open('picture'), progressing(100, LIMIT), 500, 'shown', 'picture'],
    ['slow hydration', endsAt(3000, 'hydration'), load, 3000, 'settled'],

    ['a second step after content', timer(500), {}, 500, 'settled'],
    ['a timer that saves a draft', timer(510), {}, 0, 'shown', 'timer'],
    ['a second step after a note', timer(800), note, 800, 'settled'],
    ["a toast's end", timer(810), note, 0, 'shown', 'timer'],
    ['a debounce, beside the echo of the keys', timer(800), { input: 'typing' }, 800, 'settled'],
    ['a timer after a mere change of look', timer(1600), look, 1600, 'settled'],
    ['the same after typing', timer(1600), { ...look, input: 'typing' }, 0, 'shown', 'timer'],
    ['a longer one after a click', timer(1610), look, 0, 'shown', 'timer'],
    ['a timer while nothing shows', timer(4000), nothing, 4000, 'settled'],
    ['a timer under a disabled button', timer(4000), { busy: 'possible' }, 4000, 'settled'],
    ["a timer under a wizard's progress bar", timer(4000), { busy: 'part done' }, 0, 'shown', 'timer'],
    ['a time-out', timer(5010), {}, 0, 'settled'],
    ['different timers in a row that show nothing', (now) => timer(400, lastTurn(400, now))(now), {}, 800, 'shown', 'timer'],
    ['a short timer long after the last change', timer(100, 2000), {}, 2100, 'settled'],
    ['a frame that is never drawn', open('timer', { ms: 0 }), {}, 500, 'shown', 'timer'],
    ['an entrance', endsAt(1600, 'animation', { ms: 1600 }), {}, 1600, 'settled'],
    ['a slow fade', open('animation', { ms: 1610 }), {}, 0, 'shown', 'animation'],

    ['a blinking caret', loop(500, 'movedAt'), note, 0, 'shown', 'loop'],
    ['an idle loop', loop(20), {}, 120, 'shown', 'loop'],
    ['an idle loop beside a note that trails off', loop(20), { busy: 'possible' }, 120, 'shown', 'loop'],
    ['an idle loop while nothing shows', loop(20), nothing, LIMIT, 'unfinished', 'loop'],
    ['an endless animation', loop(20, 'movedAt'), {}, 1720, 'shown', 'loop'],
    ['a counter that stops', loop(100, 'wroteAt'), progressing(100, 2000), 2200, 'shown', 'loop'],
    ['a counter that goes on', loop(100, 'wroteAt'), progressing(100, LIMIT), LIMIT, 'unfinished', 'loop'],
    ['a stopwatch', loop(1000, 'wroteAt'), progressing(1000, LIMIT), 0, 'shown', 'loop'],
    ['a clock that a load starts', loop(100, 'wroteAt'), load, 0, 'settled'],
    ['a poll for a result', loop(300, 'askedAt'), note, 1600, 'shown', 'loop'],
    ['the same while the page says so', loop(300, 'askedAt'), { busy: 'possible' }, LIMIT, 'unfinished', 'loop'],

    ['a mute socket while nothing shows', open('socket'), nothing, LIMIT, 'unfinished', 'socket'],
    ['a mute socket beside content', open('socket'), {}, 500, 'shown', 'socket'],
    ['a socket that has answered', open('socket', { heardAt: 50 }), note, 800, 'shown', 'socket'],
    ['one whose answer shows', open('socket', { heardAt: 50 }), { ...note, progressAt: 50 }, 550, 'shown', 'socket'],
    ['one that has been silent while the page drew', open('socket', { heardAt: 50 }), progressing(100, 400), 550, 'shown', 'socket'],
    ['heartbeats on a socket', (now) => [{ kind: 'socket', startedAt: lastTurn(200, now) }], {}, 800, 'shown', 'socket'],
    ['bursts on a socket', open('socket'), progressing(300, 1800), 2300, 'shown', 'socket'],
    ['bursts without end', open('socket'), progressing(300, LIMIT), LIMIT, 'unfinished', 'socket'],
    ['a feed that a load opens', open('socket'), progressing(300, LIMIT, load), 1600, 'shown', 'socket'],
    ['a socket under a progress bar', open('socket'), { busy: 'part done' }, LIMIT, 'unfinished', 'socket'],
    ['a stream that speaks', (now) => [{ kind: 'stream', heardAt: Math.min(now, 2000) }], {}, 2500, 'shown', 'stream'],
    ['a worker that has answered', open('worker', { heardAt: 0 }), {}, 0, 'settled'],
    ['the same under a progress bar', open('worker', { heardAt: 0 }), { busy: 'part done' }, LIMIT, 'unfinished', 'worker'],

    ['an advert that is never quiet', open('socket', advert), {}, 2500, 'shown', 'socket'],
    ['a spinner with no known work', none, { busy: 'sure' }, 1600, 'unfinished', 'busy sign'],
    ['a click that does nothing', none, nothing, 100, 'settled'],
    ["a click that the page's own loop may draw", none, { ...nothing, pageTimerAt: 300 }, 400, 'settled'],
    ['a timer of unknown length', none, { ...note, unseenTimerAt: 0 }, 600, 'settled'],
    ['a lazy route that has not run yet', none, { ...nothing, scriptAt: 50 }, 1650, 'settled'],
    ['a write whose outcome may be pushed', none, { ...nothing, writtenAt: 50 }, 1650, 'settled'],
    ['the same once something shows', none, { writtenAt: 50 }, 150, 'settled'],

    ['wait_for, with a timer', timer(3000), { isResumed: true }, 3000, 'settled'],
    ['wait_for, with a socket', open('socket'), (now) => ({ isResumed: true, progressAt: now < 3000 ? 0 : 3000 }), 3500, 'shown', 'socket'],
  ])('%s', (_, workAt, page, ...expected) => {
    expect(waited(workAt, page)).toEqual(expected);
  });
});

describe('whatever the facts', () => {
  const time = fc.integer({ min: -1000, max: 6000 });
  const some = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys });
  const scene = {
    input: fc.constantFrom('load', 'typing', 'other'),
    shown: fc.constantFrom(...SHOWN),
    busy: fc.constantFrom(...BUSY_SIGNS),
  };
  const flag = fc.boolean();
  const work = some(
    {
      kind: fc.constantFrom(...PAGE_WORK, 'read', 'write', 'file', 'picture'),
      ...{ startedAt: time, heardAt: time, ms: fc.nat(LIMIT), followsAnswer: flag, isArriving: flag, isDoubtful: flag },
      loop: some({ since: time, wroteAt: time, movedAt: time, askedAt: time }, 'since'),
      newFrame: some({ ...scene, input: fc.constant('load'), since: time }, 'since', 'input', 'shown'),
    },
    'kind',
    'startedAt',
  );
  const times = {
    now: time,
    changedAt: time,
    progressAt: time,
    pageTimerAt: time,
    unseenTimerAt: time,
    scriptAt: time,
    writtenAt: time,
  };
  const facts = some(
    { ...scene, ...times, isResumed: flag, work: fc.array(work, { maxLength: 3 }) },
    ...['input', 'shown', 'now', 'changedAt', 'progressAt', 'work'],
  );
  const always = (holds) =>
    fc.assert(
      fc.property(facts, flag, (given, outOfTime) => void holds(given, decide(given, outOfTime), outOfTime)),
      { seed: 21, numRuns: 3000 },
    );

  test('a guess may shorten a wait, but never makes it settled', () =>
    always((given, { ending, open: named }) => {
      // These two are over by definition: a worker that has answered, and the clockwork that a page starts as it loads.
      const isOver = ({ kind, heardAt, startedAt, loop: turns, newFrame }) =>
        (kind === 'worker' && heardAt >= startedAt) || (turns && (newFrame ?? given).input === 'load');
      const left = given.work.filter((one) => !isOver(one));
      if (!ending || left.length === 0) return;
      expect(ending).not.toBe('settled');
      expect(named.length).toBeGreaterThanOrEqual(left.length);
    }));

  test('shown needs an outcome, no spinner, and no write of its own without an answer', () =>
    always((given, { ending }) => {
      if (ending !== 'shown') return;
      expect(given.shown).not.toBe('nothing');
      expect(given.busy).not.toBe('sure');
      expect(given.work.filter((one) => one.kind === 'write' && !one.isDoubtful && !one.loop && !one.newFrame)).toEqual(
        [],
      );
    }));

  test('a wait ends when its time is up, and its facts can be replayed from JSON', () =>
    always((given, decision, outOfTime) => {
      if (outOfTime) expect(decision.ending).toBeDefined();
      expect(decide(JSON.parse(JSON.stringify(given)), outOfTime)).toEqual(decision);
    }));
});
