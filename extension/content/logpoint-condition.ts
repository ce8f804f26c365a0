// The condition of a logpoint's breakpoint. It sends the values out, never throws, and never lets the page pause.
import { describeValue } from '../shared/describe-value.ts';
import { HIT_BINDING, HIT_SEPARATOR } from '../shared/logpoints.ts';

const VALUE_CHARS = 400;

/** Missing where a variable has not been assigned yet. */
type ReadValue = (() => unknown) | undefined;

const threw = (error: unknown): string => `(threw ${describeValue(error, VALUE_CHARS)})`;

function textOf(read: ReadValue): string {
  try {
    return read ? describeValue(read(), VALUE_CHARS) : '(not assigned yet)';
  } catch (error) {
    return threw(error);
  }
}

/**
 * Empty if the user's condition holds, and undefined if not. One that throws says why, or a typo would go unnoticed.
 */
function verdictOf(test: ReadValue): string | undefined {
  if (!test) return textOf(test);
  try {
    return test() ? '' : undefined;
  } catch (error) {
    return threw(error);
  }
}

/**
 * The condition, if any, is the first of the `reads`. The origin is checked since the script may also run out of reach.
 */
export default function hit(
  key: number,
  origin: string | undefined,
  hasCondition: boolean,
  ...reads: ReadValue[]
): false {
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
