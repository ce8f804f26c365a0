// Turns bytes into text, and into base64.

const LEGACY_CHARACTERS = new TextDecoder('windows-1252').decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));

export function charsetIn(contentType: string): string | undefined {
  return /charset\s*=\s*"?([\w-]+)/i.exec(contentType)?.[1];
}

export function decodeText(bytes: Uint8Array, charset = 'utf-8'): string {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

/**
 * Chrome's debugger reads a body that names no charset as Windows-1252, while the page reads it as UTF-8. This undoes
 * that, unless the bytes are not UTF-8.
 */
export function rereadAsUtf8(text: string): string {
  if (!/[\xc2-\xf4]/.test(text)) return text;
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const byte = code < 256 ? code : LEGACY_CHARACTERS.indexOf(text.charAt(index));
    if (byte < 0) return text;
    bytes[index] = byte;
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return text;
  }
}

/** Does not use `Blob.bytes()`, which Chrome has only from 144. */
export async function base64Of(blob: Blob): Promise<string> {
  return new Uint8Array(await blob.arrayBuffer()).toBase64();
}
