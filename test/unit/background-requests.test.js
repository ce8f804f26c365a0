import { expect, test } from 'vitest';
import { BackgroundRequests } from '../../extension/background/observe/background-requests.ts';
import { REQUEST_MARKS } from '../../extension/shared/page-protocol.ts';

/** The verdicts on the requests of one document. Each is a tracked GET during an action, unless it says otherwise. */
function verdicts(...requests) {
  const background = new BackgroundRequests();
  return requests.map(({ mark, inAction = true, ...request }) =>
    background.judge(
      { method: 'GET', url: 'http://app.test/jobs', type: 'fetch', tracked: true, ...request },
      mark && { callFrames: [{ functionName: REQUEST_MARKS[mark] }] },
      inAction,
    ),
  );
}

const IDLE = { inAction: false };

test("an action's request is never polling, however often it or the page has sent it", () => {
  expect(verdicts({}, {}, {})).toEqual([undefined, undefined, undefined]);
  expect(verdicts(IDLE, IDLE, {})).toEqual([undefined, 'polling', undefined]);
});

test('what the page repeats by itself is polling, also during an action and with a cache buster', () => {
  const at = (time) => ({ mark: 'unrelated', url: `http://app.test/jobs?t=${time}` });
  expect(verdicts(at(1700000000), at(1700000500), at(2))).toEqual(['unrelated', 'polling', 'unrelated']);
});

test("without the tracker's word, a repeated read is polling, but a write or a document is not", () => {
  const third = (request) =>
    verdicts({ ...request, ...IDLE }, { ...request, ...IDLE }, { ...request, tracked: false })[2];
  expect([{}, { method: 'POST' }, { type: 'document' }].map(third)).toEqual(['polling', undefined, undefined]);
});

test('a ping and a fetch that is kept alive are beacons', () => {
  expect(verdicts({ type: 'ping', tracked: false }, { mark: 'beacon' })).toEqual(['beacon', 'beacon']);
});
