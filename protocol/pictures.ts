/** A reply's pictures are PNGs in base64, or JPEGs where those would be too large. */
export function pictureFormat(base64: string): 'png' | 'jpeg' {
  return base64.startsWith('/9j/') ? 'jpeg' : 'png';
}
