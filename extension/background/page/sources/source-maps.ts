// Which source map belongs to which script. Only the Debugger domain knows that for evaluated code.

import { AnyMap, decodedMappings, TraceMap } from '@jridgewell/trace-mapping';
import QuickLRU from 'quick-lru';
import { isLocalHost, isWebUrl, parseUrl } from '../../../../protocol/address.ts';
import { ignore } from '../../../../protocol/async.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../../protocol/limits.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { ParsedScript } from '../../cdp/debugging.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import { ProjectPaths } from '../../model/project-paths.ts';
import { followLines } from './follow-lines.ts';

const KEPT_MAPS = 16;

export class SourceMaps implements TabPlugin {
  readonly name = 'source maps';
  #version = '';
  project = new ProjectPaths();
  /** The newest script for each URL. */
  #scripts = new Map<string, ParsedScript>();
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

  /** The map of exactly this script, with the text of its sources. It is not cached. */
  wholeMapOf(view: TabView, script: ParsedScript): Promise<SourceMap | undefined> {
    return this.#load(view, script.url, script.mapUrl, script);
  }

  /** A dev server gives the map of its latest build, while the page may still run a bundle from an earlier one. */
  async #load(
    view: TabView,
    fileUrl: string,
    mapUrl: string | undefined,
    whole?: ParsedScript,
  ): Promise<SourceMap | undefined> {
    const url = parseUrl(fileUrl);
    const mayBeRebuilt = url && mapUrl && !mapUrl.startsWith('data:') && isLocalHost(url.hostname);
    const fetching = mayBeRebuilt ? fetchText(view, url).catch(ignore) : undefined;
    const map = await loadMap(view, fileUrl, mapUrl, !!whole);
    if (!map) return undefined;
    const served = await fetching;
    this.project.learnFromBundle(fileUrl, map.resolvedSources, served);
    if (!served) return map;
    if (!whole && !this.#scripts.has(fileUrl)) await this.lookUp(view, []);
    const script = whole ?? this.#scripts.get(fileUrl);
    // An inline script has its page's URL, so what was fetched for it is HTML.
    if (!script || script.length === served.length || /^\s*</.test(served)) return map;
    const running = await view.code.textOf(script);
    return running === served ? map : refitted(map, running, served);
  }
}

// Loading: a map is fetched from inside the page, so that none is read that the page itself could not read.

export type SourceMap = TraceMap;

const MAP_COMMENT = /[#@] sourceMappingURL=([^\s*'"]+)\s*(?:\*\/)?\s*$/;

/** Runs in the page's frame, and so can use nothing from outside itself. */
async function fetchInPage(url: string, maxBytes: number): Promise<string | null> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > maxBytes) controller.error();
      else controller.enqueue(chunk);
    },
  });
  return response.ok ? new Response(response.body?.pipeThrough(limit)).text() : null;
}

async function fetchText(view: TabView, url: URL): Promise<string | undefined> {
  if (url.protocol === 'data:')
    return url.href.length > MAX_SOURCE_MAP_BYTES * 1.4 ? undefined : (await fetch(url)).text();
  return isWebUrl(url) ? view.code.fetchInPage(url, fetchInPage, MAX_SOURCE_MAP_BYTES) : undefined;
}

/** For a script of a document that has gone, which the debugger no longer lists. */
async function mapUrlInScript(view: TabView, scriptUrl: string): Promise<string | undefined> {
  const url = parseUrl(scriptUrl);
  if (!url || !/\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(url.pathname)) return undefined;
  const script = (await fetchText(view, url)) ?? '';
  return MAP_COMMENT.exec(script.slice(Math.max(0, script.lastIndexOf(' sourceMappingURL=') - 1)))?.[1];
}

async function loadMap(
  view: TabView,
  fileUrl: string,
  given: string | undefined,
  withSources = false,
): Promise<SourceMap | undefined> {
  // Checked here because an inline map needs no request, which is where a blocked site is otherwise refused.
  if (view.isBlocked(fileUrl)) return undefined;
  const mapUrl = given ?? (await mapUrlInScript(view, fileUrl));
  const url = mapUrl ? (parseUrl(mapUrl) ?? parseUrl(mapUrl, fileUrl)) : undefined;
  const text = url && (await fetchText(view, url));
  if (!text) return undefined;
  // The sources' own text is most of a map, and is seldom needed.
  const map = JSON.parse(text.replace(/^\)\]\}'.*\n/, ''));
  return AnyMap(
    withSources ? map : { ...map, sourcesContent: undefined },
    url.protocol === 'data:' ? fileUrl : url.href,
  );
}

/**
 * Adapts the map of the script that is `served` now to the older one that is `running`. Changed lines get no mapping.
 */
function refitted(map: SourceMap, running: string, served: string): SourceMap {
  const lines = decodedMappings(map);
  const mappings = followLines(running.split('\n'), served.split('\n')).map((line) => lines[line ?? -1] ?? []);
  const { resolvedSources: sources, sourcesContent, names, ignoreList } = map;
  return new TraceMap({ version: 3, sources, sourcesContent, names, ignoreList, mappings });
}
