import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decide, lateOutcomeMs } from '../../extension/shared/waiting/decide.ts';
import { WORK_KINDS } from '../../extension/shared/waiting/facts.ts';

const START = 100_000;
const NEVER = Number.NEGATIVE_INFINITY;
const LIMIT_MS = 5000;

/** Runs a fake clock until the wait ends. `workAt(ms, now)` gives the work that is open `ms` after the input. */
function waited(workAt, { shown = 'content', busy, input = 'other', resumedAt, outcomeAt, answers } = {}) {
  for (let ms = 0; ; ms += 10) {
    const now = START + ms;
    const work = workAt(ms, now).map((one) => ({ startedAt: START, ...one }));
    const doneAt = work.flatMap(({ progress }) => [progress?.wroteAt ?? START, progress?.askedServerAt ?? START]);
    const facts = {
      now,
      since: START,
      progressAt: Math.max(START, ...doneAt),
      input,
      resumedAt,
      outcomeAt,
      answers,
      work,
    };
    const { until, unfinished } = decide({ ...facts, shown: () => shown, busy: () => busy }, ms >= LIMIT_MS);
    if (until === undefined) return { ms, open: unfinished.map(({ kind }) => kind) };
  }
}

const timer = (due, more) => (ms) => (ms < due ? [{ kind: 'timer', ms: due, ...more }] : []);
const loop = (turn, does) => (ms, now) => {
  const startedAt = now - (ms % turn);
  const progress = { wroteAt: NEVER, restyledAt: NEVER, askedServerAt: NEVER, [does]: startedAt };
  return [{ kind: 'timer', ms: turn, startedAt, loopSince: START, progress }];
};
/** A socket whose messages come at these times, and each of which shows. */
const socket = (times) => (ms) => {
  const past = times.filter((at) => at <= ms).map((at) => START + at);
  const longestGap = Math.max(0, ...past.slice(1).map((at, index) => at - past[index]));
  const heard = past.length ? { firstAt: past[0], lastAt: past.at(-1), longestGap } : undefined;
  return [{ kind: 'socket', heard, progress: { wroteAt: past.at(-1) ?? NEVER } }];
};
const every = (gap, count) => Array.from({ length: count }, (_, index) => 50 + index * gap);

describe('how long an action waits, at least and at most', () => {
  test.each([
    ['no work', () => [], {}, 0, 0, []],
    ['a debounce', timer(300), { shown: 'note', input: 'typing' }, 300, 300, []],
    ['a debounce whose function has been idle', timer(300, { idleRuns: 3 }), { input: 'typing' }, 300, 300, []],
    ['a long timer with nothing shown', timer(2000), { shown: 'nothing' }, 2000, 2000, []],
    ['a long timer under a spinner', timer(4000), { busy: 'possible' }, 4000, 4000, []],
    ["a toast's end", timer(4000), { shown: 'note' }, 0, 0, []],
    ['a timer that may be a second step', timer(1200), {}, 0, 0, ['timer']],
    ['a timer set before the outcome', timer(500), { outcomeAt: START + 1 }, 500, 500, []],
    ['a timer set after the outcome', timer(500), { outcomeAt: START - 1 }, 0, 0, ['timer']],
    ['a debounce set after the outcome', timer(300), { outcomeAt: START - 1 }, 300, 300, []],
    ['a timer set after a mere note', timer(500), { outcomeAt: START - 1, shown: 'note' }, 500, 500, []],
    ['a timer that has never done anything', timer(400, { idleRuns: 3 }), {}, 0, 0, []],
    ['a short timer that has been idle twice', timer(300, { idleRuns: 2 }), { shown: 'note' }, 300, 300, []],
    ['a short timer that is always idle', timer(300, { idleRuns: 4 }), { shown: 'note' }, 0, 0, []],
    ['a blinking caret', loop(500, 'restyledAt'), { shown: 'note' }, 0, 0, []],
    ['the end of a ripple', timer(550, { endsRipple: true }), {}, 0, 0, []],
    ['a caret before its first blink', timer(530, { isInterval: true }), {}, 0, 0, []],
    ['an idle loop', loop(20), {}, 0, 0, []],
    ['an idle loop with nothing shown', loop(20), { shown: 'nothing' }, 1000, 1500, []],
    ['an endless animation', loop(20, 'restyledAt'), {}, 1000, 1500, []],
    ['an endless counter', loop(100, 'wroteAt'), {}, 3000, 4000, ['loop']],
    ['a clock that a load starts', loop(100, 'wroteAt'), { input: 'load' }, 0, 0, []],
    ['a poll for a result', loop(300, 'askedServerAt'), { shown: 'note' }, 2000, 3000, ['loop']],
    ['a request that hangs', () => [{ kind: 'request' }], {}, LIMIT_MS, LIMIT_MS, ['request']],
    [
      'the last of many requests of a load',
      () => [{ kind: 'request' }],
      { input: 'load', answers: 9 },
      800,
      900,
      ['request'],
    ],
    [
      'the same under a spinner',
      () => [{ kind: 'request' }],
      { input: 'load', answers: 9, busy: 'possible' },
      LIMIT_MS,
      LIMIT_MS,
      ['request'],
    ],
    ['the only request of a load', () => [{ kind: 'request' }], { input: 'load' }, LIMIT_MS, LIMIT_MS, ['request']],
    ['a long poll', () => [{ kind: 'request', repeats: true }], {}, 0, 800, ['request']],
    ['a socket that owes an answer', socket([]), { shown: 'nothing' }, 800, 1000, ['socket']],
    ['a socket that need not answer', socket([]), {}, 0, 500, []],
    ['one answer on a socket', socket([50]), {}, 50, 500, []],
    ['bursts on a socket', socket(every(300, 6)), {}, 1550, 2100, []],
    ['bursts without end', socket(every(300, 99)), {}, 3000, 4100, ['socket']],
    ['a silent socket under a progress bar', socket([50]), { busy: 'part done' }, 500, 1100, ['socket']],
    ['a progress bar alone', timer(4000), { busy: 'part done' }, 0, 0, []],
    ['a ticker', () => [{ kind: 'socket', isChatty: true }], {}, 50, 100, []],
    ['a socket that seems idle', () => [{ kind: 'socket', idleRuns: 5 }], {}, 50, 100, []],
    ['an animation', () => [{ kind: 'animation', ms: 400 }], {}, 400, 650, []],
    ['a toast that can be read', () => [{ kind: 'animation', ms: 400, showsToast: () => true }], {}, 0, 0, []],
    ['a shared worker that a load greets', () => [{ kind: 'worker' }], { input: 'load' }, 0, 300, []],
    ['a spinner with no known work', () => [], { busy: 'sure', shown: 'note' }, 1500, 2000, ['busy sign']],
    ['what a wait_for takes up', timer(1200), { resumedAt: START }, 1200, 1200, []],
  ])('%s', (_, workAt, page, least, most, open) => {
    const result = waited(workAt, page);
    expect(result.open).toEqual(open);
    expect(result.ms).toBeGreaterThanOrEqual(least);
    expect(result.ms).toBeLessThanOrEqual(most);
  });
});

test('once the outcome shows, only requests, files, hydration, animations and tasks keep a reply for over a second', () => {
  const kinds = WORK_KINDS.filter(
    (kind) => !['request', 'file', 'hydration', 'animation', 'task', 'connection'].includes(kind),
  );
  const piece = fc.record({ kind: fc.constantFrom(...kinds), ms: fc.nat(60_000), idleRuns: fc.nat(3) });
  const timed = (one) => (one.kind === 'timer' ? one : { ...one, ms: undefined });
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), fc.constantFrom('note', 'content'), (pieces, shown) => {
      const workAt = (ms) => pieces.map(timed).filter((one) => one.ms === undefined || ms < one.ms);
      expect(waited(workAt, { shown }).ms).toBeLessThanOrEqual(1000);
    }),
    { seed: 12 },
  );
});

test('an outcome that no work leads to is awaited only where one could still come', () => {
  expect(lateOutcomeMs({ changed: true, sent: 'nothing', channel: 'open' })).toBe(0);
  expect(lateOutcomeMs({ changed: false, sent: 'nothing', channel: 'none' })).toBe(100);
  expect(lateOutcomeMs({ changed: false, sent: 'write', channel: 'open' })).toBe(1000);
  expect(lateOutcomeMs({ changed: false, sent: 'write', channel: 'none' })).toBe(0);
});
