// The developer's files that a page's scripts were made from.
import { sourceContentFor } from '@jridgewell/trace-mapping';
import { ignore } from '../../../../protocol/async.ts';
import { DEV_STAND_INS } from '../../../shared/dev-servers.ts';
import { joined, quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { ParsedScript } from '../../cdp/debugging.ts';
import { isLibrary } from '../../model/project-paths.ts';
import { sourcePlaceOf } from '../../page/sources/map-positions.ts';
import type { SourceMap } from '../../page/sources/source-maps.ts';
import { SourceMaps } from '../../page/sources/source-maps.ts';
import { isSameFile, nearestFiles } from './syntax.ts';

const NAMED_FILES = 5;
const LINE_BREAK = /\r\n|\n/;

/** One version of a file, in one script. */
export interface SourceFile {
  script: ParsedScript;
  /** The same for all its versions. */
  address: string;
  /** Missing where the script is the file. */
  mapped?: { map: SourceMap; source: string };
  /** False for a script that is named after its source, but was compiled and has no map. */
  hasLines: boolean;
}

const withoutQuery = (address: string): string => address.replace(/[?#].*/, '');

export function pathOf(view: TabView, { address }: SourceFile): string {
  return SourceMaps.of(view).project.pathOf(address, view.hasPage ? view.top.url : undefined);
}

export async function filesIn(view: TabView, script: ParsedScript): Promise<SourceFile[]> {
  if (isLibrary(script.url) || DEV_STAND_INS.test(script.url) || !view.code.originOf(script)) return [];
  const map = script.mapUrl ? await SourceMaps.of(view).wholeMapOf(view, script).catch(ignore) : undefined;
  if (map)
    return map.resolvedSources
      .filter((source) => !isLibrary(source))
      .map((source) => ({ script, address: withoutQuery(source), mapped: { map, source }, hasLines: true }));
  const hasLines = sourcePlaceOf({ url: script.url, line: 0, column: 0 }, undefined, undefined).line !== undefined;
  return [{ script, address: withoutQuery(script.url), hasLines }];
}

/** Empty where a map does not hold its sources. */
export async function linesOf(view: TabView, { script, mapped }: SourceFile): Promise<string[]> {
  if (mapped) return sourceContentFor(mapped.map, mapped.source)?.split(LINE_BREAK) ?? [];
  return ('\n'.repeat(script.start.line) + (await view.code.textOf(script))).split(LINE_BREAK);
}

/** Oldest first. */
export async function allFiles(view: TabView): Promise<SourceFile[]> {
  await SourceMaps.of(view).lookUp(view, []);
  const scripts = await Promise.all(view.sessions.map((session) => view.code.scriptsIn(session)));
  const inOrder = scripts.flatMap((list) => list.sort((a, b) => Number(a.scriptId) - Number(b.scriptId)));
  return (await Promise.all(inOrder.map((script) => filesIn(view, script)))).flat();
}

/** The versions of the one file that the agent means, newest first. */
export function versionsOf(view: TabView, given: string, all: SourceFile[]): SourceFile[] {
  const listed = (paths: string[]) => joined(', ', ...paths.map((path) => quoted(path, { max: 200 })));
  const name = quoted(given, { max: 200 });
  const named = all.map((file) => ({ file, path: pathOf(view, file) }));
  const fitting = named.filter(({ file, path }) => isSameFile(given, path) || isSameFile(given, file.address));
  if (fitting.length === 0) {
    const nearest = listed(
      nearestFiles(
        given,
        named.map(({ path }) => path),
        NAMED_FILES,
      ),
    );
    throw new Refusal(
      say`The page has loaded no file ${name}. ${nearest ? say`The nearest are ${nearest}.` : 'It has no scripts of its own.'} One that loads on demand must have loaded first, and a server's code cannot be reached.`,
    );
  }
  const usable = fitting.filter(({ file }) => file.hasLines);
  if (usable.length === 0)
    throw new Refusal(
      say`${name} runs compiled and with no source map, so its lines are not known. Have the build make maps (in webpack, devtool: "eval-source-map").`,
    );
  const exact = usable.filter(({ path }) => path === given);
  const meant = exact.length > 0 ? exact : usable;
  const paths = [...new Set(meant.map(({ path }) => path))];
  if (paths.length > 1)
    throw new Refusal(say`${name} fits ${listed(paths.slice(0, NAMED_FILES))}. Give more of its path.`);
  return meant.map(({ file }) => file).reverse();
}
