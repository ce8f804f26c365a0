// Loads source maps. They are fetched from inside the page, so that none is read that the page itself could not read.
import { AnyMap, type TraceMap } from '@jridgewell/trace-mapping';
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../protocol/limits.ts';
import type { Tab } from '../tab/tab.ts';
import { sourcesOf } from './scripts.ts';

export type SourceMap = TraceMap;

const KEPT_MAPS = 24;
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

async function fetchText(tab: Tab, url: URL): Promise<string | undefined> {
  if (url.protocol === 'data:')
    return url.href.length > MAX_SOURCE_MAP_BYTES * 1.4 ? undefined : (await fetch(url)).text();
  if (!isWebUrl(url)) return undefined;
  const frames = await chrome.webNavigation.getAllFrames({ tabId: tab.id });
  const frameId = frames?.find((frame) => parseUrl(frame.url)?.origin === url.origin)?.frameId ?? 0;
  tab.journal.network.expectOwnRequest(url.href);
  const target = { tabId: tab.id, frameIds: [frameId] };
  const [fetched] = await chrome.scripting.executeScript({
    target,
    func: fetchInPage,
    args: [url.href, MAX_SOURCE_MAP_BYTES],
    injectImmediately: true,
  });
  return fetched?.result ?? undefined;
}

/** For a script of a document that has gone, which the debugger no longer lists. */
async function mapUrlInScript(tab: Tab, scriptUrl: string): Promise<string | undefined> {
  const url = parseUrl(scriptUrl);
  if (!url || !/\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(url.pathname)) return undefined;
  const script = (await fetchText(tab, url)) ?? '';
  return MAP_COMMENT.exec(script.slice(Math.max(0, script.lastIndexOf(' sourceMappingURL=') - 1)))?.[1];
}

async function load(tab: Tab, fileUrl: string, given: string | undefined): Promise<SourceMap | undefined> {
  const mapUrl = given ?? (await mapUrlInScript(tab, fileUrl));
  const url = mapUrl ? (parseUrl(mapUrl) ?? parseUrl(mapUrl, fileUrl)) : undefined;
  const text = url && (await fetchText(tab, url));
  if (!text) return undefined;
  // The sources' own text is most of a map, and is not needed.
  const map = JSON.parse(text.replace(/^\)\]\}'.*\n/, ''));
  return AnyMap({ ...map, sourcesContent: undefined }, url.protocol === 'data:' ? fileUrl : url.href);
}

/** Undefined if the file has no map, or a broken one. */
export function mapOf(
  tab: Tab,
  fileUrl: string,
  mapUrl = sourcesOf(tab).mapUrls.get(fileUrl),
): Promise<SourceMap | undefined> {
  if (mapUrl === '') return Promise.resolve(undefined);
  const { maps } = sourcesOf(tab);
  const map = maps.get(fileUrl) ?? load(tab, fileUrl, mapUrl).catch(ignore);
  maps.delete(fileUrl);
  maps.set(fileUrl, map);
  if (maps.size > KEPT_MAPS) maps.delete(maps.keys().next().value ?? '');
  return map;
}
