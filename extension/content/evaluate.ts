// Runs in the page's world for `evaluate`: calls the agent's code, and writes its value out there, so that a huge one
// never crosses the debugger.
import { describeValue } from '../shared/describe-value.ts';
import { ask } from './world-channel.ts';

interface Evaluation {
  maxChars: number;
  /** Where on `window` the worker has left the element, as the key of a symbol. */
  elementKey?: string;
  secretsKey?: string;
}

function takeElement(key: string): unknown {
  const element = Reflect.get(window, Symbol.for(key));
  Reflect.deleteProperty(window, Symbol.for(key));
  return element;
}

/** The value follows a flag, which is 0 if the page script has no secrets that the worker must fetch first. */
export default async function evaluate(
  code: (element: unknown) => Promise<unknown>,
  { maxChars, elementKey, secretsKey }: Evaluation,
): Promise<`${0 | 1}${string}`> {
  const element = elementKey && takeElement(elementKey);
  // The code may read a password field, or empty it. Having the page script look from here costs no round trip.
  const flag = secretsKey && ask('has-new-secrets', undefined, { key: secretsKey }) === false ? 0 : 1;
  return `${flag}${describeValue(await code(element), maxChars)}`;
}
