// The condition of a logpoint's breakpoint. It sends the values out, never throws, and never lets the page pause.
import { describeValue } from '../shared/describe-value.ts';
import { HIT_BINDING, HIT_SEPARATOR } from '../shared/logpoints.ts';

const VALUE_CHARS = 400;

/** A value that is missing is one that has not been assigned yet. */
function textOf(read: (() => unknown) | undefined): string {
  try {
    return read ? describeValue(read(), VALUE_CHARS) : '(not assigned yet)';
  } catch (error) {
    return `(threw ${describeValue(error, VALUE_CHARS)})`;
  }
}

/** The same script may run on another site, which its agent cannot reach. */
export default function hit(key: number, origin: string, ...reads: ((() => unknown) | undefined)[]): false {
  try {
    if (location.origin !== origin) return false;
    let payload = `${key}`;
    for (let index = 0; index < reads.length; index++) payload += HIT_SEPARATOR + textOf(reads[index]);
    Reflect.get(globalThis, HIT_BINDING)(payload);
  } catch {
    // It would show as an error of the app's.
  }
  return false;
}
