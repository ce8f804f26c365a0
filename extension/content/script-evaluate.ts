// Runs in the page's own world: calls a script's function, and writes its value out as Playwright does.
import { parseEvaluationResultValue, serializeAsCallArgument } from 'playwright:utilityScriptSerializers';

interface Invocation {
  /** Where on `window` the worker has left the elements: first those of the argument, then those of the locator. */
  key: string;
  handles: number;
  /** The function's argument, as Playwright writes one out. */
  argJson: string;
  takes?: 'one' | 'all';
  maxChars: number;
  givesHandle?: boolean;
}

/** Returns 1 or 0 for whether the value is truthy, followed by its JSON. For a handle it returns the value itself. */
export default async function evaluate(
  code: unknown,
  { key, handles, argJson, takes, maxChars, givesHandle }: Invocation,
): Promise<unknown> {
  const elements: unknown[] = Reflect.get(window, Symbol.for(key)) ?? [];
  Reflect.deleteProperty(window, Symbol.for(key));
  const located = elements.slice(handles);
  const first = takes ? [takes === 'one' ? located[0] : located] : [];
  const arg = JSON.parse(argJson);
  const value = await (typeof code === 'function' ? code(...first, parseEvaluationResultValue(arg, elements)) : code);
  if (givesHandle) return value;
  const json = JSON.stringify(serializeAsCallArgument(value, (fallThrough) => ({ fallThrough })));
  if (json.length > maxChars) throw new RangeError(`Its value has ${json.length} characters. Return less.`);
  return `${value ? 1 : 0}${json}`;
}
