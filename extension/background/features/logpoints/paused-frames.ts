// Reads the variables of a paused stack. It runs none of the page's code, and takes one round trip.
import { ignore } from '../../../../protocol/async.ts';
import type { ParsedScript, ParsedScripts } from '../../cdp/debugging.ts';
import { callOn, itself } from '../../cdp/page-functions.ts';
import type { Protocol, RemoteObject, Session } from '../../cdp/session.ts';
import { isLibrary } from '../../model/project-paths.ts';
import { previewText } from '../../observe/remote-objects.ts';
import type { Variable } from './values.ts';

type VariableScope = Protocol.Debugger.Scope;

/** A bundle may hold libraries too, and only its map will tell which frame is the app's. */
const READ_FRAMES = 3;
const OUTER_SCOPES = 3;
/** A scope around a whole bundle has thousands of variables. */
const MAX_OUTER = { lines: 600, columns: 30_000 };
const KEPT_CHARS = 2000;

export interface ReadVariable extends Variable {
  /** It belongs to a scope around the function. */
  isOuter: boolean;
  isFunction: boolean;
}

export interface ReadFrame {
  script: ParsedScript;
  functionName: string;
  location: Protocol.Debugger.Location;
  /** From its parameters to its end. Missing for code outside any function. */
  extent?: { start: Protocol.Debugger.Location; end: Protocol.Debugger.Location };
  /** Innermost first. */
  variables: ReadVariable[];
}

/** Chrome cuts a long text in its middle, and neither half of a secret would be recognised. */
function withoutCutTexts(preview: Protocol.Runtime.ObjectPreview): Protocol.Runtime.ObjectPreview {
  const properties = preview.properties.map((property) =>
    property.type === 'string' && property.value?.includes('…') ? { ...property, value: '…' } : property,
  );
  return { ...preview, properties };
}

function textOf({ type, subtype, className = '', description, value, preview }: RemoteObject): string {
  if (type === 'string') return JSON.stringify(value.slice(0, KEPT_CHARS));
  if (type === 'function') return '[function]';
  const hasFields = !subtype || subtype === 'array' || subtype === 'proxy';
  if (!preview || !hasFields || /Event$|^Window$/.test(className))
    return (description ?? `${value}`).split('\n', 1).join().slice(0, KEPT_CHARS);
  const shown = withoutCutTexts(preview);
  // A Vue `ref` is shown as its value.
  const held = className.endsWith('RefImpl') && shown.properties.find(({ name }) => name === '_value');
  if (held) return previewText({ ...shown, subtype: 'array', properties: [held], overflow: false }).slice(1, -1);
  if (subtype !== 'proxy') return previewText(shown);
  return previewText({
    ...shown,
    description: 'Object',
    subtype: description === 'Proxy(Array)' ? 'array' : undefined,
  });
}

function isNarrow({ startLocation: start, endLocation: end }: VariableScope): boolean {
  if (!start || !end) return false;
  const columns = (end.columnNumber ?? 0) - (start.columnNumber ?? 0);
  return end.lineNumber - start.lineNumber < MAX_OUTER.lines && columns < MAX_OUTER.columns;
}

async function variablesOf(session: Session, { object }: VariableScope, isOuter: boolean): Promise<ReadVariable[]> {
  const params = { objectId: object.objectId ?? '', ownProperties: true, generatePreview: true };
  const { result } = await session.send('Runtime.getProperties', params);
  return result.flatMap(({ name, value }) =>
    value && value.className !== 'Module'
      ? { name, text: textOf(value), isOuter, isFunction: value.type === 'function' }
      : [],
  );
}

async function receiverOf(session: Session, { objectId, className }: RemoteObject): Promise<ReadVariable[]> {
  if (!objectId || className === 'Window') return [];
  const options = { generatePreview: true, returnByValue: false, silent: true };
  const { result } = await callOn({ session, objectId }, itself, [], options);
  return [{ name: 'this', text: textOf(result), isOuter: true, isFunction: false }];
}

async function readFrame(
  frame: Protocol.Debugger.CallFrame,
  script: ParsedScript,
  isFirst: boolean,
): Promise<ReadFrame> {
  const { session } = script;
  const scopes = frame.scopeChain.filter(({ type }) => /^(?:local|block|catch|closure|module)$/.test(type));
  const local = scopes.find(({ type }) => type === 'local');
  const firstOuter = local ? scopes.indexOf(local) + 1 : scopes.findIndex(({ type }) => /closure|module/.test(type));
  const inner = firstOuter < 0 ? scopes : scopes.slice(0, firstOuter);
  const outer = isFirst ? scopes.slice(inner.length).filter(isNarrow).slice(0, OUTER_SCOPES) : [];
  const lists = await Promise.all([
    ...inner.map((scope) => variablesOf(session, scope, false)),
    ...outer.map((scope) => variablesOf(session, scope, true)),
    isFirst ? receiverOf(session, frame.this) : [],
  ]);
  const { startLocation: start, endLocation: end } = local ?? {};
  const { functionName, location } = frame;
  return { script, functionName, location, extent: start && end && { start, end }, variables: lists.flat() };
}

/** The first frames that may be the app's own. */
export function framesOfApp(frames: Protocol.Debugger.CallFrame[], scripts: ParsedScripts | undefined) {
  return frames
    .flatMap((frame) => {
      const script = scripts?.byId(frame.location.scriptId);
      return script && !isLibrary(script.url) ? { frame, script } : [];
    })
    .slice(0, READ_FRAMES);
}

export async function readFrames(frames: ReturnType<typeof framesOfApp>): Promise<ReadFrame[]> {
  const reading = frames.map(({ frame, script }, index) => readFrame(frame, script, index === 0));
  return (await Promise.all(reading).catch(ignore)) ?? [];
}
