// What is kept of a WebSocket frame. Text in a binary frame stays text, so that its secrets are masked like any others.

import type { Body } from '../model/request.ts';
import { MAY_BE_SECRET } from '../secrets/rules/headers.ts';

const TEXT_BYTES = 4096;
/** In a longer frame, a string's length byte may be a letter, which would hide the start of a key from the masks. */
const SHORT_BYTES = 48;
const RUN_OR_BYTE = /([ -~]{4,})|./gs;

function asText(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(bytes);
  return /\uFFFD|(?![\t\n\r])\p{Cc}/u.test(text) ? undefined : text;
}

/** The masks cannot tell which value belongs to a name such as "token" here, so such a frame is not shown. */
function asHex(bytes: Uint8Array): string | undefined {
  const raw = String.fromCharCode(...bytes);
  if (MAY_BE_SECRET.test(raw)) return undefined;
  const parts = [...raw.matchAll(RUN_OR_BYTE)].map(
    ([byte, run]) => run ?? byte.charCodeAt(0).toString(16).padStart(2, '0'),
  );
  return parts.join(' ');
}

export function frameBody({ opcode, payloadData }: { opcode: number; payloadData: string }): Body {
  if (opcode === 1) return payloadData;
  const size = Math.floor((payloadData.replace(/=+$/, '').length * 3) / 4);
  const bytes = size <= TEXT_BYTES && Uint8Array.from(atob(payloadData), (char) => char.charCodeAt(0));
  const contents = bytes && (asText(bytes) ?? (size <= SHORT_BYTES && asHex(bytes)));
  return contents ? `(binary: ${size} bytes) ${contents}` : { binary: undefined, bytes: size };
}
