// Which source map belongs to which script. Only the Debugger domain knows that for evaluated code,
// and it slows a page down, so it is switched on just for the moment of asking.
import { ignore } from '../../../protocol/async.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../protocol/limits.ts';
import type { Session } from '../tab/cdp.ts';
import type { Tab } from '../tab/tab.ts';
import type { SourceMap } from './maps.ts';

export interface Sources {
  documents: number;
  /** By script URL: its map's URL, or empty where it has none. */
  mapUrls: Map<string, string>;
  maps: Map<string, Promise<SourceMap | undefined>>;
}

const known = new WeakMap<Tab, Sources>();

export function sourcesOf(tab: Tab): Sources {
  const { documents } = tab.loading;
  const earlier = known.get(tab);
  const sources = earlier?.documents === documents ? earlier : { documents, mapUrls: new Map(), maps: new Map() };
  known.set(tab, sources);
  return sources;
}

/** Call when scripts may have changed under the same URLs. */
export function forgetSources(tab: Tab): void {
  known.delete(tab);
}

/** The URLs of a session's scripts by their ids. Their maps' URLs are noted on the way. */
export async function listScripts(tab: Tab, session: Session, wanted: string[] = []): Promise<Map<string, string>> {
  const { mapUrls } = sourcesOf(tab);
  const urls = new Map<string, string>();
  // Inline maps are the bulk of a dev server's scripts.
  let room = MAX_SOURCE_MAP_BYTES / 4;
  const stop = tab.connection.on('Debugger.scriptParsed', ({ scriptId, url, sourceMapURL = '' }, from) => {
    if (from !== session || !url) return;
    urls.set(scriptId, url);
    room -= sourceMapURL.length;
    if (room > 0 || wanted.includes(url)) mapUrls.set(url, sourceMapURL);
  });
  session.post('Debugger.enable', { maxScriptsCacheSize: 0 });
  await session.send('Debugger.disable').catch(ignore).finally(stop);
  return urls;
}
