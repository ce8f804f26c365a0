// Runs the worker's own functions in a page, with their arguments and results checked by the compiler.
// A function crosses as its source text, so it can use only its parameters and the page's globals.
// `test/unit/page-functions.test.js` fails for one that uses anything else. Code that needs imports is `bundled`.
import type { Command, ParamsOf, Protocol, ResultOf, Session } from './session.ts';

declare const resultType: unique symbol;
/** Source text whose value in a page is a `Result`. */
export type PageExpression<Result> = string & { readonly [resultType]: Result };

/** Chrome's answer. If it comes from the page's world, check `value`: the page can make it anything. */
export interface Evaluated<Result> {
  result: Omit<Protocol.Runtime.RemoteObject, 'value'> & { value?: Result };
  exceptionDetails?: Protocol.Runtime.ExceptionDetails;
}

/** An argument of `callOn` that is in the page already, such as an element by its `objectId`. */
export class RemoteArgument {
  readonly reference: Protocol.Runtime.CallArgument;

  constructor(reference: Protocol.Runtime.CallArgument) {
    this.reference = reference;
  }
}

/** Where a function runs. */
interface PageWorld {
  session: Session;
  /** The world's id. Without one, it is the page's own world in the session's top frame. */
  uniqueId?: string;
  /** A call's view of the tab, which bounds the wait. Without one, a stuck page never answers. */
  via?: {
    send<C extends Command & `Runtime.${string}`>(
      command: C,
      params: ParamsOf<C>,
      session: Session,
      ms?: number,
    ): Promise<ResultOf<C>>;
  };
  /** That bound, where it is not the usual one. */
  ms?: number;
}

function textOf(argument: unknown): string {
  return typeof argument === 'function' ? `(${argument})` : (JSON.stringify(argument) ?? 'void 0');
}

/** The text of a call of `pageFunction`. Its arguments are plain data, or functions that go by the same rule. */
export function expression<Args extends unknown[], Result>(
  pageFunction: (...args: Args) => Result,
  ...args: NoInfer<Args>
): PageExpression<Awaited<Result>> {
  return `${textOf(pageFunction)}(${args.map(textOf)})` as PageExpression<Awaited<Result>>;
}

/** Stands for code that the worker has only as text: a `?source` import, a library, or an agent's code. */
export function bundled<Type = () => void>(source: string): NoInfer<Type> {
  const standIn = () => {
    throw new Error('This function can only run in a page.');
  };
  return Object.assign(standIn, { toString: () => source }) as Type;
}

/** Awaits the value and copies it out, unless `options` say otherwise. */
export function evaluate<Result>(
  { session, uniqueId, via, ms }: PageWorld,
  expression: PageExpression<Result>,
  options?: Omit<ParamsOf<'Runtime.evaluate'>, 'expression'>,
): Promise<Evaluated<Result>> {
  const params = { expression, uniqueContextId: uniqueId, awaitPromise: true, returnByValue: true, ...options };
  return via ? via.send('Runtime.evaluate', params, session, ms) : session.send('Runtime.evaluate', params);
}

/**
 * For a function that takes objects of the page. It runs in their world, with `objectId` as `this`. Its value is
 * awaited only if `options` say so, since this is also used in a paused page, where no promise settles.
 */
export function callOn<This, Args extends unknown[], Result>(
  { session, uniqueId, via, objectId }: Omit<PageWorld, 'ms'> & { objectId?: string },
  pageFunction: (this: This, ...args: Args) => Result,
  args: NoInfer<{ [Index in keyof Args]: Args[Index] | RemoteArgument }>,
  options?: Omit<ParamsOf<'Runtime.callFunctionOn'>, 'functionDeclaration' | 'arguments'>,
): Promise<Evaluated<Awaited<Result>>> {
  const params = {
    functionDeclaration: `${pageFunction}`,
    arguments: args.map((value) => (value instanceof RemoteArgument ? value.reference : { value })),
    objectId,
    uniqueContextId: uniqueId,
    returnByValue: true,
    ...options,
  };
  return via ? via.send('Runtime.callFunctionOn', params, session) : session.send('Runtime.callFunctionOn', params);
}

/** The result has the `objectId` of the value, which the caller must release. */
export function handleOn(session: Session, value: PageExpression<object>): Promise<Evaluated<object>> {
  return evaluate({ session }, value, { awaitPromise: false, returnByValue: false });
}

/** Resolves once the page's thread has answered. Chrome has by then delivered the events of its earlier tasks. */
export function pingPage(session: Session): Promise<unknown> {
  const nothing = expression(() => 0);
  return evaluate({ session }, nothing, { awaitPromise: false });
}

/** For `callOn`, to get another handle on an object, or its preview. */
export function itself(this: unknown): unknown {
  return this;
}
