// The stack in a dev server's error overlay, without what would mislead or bury the error.
import { ofDevServers } from '../../../shared/dev-servers.ts';

const HOSTS = ofDevServers('overlayHost').join();
const IS_OVERLAY_FRAME = !!frameElement?.matches(ofDevServers('overlayFrame').join());
const LIBRARY_FRAME = /^[ \t]*at .*node_modules[\\/].*\n?/gm;
const FRAME_POSITION = /^(\s*at .*?)\??:\d+:\d+(\)?)$/gm;

/** Any other text is given as it is. */
export function withoutStackNoise(node: Text): string {
  const { data } = node;
  // Its positions are those of generated code. The console has the right ones.
  if (IS_OVERLAY_FRAME) return data.replace(LIBRARY_FRAME, '').replace(FRAME_POSITION, '$1$2');
  const root = data.includes('node_modules') && node.getRootNode();
  return root instanceof ShadowRoot && root.host.matches(HOSTS) ? data.replace(LIBRARY_FRAME, '') : data;
}
