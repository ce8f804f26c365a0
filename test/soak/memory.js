import { EXTENSION } from '../support/user.ts';

export function workerHeapMb(user) {
  return user.within(`${EXTENSION}/background.js`, async (send) => {
    await send('HeapProfiler.collectGarbage');
    return (await send('Runtime.getHeapUsage')).usedSize / 1e6;
  });
}
