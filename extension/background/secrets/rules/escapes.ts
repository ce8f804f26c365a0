// Decodes the escapes in a text, so that a secret is found however it was encoded. Encoders differ in what they escape,
// and they nest, so encoding each secret and searching for that would miss some.

const BACKSLASH = /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrtbf!-/:-@[-`{-~])/g;
const HEX = '[\\da-fA-F]';
const NEXT_BYTE = `(?:%[89abAB]${HEX})`;
/** One character, which is up to four bytes of UTF-8. */
const PERCENT = new RegExp(
  `%(?:[0-7]${HEX}|[cdCD]${HEX}${NEXT_BYTE}|[eE]${HEX}${NEXT_BYTE}{2}|[fF][0-4]${NEXT_BYTE}{3})`,
  'g',
);
const ENTITY = /&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|amp|lt|gt|quot|apos|nbsp);/g;
const ANY_ESCAPE = new RegExp(`${BACKSLASH.source}|${PERCENT.source}|${ENTITY.source}`, 'g');
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };

function decodeEscape(escaped: string): string {
  if (escaped[0] === '\\') {
    const rest = escaped.slice(1);
    return rest.length > 1 ? String.fromCharCode(Number.parseInt(rest.slice(1), 16)) : (CONTROLS[rest] ?? rest);
  }
  if (escaped[0] === '&') {
    const code = Number(`0${escaped.slice(2, -1)}`);
    return ENTITIES[escaped.slice(1, -1)] ?? (code <= 0x10ffff ? String.fromCodePoint(code) : escaped);
  }
  if (escaped.length === 3) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  return fromBytes(
    escaped
      .slice(1)
      .split('%')
      .map((hex) => Number.parseInt(hex, 16)),
  );
}

const utf8 = new TextDecoder();
const fromBytes = (bytes: number[]) => utf8.decode(Uint8Array.from(bytes));

export const decodeBackslashes = (text: string) => text.replace(BACKSLASH, decodeEscape);
export const decodeEntities = (text: string) => text.replace(ENTITY, decodeEscape);
export const decodePercents = (text: string) => text.replace(PERCENT, decodeEscape);

export interface Decoded {
  text: string;
  /** The place in the encoded text for a place in the decoded one. */
  placeOf(index: number): number;
}

/** Takes off one layer of JSON, markdown, URL and HTML escapes. Gives nothing if there are none. */
export function decodeOnce(source: string): Decoded | undefined {
  ANY_ESCAPE.lastIndex = 0;
  let match = ANY_ESCAPE.exec(source);
  if (!match) return undefined;
  const [decodedEnds, sourceEnds] = [[0], [0]];
  let [text, copied] = ['', 0];
  for (; match; match = ANY_ESCAPE.exec(source)) {
    text += source.slice(copied, match.index) + decodeEscape(match[0]);
    copied = ANY_ESCAPE.lastIndex;
    decodedEnds.push(text.length);
    sourceEnds.push(copied);
  }
  const placeOf = (index: number) => {
    let [low, high] = [0, decodedEnds.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((decodedEnds[middle] as number) <= index) low = middle;
      else high = middle - 1;
    }
    return (sourceEnds[low] as number) + index - (decodedEnds[low] as number);
  };
  return { text: text + source.slice(copied), placeOf };
}

/** The value in base64 by itself, and what it gives at each of the three offsets within a longer text. */
export function base64Spellings(value: string): string[] {
  const bytes = String.fromCharCode(...new TextEncoder().encode(value));
  const inner = [0, 1, 2].map((offset) =>
    btoa('\0'.repeat(offset) + bytes).slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const standard = [btoa(bytes), btoa(bytes).replace(/=/g, ''), ...inner];
  return [...standard, ...standard.map((spelling) => spelling.replaceAll('+', '-').replaceAll('/', '_'))];
}

export function decodeBase64(encoded: string): string | undefined {
  try {
    return fromBytes(Array.from(atob(encoded), (char) => char.charCodeAt(0)));
  } catch {
    return undefined;
  }
}
