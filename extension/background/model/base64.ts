/** Not by way of `Blob.bytes()`, which Chrome has only from 144. */
export async function base64Of(blob: Blob): Promise<string> {
  return new Uint8Array(await blob.arrayBuffer()).toBase64();
}
