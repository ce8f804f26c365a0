// Turns positions in served scripts into places in the developer's own files.
import { isIgnored, LEAST_UPPER_BOUND, originalPositionFor } from '@jridgewell/trace-mapping';
import { within } from '../../../../protocol/async.ts';
import { DEV_COMPILED } from '../../../shared/dev-servers.ts';
import type { TabView } from '../../access/tab-view.ts';
import { isLibrary, ProjectPaths } from '../../model/project-paths.ts';
import type { ScriptPosition, SourcePlace } from '../../model/stack.ts';
import type { SourceMap } from './source-maps.ts';
import { SourceMaps } from './source-maps.ts';

/** A reply waits this long for source maps. One that arrives later is cached for the next reply. */
export const MAPPING_MS = 2000;
const MAX_FILES = 20;
/** Past this column, unmapped code is probably minified into one line, so the column is given too. */
const LONG_LINE_CHARS = 300;
const SOURCE_EXTENSION = /\.(?:[cm]?ts|[jt]sx|vue|svelte|astro|mdx|s[ac]ss|less)(?:\?|$)/;
/** These addresses have a source file's name, but serve its compiled code. */
const COMPILED = new RegExp(`${DEV_COMPILED.source}|${SOURCE_EXTENSION.source}`);

export type PositionMapper = (position: ScriptPosition) => SourcePlace;

function original(
  map: SourceMap | undefined,
  { line, column }: ScriptPosition,
): { source: string; line: number; ignored: boolean } | undefined {
  if (!map) return undefined;
  try {
    const needle = { line: line + 1, column: Math.max(column, 0) };
    const before = originalPositionFor(map, needle);
    const found = before.source === null ? originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND }) : before;
    return found.source === null
      ? undefined
      : { source: found.source, line: found.line, ignored: isIgnored(map, found.source) };
  } catch {
    return undefined;
  }
}

/** The line is left out if it would be a line of compiled code under the name of a source file. */
export function sourcePlaceOf(
  position: ScriptPosition,
  map: SourceMap | undefined,
  pageUrl: string | undefined,
  project = new ProjectPaths(),
): SourcePlace {
  const mapped = original(map, position);
  const source = mapped?.source ?? position.url;
  const isAsServed = !map && !COMPILED.test(position.url) && !position.isOutdated;
  return {
    path: project.pathOf(source, pageUrl),
    line: isAsServed ? position.line + 1 : position.isOutdated ? undefined : mapped?.line,
    column: isAsServed && position.column > LONG_LINE_CHARS ? position.column + 1 : undefined,
    name: position.name,
    isLibrary: !!mapped?.ignored || isLibrary(source),
  };
}

/**
 * Loads the maps that these positions need. A library's map is loaded only if it is among `libraries`. In a tab that is
 * not attached or cannot answer, positions stay unmapped.
 */
export async function positionMapper(
  view: TabView,
  positions: ScriptPosition[],
  libraries: string[] = [],
): Promise<PositionMapper> {
  const maps = new Map<string, SourceMap | undefined>();
  const own = [...new Set(positions.map(({ url }) => url))].filter((url) => !isLibrary(url));
  const urls = [...own.slice(0, MAX_FILES), ...libraries];
  const load = async (known: SourceMaps) => {
    await known.lookUp(view, urls);
    await Promise.all(urls.map(async (url) => maps.set(url, await known.mapOf(view, url))));
  };
  const pageUrl = view.hasPage ? view.top.url : view.info.url;
  const known = view.hasPage && positions.length > 0 ? SourceMaps.of(view) : undefined;
  if (known && !view.dialog && !view.loading.fetching && urls.length > 0) await within(MAPPING_MS, load(known));
  return (position) => sourcePlaceOf(position, maps.get(position.url), pageUrl, known?.project);
}
