// Replaces the values of secrets with numbered masks. Every reply passes through here.
import { isSecretName, MARKED_SECRET, markSecret } from '../../shared/secret-mark.ts';

const REMEMBERED = 2000;
const MASK = /^\[secret-\d+/;
/** `name=value` in a URL, a form body or a cookie string. */
const PARAMETER =
  /(?<=^|[?&#;\s"'(])([\w.%[\]-]{1,80})=(\[secret-\d+\]|(?!'[^&\n]{0,2000}')[^\s&#;"<>\\]*[^\s&#;"'<>\\).,])/g;
/** `"name": "value"` in JSON, also within a quoted string, and `name: "value"` as the console writes it. */
const QUOTED_VALUE = /(?<![\w$-])([\w$.-]{1,80})((?:\\*["'])?\s{0,3}[:=]\s{0,3}(?:\[\s*)?)(\\*["'])/g;
const NUMBER_VALUE = /(?<![\w$-])([\w$.-]{1,80})(\\*"\s?:\s?|: )(\d{3,})(?=\s*[,}])/g;
/** JSON inside a URL or an HTML attribute. */
const ENCODED_VALUE =
  /((%22|&quot;)([\w$.-]{1,80})\2(?::|%3A)(?:%20|[+ ])?\2)((?:(?:%5C|\\)\2|(?!\2)[^\n"]){0,4000})/gi;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{1,200}:)[^\s/@]+(?=@)/g;
const BEARER = /(?<=\bBearer )(?=[\w.~+/-]{0,200}[\d_.-]\w)[\w.~+/-]{8,}=*/g;
const SIGNED_TOKEN = /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g;
const SCHEME = /^(?:Bearer|Basic|Digest|Negotiate|NTLM|Token|OAuth|DPoP|ApiKey|AWS4-HMAC-SHA256) +/i;
const SECRET_IN_URL = /^(?:code|key|sig|signature|x-amz-signature)$/i;

/** Marks the secret parts of a header's value. Cookie names and attributes and the authorization scheme stay. */
export function markHeader(name: string, value: string): string {
  const markValue = (_: string, head: string, secret: string) => head + markSecret(secret);
  if (/^cookie$/i.test(name)) return value.replace(/((?:^|;)\s*(?:[^=;]*=)?)([^;]*)/g, markValue);
  if (/^set-cookie$/i.test(name)) return value.replace(/^((?:[^=;\n]*=)?)([^;\n]*)/gm, markValue);
  if (
    /^access-control-/i.test(name) ||
    !(isSecretName(name) || /(?:^|-)(?:auth|csrf|xsrf|session(?:-?id)?|subscription-key)$/i.test(name))
  )
    return value;
  const scheme = (SCHEME.exec(value) ?? (/authorization/i.test(name) ? /^[A-Za-z-]+ +/.exec(value) : null))?.[0] ?? '';
  return scheme + markSecret(value.slice(scheme.length));
}

/** Marks the secret fields of a multipart form. */
export function markMultipart(body: string): string {
  return body.replace(
    /(; name="([^"]*)"\r\n\r\n)([\s\S]*?)(?=\r\n--|$)/g,
    (whole, head: string, name: string, value: string) => (isSecretName(name) ? head + markSecret(value) : whole),
  );
}

export function unmark(text: string): string {
  return text.replace(MARKED_SECRET, '$1');
}

function decodeParameter(value: string): string {
  return new URLSearchParams(`v=${value}`).get('v') ?? value;
}

/** Where the string that `opener` began ends. The text may have been cut before that. */
function endOfString(text: string, start: number, opener: string): number {
  const slashes = opener.length - 1;
  let run = 0;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '\n') return index;
    if (char === opener.at(-1) && run % (2 * slashes + 2) === slashes) return index - slashes;
    run = char === '\\' ? run + 1 : 0;
  }
  return text.length;
}

/** One agent's masks. Equal values get equal numbers, which say nothing of the value. */
export class Masks {
  readonly #numbers = new Map<string, number>();
  #last = 0;

  apply(text: string): string {
    const masked = text
      .replace(MARKED_SECRET, (_, value: string) => this.#maskOf(value))
      .replace(PARAMETER, (_, name: string, value: string, at: number, all: string) => {
        const inUrl = SECRET_IN_URL.test(name) && /[?#]\S*$/.test(all.slice(Math.max(0, at - 2000), at));
        if (inUrl || isSecretName(decodeParameter(name))) return `${name}=${this.#maskOf(decodeParameter(value))}`;
        return `${name}=${this.#maskNested(value)}`;
      })
      .replace(NUMBER_VALUE, (whole, name: string, between: string, value: string) =>
        isSecretName(name) ? name + between + this.#maskOf(value) : whole,
      )
      .replace(ENCODED_VALUE, (whole, head: string, quote: string, name: string, value: string) =>
        isSecretName(name) ? head + this.#maskOf(quote === '%22' ? decodeParameter(value) : value) : whole,
      )
      .replace(URL_PASSWORD, (value) => this.#maskOf(value));
    return this.#maskQuoted(masked)
      .replace(BEARER, (value) => this.#maskOf(value))
      .replace(SIGNED_TOKEN, (value) => this.#maskOf(value));
  }

  /** A parameter may hold a whole address, such as the one to return to after signing in. */
  #maskNested(value: string): string {
    return value.replace(
      /(?<=\?|%3F|%26|%23)((?:[\w.-])+)(=|%3D)((?:(?!%26|%23).)+)/gi,
      (whole, name: string, equals: string, inner: string) =>
        isSecretName(name) || SECRET_IN_URL.test(name) ? name + equals + this.#maskOf(decodeParameter(inner)) : whole,
    );
  }

  #maskQuoted(text: string): string {
    let [result, copied] = ['', 0];
    for (const { 0: whole, 1: name = '', 3: opener = '', index } of text.matchAll(QUOTED_VALUE)) {
      const start = index + whole.length;
      if (index < copied || !isSecretName(name)) continue;
      const end = endOfString(text, start, opener);
      const scheme = SCHEME.exec(text.slice(start, end))?.[0] ?? '';
      result += text.slice(copied, start) + scheme + this.#maskOf(text.slice(start + scheme.length, end));
      copied = end;
    }
    return result + text.slice(copied);
  }

  #maskOf(value: string): string {
    if (!value || MASK.test(value)) return value;
    const key = value.length > 400 ? `${value.slice(0, 200)}${value.length}${value.slice(-200)}` : value;
    const number = this.#numbers.get(key) ?? ++this.#last;
    this.#numbers.delete(key);
    this.#numbers.set(key, number);
    if (this.#numbers.size > REMEMBERED) this.#numbers.delete(this.#numbers.keys().next().value ?? '');
    return `[secret-${number}]`;
  }
}
