// What the debugger can tell of a page's functions: where each is written, and what it closes over.

import type { ParsedScript } from '../../cdp/debugging.ts';
import type { Protocol } from '../../cdp/session.ts';
import { isLibrary } from '../../model/project-paths.ts';
import type { ScriptPosition } from '../../model/stack.ts';
import type { Page } from '../../page/page.ts';

type ClosureVariable = Protocol.Runtime.PropertyDescriptor;

/** What libraries call the function that their wrapper passes an event on to. */
const WRAPPED = /^(?:(?:event)?handler|listener(?:fn)?|callback|cb|fn|func)$/i;
const MAX_WRAPPERS = 3;

export class Functions {
  readonly #page: Page;
  #scripts: Promise<Map<string, ParsedScript>> | undefined;

  constructor(page: Page) {
    this.#page = page;
  }

  /** By their ids. Listing them is slow, so it is done once, and only if need be. */
  scripts(): Promise<Map<string, ParsedScript>> {
    const { view, session } = this.#page;
    this.#scripts ??= view
      .ask(view.code.scriptsIn(session))
      .then((all) => new Map(all.map((each) => [each.scriptId, each])));
    return this.#scripts;
  }

  async positionOf({
    scriptId,
    lineNumber: line,
    columnNumber: column = 0,
  }: Protocol.Debugger.Location): Promise<ScriptPosition | undefined> {
    const url = (await this.scripts()).get(scriptId)?.url;
    return url ? { url, line, column } : undefined;
  }

  /** Where the function is, followed by the functions that it wraps if it is a library's. */
  async positionsOf(objectId: string | undefined, depth = 0): Promise<ScriptPosition[]> {
    if (!objectId || depth > MAX_WRAPPERS) return [];
    const { result, internalProperties: hidden = [] } = await this.properties(objectId);
    const valueAt = (key: string) => [...hidden, ...result].find(({ name }) => name === key)?.value;
    const bound = valueAt('[[TargetFunction]]');
    if (bound) return this.positionsOf(bound.objectId, depth + 1);
    const location = valueAt('[[FunctionLocation]]')?.value;
    const position = location && (await this.positionOf(location));
    if (!position) return [];
    const itself = { ...position, name: valueAt('name')?.value };
    if (!isLibrary(itself.url)) return [itself];
    const variables = await this.#variables(valueAt('[[Scopes]]')?.objectId, (scope) => scope.startsWith('Closure'));
    const inner = variables.find(({ name, value }) => WRAPPED.test(name) && value?.type === 'function');
    return [itself, ...(await this.positionsOf(inner?.value?.objectId, depth + 1))];
  }

  /**
   * The variables of the function called `name`, as far as this function, which was made inside it, closes over them.
   */
  async closureOf(objectId: string | undefined, name: string): Promise<ClosureVariable[]> {
    const hidden = objectId ? (await this.properties(objectId)).internalProperties : [];
    const scopes = hidden?.find((each) => each.name === '[[Scopes]]')?.value?.objectId;
    return this.#variables(scopes, (scope) => scope === `Closure (${name})`);
  }

  properties(objectId: string): Promise<Protocol.Runtime.GetPropertiesResponse> {
    return this.#page.view.send('Runtime.getProperties', { objectId, ownProperties: true }, this.#page.session);
  }

  async #variables(
    scopesId: string | undefined,
    isWanted: (description: string) => boolean,
  ): Promise<ClosureVariable[]> {
    const scopes = scopesId ? (await this.properties(scopesId)).result : [];
    const objectId = scopes.find(({ value }) => isWanted(value?.description ?? ''))?.value?.objectId;
    return objectId ? (await this.properties(objectId)).result : [];
  }
}
