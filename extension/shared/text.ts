// Shortens, quotes and parses plain strings.

/** Collapses white space. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function clip(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max - 1)}…` : text;
}

/** Like `clip`, and says how much is missing. */
export function clipCounting(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max)}… (${text.length - max} more characters)` : text;
}

/** Such as `1 tab` or `2 tabs`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** One line in double quotes, whatever the text holds. */
export function quote(text: string): string {
  return JSON.stringify(text.toWellFormed());
}

/** Undefined for text that is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
