import { TabwireError } from '../../../protocol/errors.ts';
import { LocalHost } from '../control/client.ts';
import { savePicture } from '../state/pictures.ts';
import { currentWorkspace } from '../workspace/identify.ts';

export async function call(tool: string, args: unknown, options: { browser?: string }): Promise<void> {
  const scope = currentWorkspace();
  const { peer } = await new LocalHost(options.browser).connect();
  await peer.request('join', { agent: { id: `call:${scope.id}`, name: 'tabwire call', scope }, lingers: true });
  const { text, images = [], isError } = await peer.request('call', { tool, args });
  const output = [text, ...images.map(savePicture)].join('\n');
  if (isError) throw new TabwireError(output);
  console.log(output);
}
