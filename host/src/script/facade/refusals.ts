// What the facade lacks is refused by name, never ignored.
import { fail } from './link.ts';

/** `await`, `JSON.stringify` and the like read these names from any object, so they must not throw. */
const PROBED = new Set(['then', 'toJSON', 'name', 'asymmetricMatch']);

const INSTEAD: Record<string, string> = {
  accessibility: 'Use locator.ariaSnapshot().',
  browser: 'For a second user, use page.context().newPage({ identity }).',
  clock: 'To fix the time, replace Date in page.addInitScript().',
  coverage: 'Use the profile tool.',
  exposeBinding: "Log from the page, and listen with page.on('console').",
  exposeFunction: "Log from the page, and listen with page.on('console').",
  newCDPSession: 'See whether a tool does it, such as tabwire.emulate().',
  pause: 'Return what you want to see.',
  storageState: 'Use tabwire.storage().',
  pdf: "Use tabwire.screenshot({ path: 'page.pdf' }).",
  toHaveScreenshot: 'Use page.screenshot().',
  toMatchAriaSnapshot: 'Compare locator.ariaSnapshot() as text.',
  tracing: 'Use the profile tool.',
  video: 'Use the record tool.',
};

export function notThere(owner: string, name: string): Error {
  return new Error(`${owner}.${name} is not available in scripts.${INSTEAD[name] ? ` ${INSTEAD[name]}` : ''}`);
}

/** The end of a prototype chain, which throws for any name that the chain does not have. */
function refuser(owner: string): object {
  const get = (plain: object, key: string | symbol) => {
    if (typeof key === 'symbol' || key in plain || PROBED.has(key)) return Reflect.get(plain, key);
    throw notThere(owner, key);
  };
  return new Proxy({}, { get });
}

/** A base class that throws for unknown members. `owner` names its objects in the message. */
export function refusing(owner: string): new () => object {
  class Base {}
  Object.setPrototypeOf(Base.prototype, refuser(owner));
  return Base;
}

export function refusingOthers<T extends object>(owner: string, members: T): T {
  return Object.setPrototypeOf(members, refuser(owner));
}

/** For options that the facade uses itself; the worker checks the others. A `catch` must not hide the refusal. */
export function allowOnly(method: string, options: object | undefined, names: string[]): void {
  const [other] =
    Object.entries(options ?? {}).find(([name, value]) => !names.includes(name) && value !== undefined) ?? [];
  if (other === undefined) return;
  const error = new Error(`${method} has no option "${other}" in scripts. It takes ${names.join(', ') || 'none'}.`);
  fail(error);
  throw error;
}
