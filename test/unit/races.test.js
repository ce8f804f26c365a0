import { expect, test } from 'vitest';
import { markOvertaken } from '../../extension/background/model/request.ts';

const get = (id, path, startedAt, ms) => {
  return {
    id,
    url: `http://localhost${path}`,
    method: 'GET',
    type: 'fetch',
    status: 200,
    initiator: [],
    startedAt,
    ms,
  };
};

test.each([
  ['/search?q=t', '/search?q=te', 10, true],
  ['/list?sort=name', '/list?sort=date', 200, true],
  ['/cart', '/cart', 200, true],
  ['/api/users', '/api/orders', 200, false],
  ['/items?page=1', '/items?page=2', 200, false],
  ['/data?kind=users', '/data?kind=orders', 1, false],
])('%s, overtaken by %s sent %i ms later, is a race: %s', (first, second, after, isRace) => {
  const [slow] = markOvertaken([get(1, first, 0, 500), get(2, second, after, 20)]);
  expect(slow.overtakenBy).toBe(isRace ? 2 : undefined);
});
