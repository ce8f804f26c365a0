import { expect, test } from 'vitest';
import { withProgress } from '../../host/src/mcp/progress.ts';

test.each([
  ['takes progress', { progressToken: 1 }],
  ['takes none', undefined],
])('a wait is 50 s at most for a client that %s', async (_, _meta) => {
  const run = async ({ timeoutMs }) => ({ text: `${timeoutMs}` });
  const waits = (timeoutMs) => withProgress({ _meta }, 'wait_for', { timeoutMs }, run);
  expect(await waits(120_000)).toEqual({ text: '50000' });
  expect(await waits(20_000)).toEqual({ text: '20000' });
});
