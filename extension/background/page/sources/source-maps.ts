// Which source map belongs to which script. Only the Debugger domain knows that for evaluated code,
// and it slows a page down, so it is held just for the moment of asking.
import QuickLRU from 'quick-lru';
import { ignore } from '../../../../protocol/async.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../../protocol/limits.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { TabFeature } from '../../cdp/features.ts';
import type { Session } from '../../cdp/session.ts';
import { loadMap, type SourceMap } from './load-map.ts';

const KEPT_MAPS = 16;

interface Script {
  url: string;
  /** Empty where it has no map. */
  mapUrl: string;
}

export class SourceMaps implements TabFeature {
  readonly name = 'source maps';
  #version = '';
  #mapUrls = new Map<string, string>();
  readonly #maps = new QuickLRU<string, Promise<SourceMap | undefined>>({ maxSize: KEPT_MAPS });
  readonly #listings = new Map<Session, Promise<Map<string, Script>>>();

  /** Drops what is kept if the tab's code has changed since. */
  static of(view: TabView): SourceMaps {
    const maps = view.use(SourceMaps);
    if (maps.#version !== view.codeVersion) maps.end();
    maps.#version = view.codeVersion;
    return maps;
  }

  end(agentId?: string): undefined {
    if (agentId) return;
    this.#mapUrls = new Map();
    this.#maps.clear();
  }

  /** A session's scripts by their ids. Chrome lists them only to the first who asks, so callers share the answer. */
  scripts(view: TabView, session: Session): Promise<Map<string, Script>> {
    const running = this.#listings.get(session);
    if (running) return running;
    const scripts = new Map<string, Script>();
    const stop = view.on('Debugger.scriptParsed', ({ scriptId, url, sourceMapURL: mapUrl = '' }, from) => {
      if (from === session && url) scripts.set(scriptId, { url, mapUrl });
    });
    const release = view.hold(session, 'Debugger');
    const listing = release().then(() => {
      stop();
      this.#listings.delete(session);
      return scripts;
    });
    this.#listings.set(session, listing);
    return listing;
  }

  /** Finds out where the maps of these scripts are. */
  async lookUp(view: TabView, urls: string[]): Promise<void> {
    const mapUrls = this.#mapUrls;
    if (urls.every((url) => mapUrls.has(url) || this.#maps.has(url))) return;
    const listings = await Promise.all(view.sessions.map((session) => this.scripts(view, session)));
    // Inline maps are the bulk of a dev server's scripts.
    let budget = MAX_SOURCE_MAP_BYTES / 4;
    for (const { url, mapUrl } of listings.flatMap((scripts) => [...scripts.values()])) {
      budget -= mapUrl.length;
      if (budget > 0 || urls.includes(url)) mapUrls.set(url, mapUrl);
    }
  }

  /** Undefined if the file has no map, or a broken one. */
  async mapOf(view: TabView, fileUrl: string, mapUrl = this.#mapUrls.get(fileUrl)): Promise<SourceMap | undefined> {
    if (mapUrl === '') return undefined;
    const map = this.#maps.get(fileUrl) ?? loadMap(view, fileUrl, mapUrl).catch(ignore);
    this.#maps.set(fileUrl, map);
    return map;
  }
}
