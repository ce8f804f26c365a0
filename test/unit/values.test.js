import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { namesAround, parseLeniently } from '../../extension/background/features/logpoints/bindings.ts';
import { isSameFile, lineAfterEdit, parseLogpoint } from '../../extension/background/features/logpoints/syntax.ts';
import { profileOf } from '../../extension/background/features/profile/profile.ts';
import { timesIn } from '../../extension/background/features/profile/trace.ts';

describe('the variables that have their value at a position', () => {
  test.each([
    ['function f(a) { const b = 1; const c = a.§x; let d; }', 'a b f'],
    ['for (const { id, ...rest } of list) { var early = 1; §use(id); var late = 2; }', 'early id rest'],
    ['for (const item of §list) {}', ''],
    ['const run = () => { try {} catch (error) { §log(later) } }; const later = 1;', 'error later run'],
    ['let a = 1; { §use(); let a = 2; } function other(b) {}', 'other'],
  ])('%s', (code, ready) => {
    const { bindings } = namesAround(parseLeniently(code.replace('§', '')), code.indexOf('§'));
    const names = [...bindings].filter(([, { isReady }]) => isReady).map(([name]) => name);
    expect(names.sort().join(' ')).toBe(ready);
  });
});

describe('a logpoint', () => {
  test('is split at its own commas only', () => {
    const { file, line, expressions } = parseLogpoint('.\\src\\a b.ts:12 f(a, b), "x,y", this.#size // why');
    expect([file, line]).toEqual(['src/a b.ts', 12]);
    expect(expressions.map(({ text }) => text)).toEqual(['f(a, b)', '"x,y"', 'this.#size']);
  });

  test.each([
    ['a, b if a > 1', 'a > 1', 'a b'],
    ['if (a)', 'a', ''],
    ['"x if y", a.if if b', 'b', '"x if y" a.if'],
    ['(() => { if (a) return 1 })()', undefined, '(() => { if (a) return 1 })()'],
  ])('finds the condition of %s', (written, condition, values) => {
    const { expressions } = parseLogpoint(`a.ts:1 ${written}`);
    const texts = (wanted) =>
      expressions.filter(({ isCondition = false }) => isCondition === wanted).map(({ text }) => text);
    expect([texts(true)[0], texts(false).join(' ')]).toEqual([condition, values]);
  });

  test.each([
    'a.ts:1 a if',
    'a.ts:1 a if b, c',
    'a.ts',
    'a.ts:0 a',
    'a.ts:1 a]; [b',
    'a.ts:1 a].concat[b',
    'a.ts:1 await a',
    'a.ts:1 ...a',
    'a.ts:1 import.meta',
  ])('is refused as %s', (spec) => expect(() => parseLogpoint(spec)).toThrow(/is not a logpoint|has a syntax error/));

  test('names its file by whole names, from either end', () => {
    const given = ['cart.ts', 'src/cart.ts', '/home/a/shop/src/cart.ts', 'art.ts', 'lib/cart.ts'];
    expect(given.map((each) => isSameFile(each, 'src/cart.ts'))).toEqual([true, true, true, false, false]);
  });

  test('follows its line through any insertions, or is unbound', () => {
    const insertions = fc.array(fc.nat(20), { maxLength: 4 });
    fc.assert(
      fc.property(fc.nat(19), insertions, (line, places) => {
        const before = Array.from({ length: 20 }, (_, index) => `step(${index})`);
        const after = places.reduce((lines, at) => lines.toSpliced(at, 0, 'added()'), before);
        const found = lineAfterEdit(before, after, line);
        if (found !== undefined || places.length < 2) expect(after[found]).toBe(before[line]);
      }),
    );
  });
});

test("a profile charges libraries and forced layout to the app's function, and leaves Tabwire's own work out", () => {
  const node = (id, parent, functionName, url) => ({ id, parent, callFrame: { functionName, url, lineNumber: id } });
  const nodes = [
    node(1, 0, 'sort', 'app.js'),
    node(2, 1, 'clone', 'node_modules/lodash/a.js'),
    node(3, 0, 'read', 'tabwire-page.js'),
  ];
  const event = (name, ts, more) => ({ name, ts, pid: 1, tid: 1, id: '0x1', ...more });
  const data = { cpuProfile: { nodes, samples: [1, 1, 2, 3, 3] }, timeDeltas: [0, 10_000, 20_000, 40_000, 80_000] };
  const events = [
    event('Profile', 0),
    event('ProfileChunk', 1, { args: { data } }),
    event('Layout', 9000, { dur: 20_000 }),
  ];
  const profile = profileOf(timesIn(events), ({ url, name }) => ({ path: url, name, isLibrary: url !== 'app.js' }));
  expect(profile).toMatchObject({ appMs: 10, layoutMs: 20, libraries: [{ name: 'lodash', ms: 40 }] });
  expect(profile.functions).toMatchObject([{ place: { name: 'sort' }, ms: 70, libraryMs: 40, layoutMs: 20 }]);
});
