import { EventEmitter } from 'node:events';
import { afterEach, expect, test, vi } from 'vitest';
import { Sandboxes } from '../../host/src/script/sandboxes.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test("the time that a thread takes to start is not the script's", async () => {
  vi.useFakeTimers();
  const thread = Object.assign(new EventEmitter(), { postMessage() {}, unref() {}, terminate: vi.fn() });
  const Worker = new Proxy(class {}, { construct: () => thread });
  vi.spyOn(process, 'getBuiltinModule').mockReturnValue({ Worker });
  const ended = new Sandboxes(() => {}).run({ scriptId: 'one', timeoutMs: 1000 }, new AbortController().signal);
  await vi.advanceTimersByTimeAsync(5000);
  thread.emit('message', { hasBegun: true });
  await vi.advanceTimersByTimeAsync(1000);
  expect(thread.terminate).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(await ended).toEqual({ failure: { kind: 'loop' } });
  expect(thread.terminate).toHaveBeenCalled();
});
