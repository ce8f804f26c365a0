// Loads the extension into a launched browser, and switches it on as the user would.
import * as z from 'zod';
import { delay, ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { EXTENSION_ID, STORAGE_FORMAT } from '../../../protocol/release.ts';
import { type Endpoint, endpointSchema } from '../../../protocol/wire.ts';
import type { DebuggingPipe } from './debugging-pipe.ts';

/**
 * Runs in the options page: stores what the toggle stores, unless the settings are a newer Tabwire's,
 * and follows the status as that page does.
 */
const SWITCH_ON = `chrome.storage.local.get({ format: ${STORAGE_FORMAT} }).then(({ format }) =>
  format === ${STORAGE_FORMAT} && chrome.storage.local.set({ enabled: true })
).then(() => new Promise((resolve) => {
  chrome.runtime.connect({ name: 'ui' }).onMessage.addListener(({ body }) => {
    const host = body?.state?.host;
    if (host?.endpoint || host?.problem) resolve(host);
  });
}))`;

const WORKER_MS = 40_000;

const statusSchema = z.union([
  z.object({ endpoint: endpointSchema }),
  z.object({ problem: z.object({ title: z.string(), fix: z.string() }) }),
]);

/**
 * Chrome caches an extension's worker in the profile, and would run that old copy beside the files of a newer build.
 */
async function forgetWorker(pipe: DebuggingPipe): Promise<void> {
  const { targetId } = await pipe.send('Target.createTarget', { url: 'about:blank', background: true });
  const { sessionId } = await pipe.send('Target.attachToTarget', { targetId, flatten: true });
  const worker = { origin: `chrome-extension://${EXTENSION_ID}`, storageTypes: 'service_workers' };
  await pipe.send('Storage.clearDataForOrigin', worker, sessionId);
  await pipe.send('Target.closeTarget', { targetId });
}

/** Loads the extension, switches the bridge on and leaves the browser showing `url`. */
export async function switchOn(pipe: DebuggingPipe, extensionFolder: string, url?: URL): Promise<Endpoint> {
  await forgetWorker(pipe);
  const { id } = await pipe.send('Extensions.loadUnpacked', { path: extensionFolder });
  const optionsUrl = `chrome-extension://${id}/options.html`;
  const { targetId } = await pipe.send('Target.createTarget', { url: optionsUrl, background: true });
  const { sessionId } = await pipe.send('Target.attachToTarget', { targetId, flatten: true });
  const evaluate = async (expression: string): Promise<unknown> => {
    const params = { expression, awaitPromise: true, returnByValue: true };
    return (await pipe.send('Runtime.evaluate', params, sessionId)).result.value;
  };
  while (!(await evaluate('!!chrome.storage').catch(ignore))) await delay(10);
  const answer = await within(WORKER_MS, evaluate(SWITCH_ON).catch(ignore));
  if (!answer) {
    throw new TabwireError(
      "The browser has started, but Tabwire's extension does not answer. Start again, or name a new folder with --profile.",
    );
  }
  const status = statusSchema.parse(answer);
  if ('problem' in status) throw new TabwireError(`${status.problem.title} ${status.problem.fix}`);

  // The extension opened its options page too, as on any install.
  const { targetInfos } = await pipe.send('Target.getTargets');
  const blank = targetInfos.find((target) => target.type === 'page' && target.url === 'about:blank');
  if (url || !blank) await pipe.send('Target.createTarget', { url: url?.href ?? 'about:blank' });
  for (const target of targetInfos) {
    if (target.url === optionsUrl || (url && target === blank)) {
      await pipe.send('Target.closeTarget', { targetId: target.targetId });
    }
  }
  return status.endpoint;
}
