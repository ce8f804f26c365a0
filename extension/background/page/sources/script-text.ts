// A script's text. Converts the debugger's positions to offsets, and minified names to the developer's own.
import { traceSegment } from '@jridgewell/trace-mapping';
import type { ParsedScript } from '../../cdp/debugging.ts';
import type { Protocol } from '../../cdp/session.ts';
import type { SourceMap } from './source-maps.ts';

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;
const NAME = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;

/** The name that the developer gave to the identifier which starts exactly there. */
function nameInSource(map: SourceMap | undefined, line: number, column: number): string | undefined {
  const segment = map && column >= 0 ? traceSegment(map, line, column) : undefined;
  const name = segment?.length === 5 && segment[0] === column ? map?.names[segment[4]] : undefined;
  return name && NAME.test(name) ? name : undefined;
}

/** The debugger gives a function's position at its parameters. Its name stands just before them, or before an `=`. */
export function functionNameInSource(map: SourceMap | undefined, name: string, line: number, column: number): string {
  const isMinified = name.length > 0 && name.length <= 3;
  const before = (gap: number) => nameInSource(map, line, column - name.length - gap);
  return (isMinified && (before(0) ?? before(1))) || name.replace(/^[\w$]{1,2}\./, '');
}

export class ScriptText {
  readonly text: string;
  readonly #start: ParsedScript['start'];
  readonly #lineStarts: number[];

  constructor(text: string, start: ParsedScript['start']) {
    this.text = text;
    this.#start = start;
    this.#lineStarts = [0, ...text.matchAll(LINE_BREAK).map((found) => found.index + found[0].length)];
  }

  offsetOf({ lineNumber, columnNumber = 0 }: Omit<Protocol.Debugger.Location, 'scriptId'>): number {
    const line = lineNumber - this.#start.line;
    return (this.#lineStarts[line] ?? this.text.length) + columnNumber - (line === 0 ? this.#start.column : 0);
  }

  /** Undefined if the map has no other name for the identifier at this offset. */
  nameAt(offset: number, map: SourceMap | undefined): string | undefined {
    const line = map ? this.#lineStarts.findLastIndex((start) => start <= offset) : 0;
    return nameInSource(map, line, offset - (this.#lineStarts[line] ?? 0));
  }
}
