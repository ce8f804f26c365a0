// One logpoint, with its breakpoints in each version of its file. A breakpoint is tied to the hash of its script,
// so it is in place before that script runs again after a reload, and never lands in edited code.
import { ignore } from '../../../../protocol/async.ts';
import type hit from '../../../content/logpoint-condition.ts';
import conditionSource from '../../../content/logpoint-condition.ts?source';
import type { TabView } from '../../access/tab-view.ts';
import { bundled, expression } from '../../cdp/page-functions.ts';
import type { ParamsOf, Session } from '../../cdp/session.ts';
import { type BreakpointSite, siteOn } from './breakpoint-site.ts';
import { linesOf, type SourceFile } from './source-files.ts';
import { type Expression, lineAfterEdit } from './syntax.ts';

const KEPT_VERSIONS = 20;
const reportHit = bundled<typeof hit>(conditionSource);

interface Breakpoint {
  params: ParamsOf<'Debugger.setBreakpointByUrl'>;
  ids: Map<Session, Promise<string | undefined>>;
}

export interface Anchor {
  /** The file's text, and the line in it, from 0. */
  lines: string[];
  line: number;
}

export class Logpoint {
  /**
   * The view of the call that set it. It is still used after that call, to read scripts and maps with its agent's
   * reach.
   */
  readonly view: TabView;
  readonly key: number;
  readonly path: string;
  readonly expressions: Expression[];
  /** The addresses of its file, which a dev server may serve under several. */
  readonly addresses = new Set<string>();
  anchor: Anchor;
  /** The newest version of its file does not have its line. */
  isUnbound = false;
  /** Since the last action began. */
  hits = 0;
  readonly #byHash = new Map<string, Breakpoint>();

  constructor(view: TabView, key: number, path: string, expressions: Expression[], anchor: Anchor) {
    this.view = view;
    this.key = key;
    this.path = path;
    this.expressions = expressions;
    this.anchor = anchor;
  }

  isIn(hash: string): boolean {
    return this.#byHash.has(hash);
  }

  add({ script, address }: SourceFile, { reads, ...position }: BreakpointSite): void {
    this.addresses.add(address);
    const hasCondition = this.expressions.some(({ isCondition }) => isCondition);
    const readers = reads.map((read) => (read ? bundled<() => unknown>(read) : undefined));
    const condition = expression(reportHit, this.key, this.view.code.originOf(script), hasCondition, ...readers);
    const { lineNumber, columnNumber } = position;
    if (!this.#byHash.has(script.hash))
      this.#byHash.set(script.hash, {
        params: { scriptHash: script.hash, lineNumber, columnNumber, condition },
        ids: new Map(),
      });
    for (const [hash, breakpoint] of this.#byHash) {
      if (this.#byHash.size <= KEPT_VERSIONS) break;
      this.#byHash.delete(hash);
      void remove(breakpoint);
    }
  }

  /** Looks for its line in another version of its file, and gives that version's anchor. */
  async follow(file: SourceFile): Promise<Anchor | undefined> {
    const lines = await linesOf(this.view, file);
    const isKnown = this.isIn(file.script.hash);
    if (lines.length === 0) return isKnown ? this.anchor : undefined;
    const line = lineAfterEdit(this.anchor.lines, lines, this.anchor.line);
    if (line === undefined) return undefined;
    const site = isKnown ? undefined : await siteOn(this.view, file, line, this.expressions);
    if (site) this.add(file, site);
    return site || isKnown ? { lines, line } : undefined;
  }

  /** Sets the breakpoints that are missing. */
  async switchOn(sessions: Session[]): Promise<void> {
    const setting = [...this.#byHash.values()].flatMap(({ params, ids }) =>
      sessions.map((session) => {
        const id =
          ids.get(session) ??
          session.send('Debugger.setBreakpointByUrl', params).then(({ breakpointId }) => breakpointId, ignore);
        ids.set(session, id);
        return id;
      }),
    );
    await Promise.all(setting);
  }

  async switchOff(): Promise<void> {
    await Promise.all([...this.#byHash.values()].map(remove));
  }

  /** The session has lost its breakpoints. */
  forget(session: Session): void {
    for (const { ids } of this.#byHash.values()) ids.delete(session);
  }
}

/** Chrome takes this command even in the middle of a script's loop. */
async function remove({ ids }: Breakpoint): Promise<void> {
  const removing = [...ids].map(async ([session, id]) => {
    const breakpointId = await id;
    if (breakpointId) await session.send('Debugger.removeBreakpoint', { breakpointId }).catch(ignore);
  });
  ids.clear();
  await Promise.all(removing);
}
