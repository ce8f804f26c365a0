// How long export_test waits for asserted numbers to tick, on a fake clock and a page of one outcome.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { finishNotes, withNotes } from '../../extension/content/page/spec/notes.ts';

const page = vi.hoisted(() => ({ element: { isConnected: true, textContent: '' }, steps: 0 }));

vi.mock('../../extension/content/page/dom.ts', () => ({
  unshadowed: (element) => element,
  pause: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
// These need a document, and have no part in the wait.
vi.mock('../../extension/content/page/ids.ts', () => ({}));
vi.mock('../../extension/content/page/names.ts', () => ({}));
vi.mock('../../extension/content/page/spec/aria.ts', () => ({}));
vi.mock('../../extension/content/page/spec/found.ts', () => ({}));
vi.mock('../../extension/content/page/spec/locate.ts', () => ({}));
vi.mock('../../extension/content/page/spec/targets.ts', () => ({ useOf() {} }));
vi.mock('../../extension/content/page/spec/unprompted.ts', () => ({ forgetWriters() {} }));
vi.mock('../../extension/content/page/watcher.ts', () => ({
  onMutations() {},
  onStop() {},
  reader: { lines: () => [] },
}));
vi.mock('../../extension/content/page/spec/outcomes.ts', () => {
  const outcomes = () => [{ element: page.element }];
  return { outcomesOfArrival: outcomes, outcomesOfChange: outcomes };
});

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal('window', {}).stubGlobal('top', {});
});
afterEach(() => vi.useRealTimers().unstubAllGlobals());

async function stepShows(text) {
  page.element.textContent = text;
  const [cue, notes] = [{ step: ++page.steps, hasActed: true }, {}];
  for (const method of ['takeChanges', 'noteOutcomes']) await withNotes(method, [], cue, notes, () => {});
  expect(notes.fault).toBeUndefined();
}

async function exportWaitMs() {
  const start = performance.now();
  const finishing = withNotes('finishNotes', [], { step: ++page.steps }, {}, finishNotes);
  await vi.runAllTimersAsync();
  await finishing;
  return performance.now() - start;
}

test.each([
  ['3 items', 0, 1200],
  ['3 items', 500, 700],
  ['3 items', 1200, 0],
  ['Saved', 0, 0],
])('after %j and %i idle ms, an export waits %i ms, and the next not at all', async (text, idleMs, waitMs) => {
  await stepShows(text);
  vi.advanceTimersByTime(idleMs);
  expect([await exportWaitMs(), await exportWaitMs()]).toEqual([waitMs, 0]);
});

test('idle time before the last step does not count', async () => {
  await stepShows('3 items');
  vi.advanceTimersByTime(5000);
  await stepShows('4 items');
  expect(await exportWaitMs()).toBe(1200);
});
