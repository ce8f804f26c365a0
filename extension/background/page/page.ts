// One call's handle on the page script of one document.
import { ignore } from '../../../protocol/async.ts';
import type { PageAnswer, PageApi, PageScript } from '../../content/page/main.ts';
import type { ElementUse, NamedElement, SpecTarget } from '../../shared/export/model.ts';
import type { Box, Item, Line, Point } from '../../shared/page-model.ts';
import { fromSite } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { TabView } from '../access/tab-view.ts';
import { type ExecutionContext, type Frame, isSandboxed, siteOf } from '../cdp/frames.ts';
import {
  bundled,
  callOn,
  type Evaluated,
  evaluate,
  expression,
  type PageExpression,
  RemoteArgument,
} from '../cdp/page-functions.ts';
import type { Protocol, Session } from '../cdp/session.ts';
import type { ShownItem, ShownLine } from '../model/elements.ts';
import { Detached, PageGone, PageScriptFault } from '../model/errors.ts';
import { originOf } from '../model/tab-info.ts';
import type { KnownSecrets } from '../secrets/known.ts';
import type { PageDocument } from './page-script.ts';
import type { Refs } from './refs.ts';
import { REPEATABLE } from './repeatable.ts';

type Returned<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;

export interface PageParts {
  view: TabView;
  refs: Refs;
  secrets: KnownSecrets;
  specTargetOf?(page: Page, element: NamedElement, use: ElementUse): Promise<SpecTarget | undefined>;
  logAndIgnore(error: unknown): undefined;
  /** The same call's handle on another frame. */
  of(frame: Frame): Promise<Page>;
}

const shifted = (box: Box, { x, y }: Point): Box => ({ ...box, x: box.x + x, y: box.y + y });
const NO_SHIFT = { x: 0, y: 0 };

declare const tabwirePage: PageScript;

/** Runs in the page. */
const callPageScript = (method: keyof PageApi, ...args: unknown[]) => tabwirePage.call(method, args);

export class Page {
  readonly view: TabView;
  readonly document: PageDocument;
  readonly frame: Frame;
  /** The origin that its text is attributed to, for masking secrets. */
  readonly site: string;
  readonly #parts: PageParts;

  constructor(parts: PageParts, document: PageDocument) {
    this.view = parts.view;
    this.document = document;
    this.frame = document.frame;
    this.site = originOf(siteOf(document.frame)) + (isSandboxed(document.frame) ? '/#sandboxed' : '');
    this.#parts = parts;
  }

  get session(): Session {
    return this.document.isolated.session;
  }

  call<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<Returned<M>> {
    return this.callWithin(undefined, method, ...args);
  }

  async callWithin<M extends keyof PageApi>(
    ms: number | undefined,
    method: M,
    ...args: Parameters<PageApi[M]>
  ): Promise<Returned<M>> {
    const call = expression(callPageScript, method, ...args);
    const run = () => this.evaluate(call, ms);
    const answer = await run().catch((error: unknown) => {
      if (!(error instanceof Detached) || !REPEATABLE.has(method)) throw error;
      return run();
    });
    return this.#unwrap<Returned<M>>(answer);
  }

  /** Sends a cleanup without waiting for its answer, since the page may be stuck. */
  post(method: 'stopBaseline' | 'endChanges' | 'disarmGuard' | 'dropStagedFiles' | 'endKeys' | 'erasePointer'): void {
    evaluate(this.document.isolated, expression(callPageScript, method)).catch(ignore);
  }

  /** For work that outlasts the call. No time limit applies. */
  async callAfterwards<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<Returned<M>> {
    return this.#unwrap<Returned<M>>(
      await evaluate(this.document.isolated, expression(callPageScript, method, ...args)),
    );
  }

  /** Calls a method with DOM nodes as its arguments, given by their ids in the debugger. */
  async callOnNodes<M extends keyof PageApi>(method: M, backendNodeIds: number[]): Promise<Returned<M>> {
    const { isolated } = this.document;
    const objects = await Promise.all(backendNodeIds.map((id) => this.#resolve(id, isolated).catch(ignore)));
    const nodes = objects.map((objectId) => new RemoteArgument({ objectId }));
    const answer = callOn({ ...isolated, via: this.view }, callPageScript, [method, ...nodes], { awaitPromise: true });
    return this.#unwrap<Returned<M>>(await answer);
  }

  /** Runs a function of the worker's in the page script's world. */
  evaluate<Result>(code: PageExpression<Result>, ms?: number): Promise<Evaluated<Result>> {
    return evaluate({ ...this.document.isolated, via: this.view, ms }, code);
  }

  /** Runs a library in the same world. */
  async load(source: string): Promise<void> {
    await this.evaluate(expression(bundled(`() => {${source}\n}`)));
  }

  /** An element's handle in the isolated world. It is released when the call leaves the tab. */
  async handle(id: number): Promise<string> {
    const objectGroup = this.view.objectGroupIn(this.session);
    const element = expression((id: number) => tabwirePage.element(id), id);
    const { result, exceptionDetails } = await evaluate({ ...this.document.isolated, via: this.view }, element, {
      objectGroup,
      awaitPromise: false,
      returnByValue: false,
    });
    if (exceptionDetails || !result.objectId) throw new PageGone();
    return result.objectId;
  }

  /**
   * An element's handle in the page's own world. A `kept` one is in no object group and must be released by the caller;
   * Chrome then makes no handles for the listeners that it lists.
   */
  async mainHandle(id: number, kept?: 'kept'): Promise<string> {
    return this.mainHandleOfNode((await this.#node(id)).backendNodeId, kept);
  }

  async mainHandleOfNode(backendNodeId: number, kept?: 'kept'): Promise<string> {
    const objectId = await this.#resolve(backendNodeId, this.document.main, !!kept);
    if (!objectId) throw new PageGone();
    return objectId;
  }

  /** The element that holds this frame, in the document around it. */
  async owner(): Promise<{ page: Page; id: number } | undefined> {
    if (!this.frame.parent) return undefined;
    const page = await this.#parts.of(this.frame.parent);
    this.document.ownerId ??= await page.ownerIdOf(this.frame);
    if (this.document.ownerId === undefined) throw new PageGone();
    return { page, id: this.document.ownerId };
  }

  async ownerIdOf(child: Frame): Promise<number | undefined> {
    const { backendNodeId } = await this.view.send('DOM.getFrameOwner', { frameId: child.id }, this.session);
    return this.callOnNodes('idOfNode', [backendNodeId]);
  }

  /** The frame inside an element, whether or not the agent may reach it. */
  async frameIn(id: number): Promise<Frame | undefined> {
    return this.view.frameById((await this.#node(id)).frameId);
  }

  /** Whether its frame's element, and those of the frames around it, are visible. */
  async isShown(): Promise<boolean> {
    const owner = await this.owner();
    return !owner || ((await owner.page.call('isShown', owner.id)) && owner.page.isShown());
  }

  /** A box of this frame's viewport, as it lies in the tab's. */
  async boxInTab(box: Box): Promise<Box> {
    const owner = await this.owner();
    return owner ? owner.page.boxInTab(await owner.page.call('boxToOuter', owner.id, box)) : box;
  }

  /** Gives the element its ref, and records the role and name that the agent is being shown. */
  show(item: Item, shift = NO_SHIFT): ShownItem {
    const ref = this.#parts.refs.assign(this.view.agent.id, this.#refOwner, item);
    return { ...item, ref, site: this.site, box: item.box && shifted(item.box, shift) };
  }

  /** Only what identifies it, such as `e14 button "Checkout"`. */
  showName({ id, role, name, hint }: Item): ShownItem {
    return this.show({ id, role, name, hint });
  }

  showLine({ parts, box, transparent, folded }: Line, shift = NO_SHIFT): ShownLine {
    const shown = parts.map((part) => (part && typeof part === 'object' ? this.show(part, shift) : part));
    return { parts: shown, transparent, folded, box: box && shifted(box, shift), site: this.site };
  }

  /** For a line that is no longer on the page, whose elements need no new refs. */
  showPastLine({ parts }: Line): ShownLine {
    const { site } = this;
    const past = ({ id, role, name, hint }: Item): ShownItem => {
      return { ref: this.#parts.refs.existing(this.#refOwner, id), role, name, hint, site };
    };
    return { parts: parts.map((part) => (part && typeof part === 'object' ? past(part) : part)), site };
  }

  /**
   * How an exported test would locate the element. Call before the input, while the page is as the test will find it.
   */
  async specTargetOf(element: NamedElement, use: ElementUse = {}): Promise<SpecTarget | undefined> {
    return this.#parts.specTargetOf?.(this, element, use);
  }

  notePassword(value: string): void {
    this.#parts.secrets.addPassword(value, this.site);
  }

  get #refOwner() {
    return { tabId: this.view.id, document: this.document };
  }

  #unwrap<T>({ result, exceptionDetails }: Evaluated<string>): T {
    if (exceptionDetails || !result.value) throw new PageGone();
    const { value, refusal, fault, secrets, secretsKey }: PageAnswer<T> = JSON.parse(result.value);
    this.document.secretsKey ??= secretsKey;
    for (const password of secrets?.passwords ?? []) this.notePassword(password);
    if (secrets?.cookies) this.#parts.secrets.addCookies(secrets.cookies, this.site);
    if (refusal) throw new Refusal(fromSite(this.site, refusal));
    if (fault) throw new PageScriptFault(fault);
    return value as T;
  }

  async #node(id: number): Promise<Protocol.DOM.Node> {
    return (await this.view.send('DOM.describeNode', { objectId: await this.handle(id) }, this.session)).node;
  }

  async #resolve(
    backendNodeId: number,
    { id: executionContextId }: ExecutionContext,
    kept = false,
  ): Promise<string | undefined> {
    const params = {
      backendNodeId,
      executionContextId,
      objectGroup: kept ? undefined : this.view.objectGroupIn(this.session),
    };
    return (await this.view.ask(this.session.send('DOM.resolveNode', params))).object.objectId;
  }
}
