// Only the page can tell that a field is a password. It marks the value, and the renderer masks it.
// The marks are Unicode noncharacters, which no real text holds.

export const MARKED_SECRET = /\uFDD0([^\uFDD1]*)\uFDD1?/g;

export function markSecret(value: string): string {
  return value && `\uFDD0${value.replace(/[\uFDD0\uFDD1]/g, '')}\uFDD1`;
}

const SECRET_NAME =
  /(?:pass(?:word|wd|phrase|code)|secret|token|api[-_. ]?key|(?:private|access|secret)[-_. ]?key|credential|authorization|card[-_. ]?(?:number|num|no)|cc[-_. ]?(?:number|num)|security[-_. ]?code|(?<![a-z])(?:pwd|pass|jwt|cv[cv]2?|csc))(?:[-_. ]?(?:\d|value|string|hash|confirm(?:ation)?|again|repeat|b64))?\]?$/i;

/** The name must end in the telling word: `access_token` is a secret, `token_type` and `max_tokens` are not. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.slice(-60));
}
