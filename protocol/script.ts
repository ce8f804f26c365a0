// How a script is started and ends, and what the worker tells it meanwhile. The host passes the messages on unread.
import * as z from 'zod';

export interface FrameState {
  id: string;
  parentId?: string;
  name: string;
  url: string;
}

/** What Playwright gives without an `await`. */
export interface PageState {
  tabId: number;
  url: string;
  /** The top one first. */
  frames: FrameState[];
  viewport: { width: number; height: number };
  isClosed: boolean;
  openerId?: number;
  identity?: string;
}

export interface RequestState {
  id: string;
  url: string;
  method: string;
  type: string;
  headers: Record<string, string>;
  postData?: string;
  frameId?: string;
  startedAt: number;
  redirectedFrom?: string;
}

export interface ResponseState {
  status: number;
  statusText: string;
  headers: Record<string, string>;
  /** From the request's start. */
  headMs?: number;
  fromServiceWorker?: boolean;
}

export interface FetchedResponse extends ResponseState {
  url: string;
  base64: string;
}

/** By Playwright's names, but for `state`, `socket` and `route`. */
export type PageEvent =
  | { name: 'state'; state: PageState }
  | { name: 'load' | 'domcontentloaded' }
  | { name: 'filechooser'; isMultiple: boolean }
  | { name: 'framenavigated'; frameId: string }
  | { name: 'request'; request: RequestState }
  | { name: 'response'; requestId: string; response: ResponseState }
  | { name: 'requestfinished' | 'requestfailed'; requestId: string; ms: number; errorText?: string }
  | { name: 'console'; type: string; text: string; location: { url: string; lineNumber: number; columnNumber: number } }
  | { name: 'pageerror'; error: { name: string; message: string; stack: string } }
  | { name: 'dialog'; type: string; message: string; defaultValue: string }
  | { name: 'download'; downloadId: string; url: string; suggestedFilename: string }
  /** `text` is the address on opening, and else the message. */
  | { name: 'socket'; socketId: string; kind: 'open' | 'framesent' | 'framereceived' | 'close'; text: string }
  /** A preflight only asks whether the request may be sent. */
  | { name: 'route'; routeId: string; request: RequestState; isPreflight: boolean };

export type WorkerMessage =
  | { kind: 'event'; tabId: number; event: PageEvent }
  | { kind: 'answer'; id: number; value?: unknown; error?: { name: string; message: string } };

export const scriptStart = {
  scriptId: z.string(),
  code: z.string(),
  timeoutMs: z.number(),
  /** Of a longer value, only so much is given. */
  maxValueChars: z.int(),
  page: z.custom<PageState>(),
};
export type ScriptStart = z.infer<z.ZodObject<typeof scriptStart>>;

export const scriptEnd = z.object({
  /** Missing if the script gave none. */
  json: z.string().optional(),
  /** How much of it was left out. */
  cutChars: z.int().optional(),
  failure: z
    .object({
      kind: z.enum(['syntax', 'thrown', 'value', 'time', 'loop', 'memory', 'flood']),
      line: z.int().optional(),
      message: z.string().optional(),
      /** The step whose error it is. */
      stepId: z.int().optional(),
    })
    .optional(),
});
export type ScriptEnd = z.infer<typeof scriptEnd>;
