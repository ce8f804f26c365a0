// The condition of a logpoint's breakpoint. It sends the values out, never throws, and never lets the page pause.
import { describeValue } from '../shared/describe-value.ts';
import { HIT_BINDING, HIT_SEPARATOR } from '../shared/logpoints.ts';

const VALUE_CHARS = 400;

/** Missing where a variable has not been assigned yet. */
type Read = (() => unknown) | undefined;

const threw = (error: unknown): string => `(threw ${describeValue(error, VALUE_CHARS)})`;

function textOf(read: Read): string {
  try {
    return read ? describeValue(read(), VALUE_CHARS) : '(not assigned yet)';
  } catch (error) {
    return threw(error);
  }
}

/** Empty where it holds, and undefined where it does not. One that cannot be tested says why, or a typo would be silent. */
function verdictOf(test: Read): string | undefined {
  if (!test) return textOf(test);
  try {
    return test() ? '' : undefined;
  } catch (error) {
    return threw(error);
  }
}

/** A condition comes first among the `reads`. The same script may run on another site, which its agent cannot reach. */
export default function hit(key: number, origin: string | undefined, hasCondition: boolean, ...reads: Read[]): false {
  try {
    if (location.origin !== origin) return false;
    let payload = `${key}`;
    for (let index = 0; index < reads.length; index++) {
      const text = hasCondition && index === 0 ? verdictOf(reads[index]) : textOf(reads[index]);
      if (text === undefined) return false;
      payload += HIT_SEPARATOR + text;
    }
    Reflect.get(globalThis, HIT_BINDING)(payload);
  } catch {
    // It would show as an error of the app's.
  }
  return false;
}
