// Of the variables that were read at a throw, chooses those that have a value yet and are worth showing.
import { DEV_VARIABLES } from '../../../shared/dev-servers.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { ScriptPosition } from '../../model/stack.ts';
import { positionMapper } from '../../page/sources/map-positions.ts';
import { functionNameInSource, ScriptText } from '../../page/sources/script-text.ts';
import { SourceMaps } from '../../page/sources/source-maps.ts';
import { type NamesAround, namesAround, parseLeniently } from './bindings.ts';
import type { ReadFrame, ReadVariable } from './paused-frames.ts';
import type { Locals } from './values.ts';

const LISTED = 8;
/**
 * What to put before a function's text so that it parses. Chrome's range for it begins at the parameters, except for an
 * arrow function.
 */
const OPENINGS = ['(', '(async function*', '(function', '(async '];
/** Compilers' own variables. */
const GENERATED = /^(?:__|\$\$|_[a-z]\d*$|_ref\d*$|_cache$|\$$)/;

const positionOf = ({ script, location }: ReadFrame): ScriptPosition => ({
  url: script.url,
  line: location.lineNumber,
  column: location.columnNumber ?? 0,
});

/** Only the function is parsed, since a bundle would take seconds. `shift` leads from its offsets to the script's. */
function parseFunction(
  script: ScriptText,
  { extent, location }: ReadFrame,
): (NamesAround & { shift: number }) | undefined {
  const start = extent ? script.offsetOf(extent.start) : 0;
  const code = extent && script.text.slice(start, script.offsetOf(extent.end));
  for (const opening of [...(code ? OPENINGS : []), '']) {
    // Code outside any function, and a handler in an attribute, fill their whole script, which is then parsed instead.
    const tree = parseLeniently(opening ? `${opening}${code})` : script.text);
    const shift = opening ? start - opening.length : 0;
    if (tree) return { ...namesAround(tree, script.offsetOf(location) - shift), shift };
  }
  return undefined;
}

export async function localsAt(view: TabView, site: ReadFrame[]): Promise<Locals | undefined> {
  const locate = await positionMapper(view, site.map(positionOf));
  const frame = site.find((each) => !locate(positionOf(each)).isLibrary);
  if (!frame) return undefined;
  const [text, map] = await Promise.all([
    view.code.textOf(frame.script),
    SourceMaps.of(view).mapOf(view, frame.script.url),
  ]);
  const script = new ScriptText(text, frame.script.start);
  const found = parseFunction(script, frame);
  if (!found) return undefined;
  const { bindings, used, shift } = found;
  const isInnermost = (variable: ReadVariable) =>
    frame.variables.find(({ name }) => name === variable.name) === variable;
  const isTold = ({ name, isOuter, isFunction }: ReadVariable) =>
    bindings.get(name)?.isReady !== false && !isFunction && (used.has(name) || !isOuter);
  const variables = frame.variables
    .filter((variable) => isInnermost(variable) && isTold(variable))
    .sort((a, b) => Number(used.has(b.name)) - Number(used.has(a.name)))
    .map(({ name, text: value }) => {
      const at = bindings.get(name)?.at ?? used.get(name);
      return { name: (at !== undefined && script.nameAt(at + shift, map)) || name, text: value };
    })
    .filter(({ name }) => !GENERATED.test(name) && !DEV_VARIABLES.test(name));
  if (variables.length === 0) return undefined;
  const { lineNumber = 0, columnNumber = 0 } = frame.extent?.start ?? {};
  return {
    functionName: functionNameInSource(map, frame.functionName, lineNumber, columnNumber),
    variables: variables.slice(0, LISTED),
    others: Math.max(0, variables.length - LISTED),
  };
}
