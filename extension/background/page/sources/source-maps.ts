// Which source map belongs to which script. Only the Debugger domain knows that for evaluated code.
import QuickLRU from 'quick-lru';
import { isLocalHost, parseUrl } from '../../../../protocol/address.ts';
import { ignore } from '../../../../protocol/async.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../../protocol/limits.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import type { Script } from '../../cdp/scripts.ts';
import { ProjectPaths } from '../../model/project-paths.ts';
import { fetchText, loadMap, refitted, type SourceMap } from './load-map.ts';

const KEPT_MAPS = 16;

export class SourceMaps implements TabPlugin {
  readonly name = 'source maps';
  #version = '';
  project = new ProjectPaths();
  /** By URL, the newest. */
  #scripts = new Map<string, Script>();
  readonly #maps = new QuickLRU<string, Promise<SourceMap | undefined>>({ maxSize: KEPT_MAPS });

  /** Drops what is kept if the tab's code has changed since. */
  static of(view: TabView): SourceMaps {
    const maps = view.use(SourceMaps);
    if (maps.#version !== view.code.version) maps.end();
    maps.#version = view.code.version;
    return maps;
  }

  end(agentId?: string): undefined {
    if (agentId) return;
    this.#scripts = new Map();
    this.project = new ProjectPaths();
    this.#maps.clear();
  }

  /** Finds out where the maps of these scripts are. */
  async lookUp(view: TabView, urls: string[]): Promise<void> {
    const [known, { project }] = [this.#scripts, this];
    if (known.size > 0 && urls.every((url) => known.has(url) || this.#maps.has(url))) return;
    const listings = await Promise.all(view.sessions.map((session) => view.code.scriptsIn(session)));
    // Inline maps are the bulk of a dev server's scripts.
    let budget = MAX_SOURCE_MAP_BYTES / 4;
    const all = listings.flat();
    for (const script of all.sort((a, b) => Number(b.scriptId) - Number(a.scriptId))) {
      const { url, mapUrl } = script;
      project.learnFromAddress(url, mapUrl);
      if (known.has(url)) continue;
      budget -= mapUrl.length;
      if (budget > 0 || urls.includes(url)) known.set(url, script);
    }
  }

  /** Undefined if the file has no map, or a broken one. */
  async mapOf(
    view: TabView,
    fileUrl: string,
    mapUrl = this.#scripts.get(fileUrl)?.mapUrl,
  ): Promise<SourceMap | undefined> {
    if (mapUrl === '') return undefined;
    const map = this.#maps.get(fileUrl) ?? this.#load(view, fileUrl, mapUrl).catch(ignore);
    this.#maps.set(fileUrl, map);
    return map;
  }

  /** For this very script, and with the text of its sources. It is not kept. */
  wholeMapOf(view: TabView, script: Script): Promise<SourceMap | undefined> {
    return this.#load(view, script.url, script.mapUrl, script);
  }

  /** A dev server gives the map of its latest build, while the page may still run a bundle from an earlier one. */
  async #load(
    view: TabView,
    fileUrl: string,
    mapUrl: string | undefined,
    whole?: Script,
  ): Promise<SourceMap | undefined> {
    const url = parseUrl(fileUrl);
    const mayBeRebuilt = url && mapUrl && !mapUrl.startsWith('data:') && isLocalHost(url.hostname);
    const fetching = mayBeRebuilt ? fetchText(view, url).catch(ignore) : undefined;
    const [map, served] = await Promise.all([loadMap(view, fileUrl, mapUrl, !!whole), fetching]);
    this.project.learnFromBundle(fileUrl, map?.resolvedSources ?? [], served);
    if (!map || !served) return map;
    if (!whole && !this.#scripts.has(fileUrl)) await this.lookUp(view, []);
    const script = whole ?? this.#scripts.get(fileUrl);
    // An inline script has its page's address.
    if (!script || script.length === served.length || /^\s*</.test(served)) return map;
    const running = await view.code.textOf(script);
    return running === served ? map : refitted(map, running, served);
  }
}
