import { expect, test, vi } from 'vitest';

test("a huge object's keys are listed once, however often it is logged, and again when its first keys change", async () => {
  const keys = vi.spyOn(Object, 'keys');
  Error.isError ??= (value) => value instanceof Error;
  // Only Chrome's stacks tell a proxy, and there is none here.
  vi.doMock('../../extension/shared/inert.ts', async (original) => ({
    ...(await original()),
    mayBeProxy: () => false,
  }));
  const { describeLogged } = await import('../../extension/shared/describe-logged.ts');
  const huge = Object.fromEntries(Array.from({ length: 10_000 }, (_, index) => [`k${index}`, index]));
  const listings = () => keys.mock.calls.filter(([object]) => object === huge).length;
  const text = () => describeLogged(huge, 12, {});

  expect(text()).toBe('{k0: 0, k1: 1… (9998 more entries)');
  huge.k0 = 7;
  expect([text(), listings()]).toEqual(['{k0: 7, k1: 1… (9998 more entries)', 1]);
  delete huge.k0;
  expect([text(), listings()]).toEqual(['{k1: 1, k2: 2… (9997 more entries)', 2]);
});
