// What scripts expect of Node, and QuickJS lacks.

import { parseEvaluationResultValue, serializeAsCallArgument } from 'playwright:utilityScriptSerializers';
import type { Locales } from '../natives.ts';
import { Bytes, TextDecoder, TextEncoder } from './bytes.ts';
import { CallSite, clearTimer, native, send, setTimer } from './link.ts';
import { refusingOthers } from './refusals.ts';
import { URL, URLSearchParams } from './url.ts';
import { asText } from './values.ts';

const LOGS = { lines: 200, lineChars: 20_000 };

let logged = 0;

function log(...values: unknown[]): void {
  if (++logged > LOGS.lines + 1) return;
  const text = logged > LOGS.lines ? '… further logs are left out' : values.map(asText).join(' ');
  send({ kind: 'log', text: text.slice(0, LOGS.lineChars) });
}

function timer(repeats: boolean) {
  return (callback: (...args: unknown[]) => unknown, ms = 0, ...args: unknown[]) => {
    if (!repeats) new CallSite().announce();
    return setTimer(ms, { callback: () => callback(...args), everyMs: repeats ? ms : undefined });
  };
}

function formatter(kind: 'number' | 'intlDate') {
  // biome-ignore lint/complexity/useArrowFunction: scripts call it with `new`.
  return function (locales?: Locales, options?: object) {
    const format = (value: unknown = Date.now()) => native('format', kind, `${Number(value)}`, locales, options);
    return refusingOthers('Intl', { format });
  };
}

/** QuickJS has these methods, and ignores their locale and options. */
function addLocaleSupport(): void {
  const local = (kind: Parameters<typeof native<'format'>>[1]) =>
    function (this: number | Date, locales?: Locales, options?: object) {
      return native('format', kind, `${Number(this)}`, locales, options);
    };
  const replace = (prototype: object, name: string, value: unknown) =>
    Object.defineProperty(prototype, name, { value });
  replace(Number.prototype, 'toLocaleString', local('number'));
  replace(Date.prototype, 'toLocaleString', local('dateAndTime'));
  replace(Date.prototype, 'toLocaleDateString', local('date'));
  replace(Date.prototype, 'toLocaleTimeString', local('time'));
  replace(
    String.prototype,
    'localeCompare',
    function (this: string, other: string, locales?: Locales, options?: object) {
      return native('compare', `${this}`, `${other}`, locales, options);
    },
  );
}

export function addGlobals(): void {
  Error.stackTraceLimit = 50;
  addLocaleSupport();
  Object.assign(globalThis, {
    URL,
    URLSearchParams,
    TextDecoder,
    TextEncoder,
    Buffer: Bytes,
    console: refusingOthers('console', { log, info: log, debug: log, warn: log, error: log, table: log, dir: log }),
    crypto: refusingOthers('crypto', { randomUUID: () => native('randomUUID') }),
    Intl: refusingOthers('Intl', {
      NumberFormat: formatter('number'),
      DateTimeFormat: formatter('intlDate'),
      // biome-ignore lint/complexity/useArrowFunction: scripts call it with `new`.
      Collator: function (locales?: Locales, options?: object) {
        return refusingOthers('Intl', { compare: (a: string, b: string) => a.localeCompare(b, locales, options) });
      },
    }),
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    structuredClone: (value: unknown) =>
      parseEvaluationResultValue(
        serializeAsCallArgument(value, (fallThrough) => ({ fallThrough }), { extendedSerialization: true }),
      ),
  });
}
