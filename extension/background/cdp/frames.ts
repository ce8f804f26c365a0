// A tab's frames and the worlds in them. A frame outlasts its documents, and each document has new worlds.
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import type { Connection } from './connection.ts';
import type { Protocol, Session } from './session.ts';

/** One world of one document. `id` is unique only within a process. */
export interface ExecutionContext {
  session: Session;
  id: number;
  uniqueId: string;
  origin: string;
}

export interface Frame {
  id: string;
  parent?: Frame;
  /** For the browser's error page, the address that failed. */
  url: string;
  failed: boolean;
  name?: string;
  mimeType?: string;
  /** The page's own world. */
  main?: ExecutionContext;
  /** This extension's content-script world. */
  isolated?: ExecutionContext;
}

export class Frames {
  readonly #frames = new Map<string, Frame>();
  #top: Frame | undefined;
  /** The frames from before the last detach. They are used again, so that a call which holds one can carry on. */
  #retired = new Map<string, Frame>();
  /** The `uniqueId` of the top frame's main world when Chrome last detached. */
  lastDocument: string | undefined;
  /** Stays true while the debugger is detached. */
  topIsPdf = false;

  constructor(connection: Connection, changed: () => void) {
    connection.sessionStarted.listen((session) => {
      if (session.kind !== 'worker') {
        session.post('Page.enable');
        session.send('Page.getFrameTree').then(({ frameTree }) => {
          this.#addTree(frameTree, session);
          changed();
        }, ignore);
      }
      session.post('Runtime.enable');
    });
    connection.sessionEnded.listen((session) => {
      if (session === connection.root) this.lastDocument = this.#top?.main?.uniqueId ?? this.lastDocument;
      this.#dropContexts((context) => context.session === session);
      if (session !== connection.root) return;
      this.#retired = new Map(this.#frames);
      this.#frames.clear();
      this.#top = undefined;
    });
    connection.on('Page.frameAttached', ({ frameId, parentFrameId }) => {
      this.#frame(frameId).parent = this.#frame(parentFrameId);
    });
    connection.on('Page.frameNavigated', ({ frame }, session) => this.#navigated(frame, session));
    connection.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      this.#frame(frameId).url = url;
    });
    // A frame that moves to another process is reported as detached too.
    connection.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#remove(frameId));
    connection.on('Runtime.executionContextCreated', ({ context: { id, uniqueId, origin, auxData } }, session) => {
      if (!auxData?.frameId) return;
      const context = { session, id, uniqueId, origin };
      const frame = this.#frame(auxData.frameId);
      const isNewest = frame.isolated?.session !== session || frame.isolated.id < id;
      if (auxData.isDefault) frame.main = context;
      else if (origin === location.origin && isNewest) frame.isolated = context;
    });
    connection.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId }) =>
      this.#dropContexts((context) => context.uniqueId === executionContextUniqueId),
    );
    connection.on('Runtime.executionContextsCleared', (_, session) =>
      this.#dropContexts((context) => context.session === session),
    );
  }

  /** Undefined until the page has answered. */
  get top(): Frame | undefined {
    return this.#top;
  }

  /** The frames that have a document, parents first. */
  get all(): Frame[] {
    const below = (frame: Frame): Frame[] => [frame, ...this.childrenOf(frame).flatMap(below)];
    return this.#top ? below(this.#top).filter((frame) => frame.main) : [];
  }

  childrenOf(parent: Frame): Frame[] {
    return [...this.#frames.values()].filter((frame) => frame.parent === parent);
  }

  byId(id: string | undefined): Frame | undefined {
    return this.#frames.get(id ?? '');
  }

  byContext(session: Session, contextId: number | undefined): Frame | undefined {
    return this.#frames.values().find(({ main }) => main?.session === session && main.id === contextId);
  }

  #frame(id: string): Frame {
    const frame = this.#frames.get(id) ?? this.#retired.get(id) ?? { id, url: '', failed: false };
    this.#frames.set(id, frame);
    return frame;
  }

  #navigated(
    { id, parentId, url, urlFragment = '', unreachableUrl, mimeType, name }: Protocol.Page.Frame,
    session: Session,
  ): void {
    const frame = Object.assign(this.#frame(id), {
      url: unreachableUrl ?? url + urlFragment,
      failed: !!unreachableUrl,
      mimeType,
      name,
    });
    if (parentId) frame.parent = this.#frame(parentId);
    else if (session.kind === 'page') this.#top = frame;
    if (frame === this.#top) this.topIsPdf = isPdf(frame);
    for (const child of this.childrenOf(frame)) if (!child.main && !child.url) this.#remove(child.id);
  }

  #addTree({ frame, childFrames = [] }: Protocol.Page.FrameTree, session: Session): void {
    this.#navigated(frame, session);
    for (const child of childFrames) this.#addTree(child, session);
  }

  #remove(id: string): void {
    for (const child of this.childrenOf(this.#frame(id))) this.#remove(child.id);
    this.#frames.delete(id);
  }

  #dropContexts(isGone: (context: ExecutionContext) => boolean): void {
    for (const frame of this.#frames.values()) {
      if (frame.main && isGone(frame.main)) frame.main = undefined;
      if (frame.isolated && isGone(frame.isolated)) frame.isolated = undefined;
    }
  }
}

export const PDF_VIEWER = 'chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai';

export const isPdf = ({ mimeType }: Frame): boolean => mimeType === 'application/pdf';

/** Whether it is the frame that Chrome puts into a PDF's document to show it. */
export function isPdfViewer(frame: Frame): boolean {
  return !!frame.parent && isPdf(frame.parent) && `${siteOf(frame)}/`.startsWith(`${PDF_VIEWER}/`);
}

/** A sandboxed frame has an origin of its own, and can read nothing of the site that it is served from. */
export const isSandboxed = ({ parent, main }: Frame): boolean =>
  !!parent && /^(?::\/\/|null)$/.test(main?.origin ?? '');

/**
 * The address by which the policy judges a frame. An `about:`, `blob:` or `data:` frame counts as the site that made
 * it.
 */
export function siteOf(frame: Frame): string {
  if (!/^(?:about:|blob:|data:|$)/.test(frame.url)) return frame.url;
  const origin = parseUrl(frame.main?.origin ?? '');
  if (origin && (isWebUrl(origin) || origin.protocol === 'chrome-extension:')) return origin.href;
  return frame.parent ? siteOf(frame.parent) : frame.url;
}
