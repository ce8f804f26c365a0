// Loads source maps. They are fetched from inside the page, so that none is read that the page itself could not read.
import { AnyMap, decodedMappings, TraceMap } from '@jridgewell/trace-mapping';
import { isWebUrl, parseUrl } from '../../../../protocol/address.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../../protocol/limits.ts';
import type { TabView } from '../../access/tab-view.ts';
import { followLines } from '../../model/follow-lines.ts';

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

export async function fetchText(view: TabView, url: URL): Promise<string | undefined> {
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

export async function loadMap(
  view: TabView,
  fileUrl: string,
  given: string | undefined,
  withSources = false,
): Promise<SourceMap | undefined> {
  // An inline map needs no request, so nothing else would keep it back.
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

/** Makes a map of the script as it is `served` now fit the one that is `running`. Lines that have changed map to nothing. */
export function refitted(map: SourceMap, running: string, served: string): SourceMap {
  const lines = decodedMappings(map);
  const mappings = followLines(running.split('\n'), served.split('\n')).map((line) => lines[line ?? -1] ?? []);
  const { resolvedSources: sources, sourcesContent, names, ignoreList } = map;
  return new TraceMap({ version: 3, sources, sourcesContent, names, ignoreList, mappings });
}
