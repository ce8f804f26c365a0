// `tabwire setup` replaces an unpacked extension's files, and Chrome goes on running the old worker beside them.
// It does so even after a restart, and even if the version has changed.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { ignore } from '../../../protocol/async.ts';
import { BUILD } from '../../../protocol/release.ts';
import { writeStoredState } from '../../shared/stored-state.ts';

const manifestSchema = z.object({ version: z.string(), version_name: z.string().optional() });

/** Reloads the extension if its folder holds another build than the one that runs. */
export async function reloadIfReplaced(): Promise<void> {
  const file = await fetch('/manifest.json')
    .then((response): Promise<unknown> => response.json())
    .catch(ignore);
  const manifest = manifestSchema.safeParse(file).data;
  const onDisk = manifest?.version_name ?? manifest?.version;
  if (!onDisk || onDisk === BUILD) return;
  // A folder that is half updated would otherwise be reloaded for ever.
  const update = `${BUILD} to ${onDisk}`;
  if ((await browser.storage.local.get('reloadedFor')).reloadedFor === update) return;
  if (await writeStoredState({ reloadedFor: update })) browser.runtime.reload();
}
