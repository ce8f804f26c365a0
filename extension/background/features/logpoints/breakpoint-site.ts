// Finds where in a script a line of its source runs, and writes a logpoint's expressions for that place.
import { eachMapping, originalPositionFor } from '@jridgewell/trace-mapping';
import { ignore } from '../../../../protocol/async.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { Protocol } from '../../cdp/session.ts';
import { ScriptText } from '../../page/sources/script-text.ts';
import { namesAround, parseLeniently } from './bindings.ts';
import type { SourceFile } from './source-files.ts';
import type { Expression } from './syntax.ts';

type Location = Protocol.Debugger.Location;

const TRIED_PLACES = 12;
/** In a minified script, the code of a line ends this soon after its last mapping. */
const TAIL_CHARS = 200;
const MAX_PARSED_CHARS = 4_000_000;

export interface BreakpointSite {
  lineNumber: number;
  columnNumber: number;
  /** For each expression a function that gives its value there, unless a variable of it has none yet. */
  reads: (string | undefined)[];
}

/** The stretches of the script that come from a line of the file. */
function stretchesOf({ script: { scriptId }, mapped }: SourceFile, line: number): { start: Location; end: Location }[] {
  const at = (lineNumber: number, columnNumber: number) => ({ scriptId, lineNumber, columnNumber });
  if (!mapped) return [{ start: at(line, 0), end: at(line + 1, 0) }];
  const byLine = new Map<number, { start: Location; end: Location }>();
  eachMapping(mapped.map, ({ source, originalLine, generatedLine, generatedColumn: column }) => {
    if (source !== mapped.source || originalLine !== line + 1) return;
    const start = byLine.get(generatedLine)?.start ?? at(generatedLine - 1, column);
    byLine.set(generatedLine, { start, end: at(generatedLine - 1, column + TAIL_CHARS) });
  });
  return [...byLine.values()].slice(0, TRIED_PLACES);
}

/** Where the debugger can stop on a line, which counts from 0. Left to itself, it would move on to a later one. */
export async function placesOn(file: SourceFile, line: number): Promise<Location[]> {
  const { script, mapped } = file;
  const asking = stretchesOf(file, line).map((range) =>
    script.session.send('Debugger.getPossibleBreakpoints', range).catch(ignore),
  );
  const isOnLine = ({ lineNumber, columnNumber: column = 0 }: Location) => {
    if (!mapped) return lineNumber === line;
    const original = originalPositionFor(mapped.map, { line: lineNumber + 1, column });
    return original.source === mapped.source && original.line === line + 1;
  };
  return (await Promise.all(asking)).flatMap((found) => found?.locations.filter(isOnLine) ?? []);
}

/** The first place on the line at which most of the variables have a value. Undefined if the line has no code. */
export async function siteOn(
  view: TabView,
  file: SourceFile,
  line: number,
  expressions: Expression[],
): Promise<BreakpointSite | undefined> {
  const places = (await placesOn(file, line)).slice(0, TRIED_PLACES);
  if (places.length === 0) return undefined;
  const { length = 0, start } = file.script;
  const script = new ScriptText(length < MAX_PARSED_CHARS ? await view.code.textOf(file.script) : '', start);
  const tree = parseLeniently(script.text);
  const wanted = new Set(expressions.flatMap(({ names }) => names));
  let best: (BreakpointSite & { ready: number }) | undefined;
  for (const place of places) {
    const inScope = tree ? [...namesAround(tree, script.offsetOf(place)).bindings] : [];
    // Keyed by the names in the developer's source, which a minifier has changed in the script.
    const variables = new Map(
      inScope.map(([name, { at, isReady }]) => [script.nameAt(at, file.mapped?.map) ?? name, { name, isReady }]),
    );
    const reads = expressions.map(({ text, names }) => {
      if (names.some((name) => variables.get(name)?.isReady === false)) return undefined;
      const renamed = names.filter((name) => (variables.get(name)?.name ?? name) !== name);
      return `() => ((${renamed.join()}) => (${text}\n))(${renamed.map((name) => variables.get(name)?.name).join()})`;
    });
    const ready = [...wanted].filter((name) => variables.get(name)?.isReady).length;
    if (!best || ready > best.ready)
      best = { lineNumber: place.lineNumber, columnNumber: place.columnNumber ?? 0, reads, ready };
    if (ready === wanted.size) break;
  }
  return best;
}
