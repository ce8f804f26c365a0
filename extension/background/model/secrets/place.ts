import { matchAt, type Span } from './span.ts';

export const REST_OF_LINE = /[^\r\n…]*/y;
/** A variable, a call or an expression. */
export const CODE =
  /^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$]|[([])|^[!({[$`]|^(?:[a-z]+|[A-Z][a-z]+)(?:\d{0,2}(?:[A-Z][a-z]+|_[a-z]+))+\d?$/;

/** A secret's name in a text. */
export interface Place {
  text: string;
  name: string;
  /** Where the name starts and ends. */
  start: number;
  end: number;
  inData: boolean;
  spans: Span[];
  /** How far arrays and objects have been looked through. */
  nested: { end: number };
}

export const before = ({ text, start }: Place, count: number) => text.slice(Math.max(0, start - count), start);

export function readPlain(pattern: RegExp, text: string, start: number): Span {
  const value = matchAt(pattern, text, start)?.[0] ?? '';
  return { start, end: start + value.length, value, cut: text[start + value.length] === '…' };
}
