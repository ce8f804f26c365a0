// Which text may go to a search engine. An address with a slip in it may hold a token or a password, so doubt refuses.

const MAX_SEARCH_CHARS = 1000;

/** The quotes, brackets and stops that a sentence puts around a word. */
const PUNCTUATION = /^["'`“‘«([{<]+|["'`”’»)\]}>.,:;!?]+$/g;
/** A path or user name; a scheme, port, query or fragment; a parameter; or any of them percent-encoded. */
const ADDRESS_PART = /[/\\@]|[:?;][!-~]|.#.|[\p{L}\d]=|=[\p{L}\d]|%[\da-f]{2}/iu;
/** TCP/IP, std::vector and 10:30. */
const TERM = /^(?:[A-Z]{1,5}\/[A-Z\d]{1,4}|[A-Za-z]+(?:::[A-Za-z_]+)+|\d\d?:\d\d)$/;
/** async/await. */
const WORD_PAIR = /^(?!localhost)\p{L}{1,12}\/\p{L}{1,12}$/iu;
/** Addresses that a space or the wrong mark has broken, such as `http: devbox` and `localhost 3000`. */
const BROKEN_ADDRESS =
  /^(?:https?:|localhost:|[\w.-]+:\s+\d{4,5}$|(?:https?\s+)?(?:localhost|\d+(?:[.,]\d+){3})[\s:;,.]*\d+$)/i;
/** By itself, each of these is a mistyped host rather than a word. */
const BROKEN_HOST = /localhost|^www[.,]|\w\.\.+\w|^\d+(?:[.,]\d+){2}|:$/i;

export function withoutPunctuation(word: string): string {
  return word.replace(PUNCTUATION, '');
}

export function isPlainWords(typed: string): boolean {
  if (typed.length > MAX_SEARCH_CHARS) return false;
  // Full-width marks count as the plain ones, and invisible characters hide nothing.
  const text = typed.normalize('NFKC').replace(/\p{Cf}/gu, '');
  const words = text.split(/\s+/).map(withoutPunctuation);
  if (BROKEN_ADDRESS.test(withoutPunctuation(text))) return false;
  if (words.length === 1) return !BROKEN_HOST.test(text) && !ADDRESS_PART.test(words[0] ?? '');
  const isInSentence = (index: number) => index > 0 && words.length > 2;
  return words.every(
    (word, index) => !ADDRESS_PART.test(word) || TERM.test(word) || (isInSentence(index) && WORD_PAIR.test(word)),
  );
}
