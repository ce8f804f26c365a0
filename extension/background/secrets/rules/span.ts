// What every rule gives: the place of a secret in a text.

/** Where a secret is in a text. */
export interface SecretSpan {
  start: number;
  end: number;
  /** The secret without the encoding that it has in this text. */
  value: string;
  /** Only the start of the secret is there. */
  cut?: boolean;
  /** Quotes say where it ends, so decoding the text further cannot tell better. */
  quoted?: boolean;
  /** The body of a private key, whose lines may come again one by one. */
  privateKey?: boolean;
}

/** What the sticky `pattern` matches at `at`. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** A cut may fall inside an escape, whose start is then left before the `…`. */
const CUT = /(?:(?:%[\dA-Fa-f]{0,4}){1,4}|\\{1,4}(?:u[\dA-Fa-f]{0,3})?|&#?\w{0,5}(?=…))?(?=(…)|\n|$)/y;

/** Whether the text stops at `at`, either `marked` with an ellipsis or with the end of its line. */
export function cutAt(text: string, at: number): { end: number; marked: boolean } | undefined {
  const match = matchAt(CUT, text, at);
  return match ? { end: at + match[0].length, marked: !!match[1] } : undefined;
}

/** Sorts spans and joins those that overlap. Of two that are alike, the earlier in the list gives the value. */
export function mergeSpans(spans: SecretSpan[], text: string): SecretSpan[] {
  if (spans.length < 2) return spans;
  const merged: SecretSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end || +!!a.cut - +!!b.cut)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else if (span.end > last.end)
      merged[merged.length - 1] = { ...last, end: span.end, value: text.slice(last.start, span.end), cut: span.cut };
  }
  return merged;
}
