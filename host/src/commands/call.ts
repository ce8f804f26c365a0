import type { ToolName } from '../../../protocol/tools.ts';
import { LocalHost } from '../control/client.ts';
import { finish } from '../shell/outcome.ts';
import { currentPlace } from '../workspace/place.ts';

export async function call(tool: ToolName, args: unknown, options: { browser?: string }): Promise<void> {
  const { peer } = await new LocalHost(options.browser).connect();
  finish(await peer.request('shellCall', { place: currentPlace(), tool, args }));
}
