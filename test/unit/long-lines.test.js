import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { refusingLongLines } from '../../host/src/mcp/long-lines.ts';
import { tabwireMcp } from '../support/agent.ts';
import { freshUser, scratch } from '../support/processes.ts';

const MAX = 600;
const request = fc
  .record({
    id: fc.oneof(fc.nat(), fc.uuid()),
    length: fc.nat(3 * MAX),
    order: fc.shuffledSubarray(['jsonrpc', 'id', 'method', 'params'], { minLength: 4 }),
  })
  .map(({ id, length, order }) => {
    const fields = {
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { a: 1, id: 7, text: 'x'.repeat(length), b: { c: 1, id: 8 } },
    };
    return { id, line: `${JSON.stringify(Object.fromEntries(order.map((key) => [key, fields[key]])))}\n` };
  });

test('short lines pass whole, and each long one is answered under its own id, however they are cut', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(request), fc.integer({ min: 1, max: 3000 }), async (requests, size) => {
      const chunks =
        requests
          .map(({ line }) => line)
          .join('')
          .match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
      const answered = [];
      const filter = refusingLongLines((line) => answered.push(JSON.parse(line).id), MAX);
      const passed = await Readable.from(chunks).pipe(filter).toArray();
      expect(passed.map(String)).toEqual(requests.map(({ line }) => line).filter(({ length }) => length <= MAX));
      expect(answered).toEqual(requests.filter(({ line }) => line.length > MAX).map(({ id }) => id));
    }),
  );
});

test('tabwire mcp refuses a request over 10 MiB, and answers the next', async () => {
  const agent = await tabwireMcp([], { env: freshUser(), cwd: scratch() });
  await expect(agent.raw('evaluate', { expression: 'x'.repeat(11 * 2 ** 20) })).rejects.toThrow(
    /over 10 MiB. Send less/,
  );
  expect((await agent.client.listTools()).tools).not.toHaveLength(0);
  await agent.close();
});
