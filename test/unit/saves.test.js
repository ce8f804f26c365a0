import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SaveReloader } from '../../host/src/workspace/reload-on-save.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** `written` names the file that the server writes during a load. `save` gives the reloads of the next minute. */
function project(written = () => undefined, loadMs = 100) {
  let loads = 0;
  const reload = async () => {
    loads++;
    await new Promise((resolve) => setTimeout(resolve, loadMs));
    const file = written(loads);
    if (file) saves.changed(file);
  };
  const saves = new SaveReloader(reload, async (files) => files);
  return async (file) => {
    const before = loads;
    saves.changed(file);
    await vi.advanceTimersByTimeAsync(60_000);
    return loads - before;
  };
}

test.each(['logs/access.log', 'db.sqlite3-wal', '.app.js.swp', '4913', 'app.js~', '.#app.js'])(
  '%s is no save',
  async (file) => expect(await project()(file)).toBe(0),
);

test.each([100, 5000])('a file that each load of %d ms writes stops counting', async (loadMs) => {
  const save = project(() => 'visits.txt', loadMs);
  expect([await save('app.js'), await save('visits.txt'), await save('app.js')]).toEqual([3, 0, 1]);
});

test('loads that each write another file do not loop', async () => {
  expect(await project((load) => `sessions/${load}`)('app.js')).toBe(3);
});

test('a save during a reload gets its own, and a source file never stops counting', async () => {
  expect(await project((load) => load === 1 && 'style.css')('app.js')).toBe(2);
  const save = project((load) => load <= 3 && 'app.js');
  expect([await save('app.js'), await save('app.js')]).toEqual([3, 1]);
});
