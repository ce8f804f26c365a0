// Chrome keeps no body that the page does not read, and a failure's body is what explains it. So a copy is read.
import { builtIn } from '../../shared/inert.ts';
import { clearOwnTimer, ownTimer } from './timers.ts';
import { finish, start, type TrackedWork } from './work.ts';

const MAX_BYTES = 64 * 1024;
/** The connection cannot close while the copy is open, even if the page cancels its own stream. */
const MAX_MS = 200;

const statusOf = builtIn(Response.prototype, 'status');
const clone = builtIn(Response.prototype, 'clone');
const bodyOf = builtIn(Response.prototype, 'body');
const readerOf = builtIn(ReadableStream.prototype, 'getReader');
const read = builtIn(ReadableStreamDefaultReader.prototype, 'read');
const cancel = builtIn(ReadableStreamDefaultReader.prototype, 'cancel');

export async function drainErrorBody(response: unknown, request: TrackedWork): Promise<void> {
  const reader = (statusOf(response) ?? 0) >= 400 && readerOf(bodyOf(clone(response)));
  if (!reader) return;
  const stop = async () => {
    try {
      await cancel(reader);
    } catch {
      // The page aborted it.
    }
  };
  // The body may come well after the status, and the reply must have it.
  const work = start('task', 'error body', {}, request);
  const timer = ownTimer(stop, MAX_MS);
  try {
    for (let bytes = 0; bytes < MAX_BYTES; ) bytes += (await read(reader))?.value?.length ?? MAX_BYTES;
  } catch {
    // The page aborted it.
  }
  clearOwnTimer(timer);
  finish(work);
  await stop();
}
