// A slow or missing network for one tab.
import { delay } from '../../../protocol/async.ts';
import type { Interceptor } from './interception.ts';
import type { Session } from './session.ts';

/** Latency in ms, then kilobits a second down and up. */
const NETWORKS = {
  online: [0, 0, 0],
  offline: [0, 0, 0],
  'slow-3g': [2000, 400, 400],
  'fast-3g': [560, 1440, 675],
  'slow-4g': [560, 1440, 675],
  'fast-4g': [165, 8100, 1350],
} as const;

const BYTES_PER_KILOBIT = 125;

type Network = keyof typeof NETWORKS;

export function throttleIn(session: Session, network: Network = 'online'): Promise<unknown> {
  const [latency, down, up] = NETWORKS[network];
  const throughput = {
    downloadThroughput: down * BYTES_PER_KILOBIT || -1,
    uploadThroughput: up * BYTES_PER_KILOBIT || -1,
  };
  return session.send('Network.emulateNetworkConditions', { offline: network === 'offline', latency, ...throughput });
}

/**
 * Chrome can only throttle a service worker as a whole, for the user's tabs too. So this tab's requests are held one by
 * one.
 */
export function throttleServiceWorker(network: Network = 'online'): Interceptor | undefined {
  if (network === 'online') return undefined;
  const [latency, down] = NETWORKS[network];
  return {
    patterns: [{ urlPattern: '*' }],
    order: 'last',
    replacesServer: true,
    onlyViaServiceWorker: true,
    answer({ requestId }, worker) {
      if (network === 'offline') worker.post('Fetch.failRequest', { requestId, errorReason: 'InternetDisconnected' });
      else worker.post('Fetch.continueRequest', { requestId, interceptResponse: true });
      return true;
    },
    answerResponse({ requestId, responseHeaders = [] }, worker) {
      const bytes = Number(responseHeaders.find(({ name }) => /^content-length$/i.test(name))?.value) || 0;
      const ms = latency + (down && (bytes * 8) / down);
      void delay(ms).then(() => worker.post('Fetch.continueRequest', { requestId }));
      return true;
    },
  };
}
