// What a script may ask of the worker. The script is not trusted, so the worker checks each step against this.
// `options` are Playwright's own, passed on as they were written: one that is not listed here is refused by name.
import * as z from 'zod';
import { MiB } from './limits.ts';

function step<Args extends z.ZodRawShape, Options extends z.ZodRawShape = Record<never, never>>(
  args: Args,
  options = {} as Options,
) {
  return { args: z.object(args), options: z.strictObject(options) };
}

const flag = z.boolean().optional();
const text = z.string().optional();
const number = z.number().optional();
const point = z.strictObject({ x: z.number(), y: z.number() });
const headers = z.record(z.string(), z.string());
const delay = z.number().min(0).max(10_000).optional();
const button = z.enum(['left', 'right', 'middle']).optional();
const clickCount = z.int().min(1).max(3).optional();
const steps = z.int().min(1).max(1000).optional();
const typed = z.string().max(MiB);

/** Without `frameId`, a selector begins in the top frame. */
const inFrame = { frameId: text };
const located = { ...inFrame, selector: z.string() };
const pointing = {
  force: flag,
  trial: flag,
  position: point.optional(),
  modifiers: z.array(z.enum(['Alt', 'Control', 'ControlOrMeta', 'Meta', 'Shift'])).optional(),
};
const loadState = z.enum(['commit', 'domcontentloaded', 'load', 'networkidle']);
/** A function's source, and its argument as Playwright writes values, with each handle in it as a selector or an id. */
const code = { ...inFrame, source: z.string(), isFunction: z.boolean(), arg: z.string(), handles: z.array(z.string()) };
const files = {
  paths: z.array(z.string().min(1)).max(100),
  payloads: z.array(z.object({ name: z.string(), type: z.string(), base64: z.base64() })).max(100),
};
const changedRequest = { url: text, method: text, headers: headers.optional(), base64: z.base64().optional() };
const expectedText = z.object({
  string: text,
  regexSource: text,
  regexFlags: text,
  matchSubstring: flag,
  ignoreCase: flag,
  normalizeWhiteSpace: flag,
});

/** An `expect` of a locator or page, in the form that Playwright's engine judges. */
const expectation = z.object({
  /** Such as `to.have.text`. */
  expression: z.string(),
  expressionArg: text,
  expectedText: z.array(expectedText).optional(),
  expectedNumber: number,
  expectedValue: z.object({ checked: flag, indeterminate: flag }).optional(),
  useInnerText: flag,
  isNot: z.boolean(),
});
export type Expectation = z.infer<typeof expectation>;

export const READS_OF_ALL = ['count', 'allInnerTexts', 'allTextContents', 'elementHandles'] as const;
const READS_OF_ONE = [
  'innerText',
  'innerHTML',
  'textContent',
  'inputValue',
  'getAttribute',
  'ariaSnapshot',
  'boundingBox',
  'elementHandle',
  'isVisible',
  'isHidden',
  'isEnabled',
  'isDisabled',
  'isEditable',
  'isChecked',
] as const;
export type Read = (typeof READS_OF_ALL)[number] | (typeof READS_OF_ONE)[number];

export const scriptSteps = {
  read: step({ ...located, read: z.enum([...READS_OF_ALL, ...READS_OF_ONE]), name: text }),
  waitFor: step(
    { ...located, givesHandle: flag },
    { state: z.enum(['attached', 'detached', 'visible', 'hidden']).optional() },
  ),
  /** `matcher` and `code` are its name and arguments as the script wrote them, such as `toHaveText` and `"Saved"`. */
  expect: step(
    { ...inFrame, selector: text, matcher: z.string().regex(/^to\w+$/), code: z.string(), message: text, expectation },
    { ignoreCase: flag, useInnerText: flag, checked: flag, indeterminate: flag, ratio: number },
  ),
  content: step({ ...inFrame, part: z.enum(['title', 'html']) }),

  click: step(located, { ...pointing, button, clickCount, delay }),
  hover: step(located, pointing),
  setChecked: step({ ...located, checked: z.boolean() }, { force: flag, trial: flag, position: point.optional() }),
  fill: step({ ...located, text: typed }, { force: flag }),
  type: step({ ...inFrame, selector: text, text: typed }, { delay }),
  press: step({ ...inFrame, selector: text, key: z.string().min(1) }, { delay }),
  selectOption: step(
    { ...located, values: z.array(z.strictObject({ valueOrLabel: text, value: text, label: text, index: number })) },
    { force: flag },
  ),
  setInputFiles: step({ ...inFrame, selector: text, ...files }),
  dragTo: step(
    { ...located, to: z.object(located) },
    { force: flag, sourcePosition: point.optional(), targetPosition: point.optional(), steps },
  ),
  onElement: step({ ...located, method: z.enum(['focus', 'blur', 'selectText', 'scrollIntoViewIfNeeded']) }),
  dispatchEvent: step({ ...located, type: z.string(), init: z.record(z.string(), z.unknown()) }),

  key: step({ method: z.enum(['down', 'up']), key: z.string().min(1) }),
  insertText: step({ text: typed }),
  mouseMove: step(point.shape, { steps }),
  mouseButton: step({ method: z.enum(['down', 'up']) }, { button, clickCount }),
  mouseClick: step(point.shape, { button, clickCount, delay }),
  mouseWheel: step(point.shape),

  /** With a selector, the function gets its element first, or with `all` a list of them. */
  evaluate: step({ ...code, selector: text, all: flag, givesHandle: flag }),
  waitForFunction: step(code, { polling: z.union([z.literal('raf'), z.number().positive()]).optional() }),
  addInitScript: step({ source: z.string() }),

  navigate: step(
    { url: text, action: z.enum(['back', 'forward', 'reload']).optional() },
    { waitUntil: loadState.optional() },
  ),
  waitForLoadState: step({ state: loadState }),
  /** After a wait that the script has done by itself. */
  settle: step({}),
  /** The script has judged a value with `expect`, which an exported test cannot repeat. */
  expectValue: step({}),
  newPage: step({}, { identity: text }),
  close: step({}),
  /** Without `accept`, the script has no handler for it. */
  answerDialog: step({ accept: flag, text }),
  setViewportSize: step({}, { width: z.int().min(50).max(5000), height: z.int().min(50).max(5000) }),
  emulateMedia: step(
    {},
    {
      media: z.enum(['screen', 'print']).nullish(),
      colorScheme: z.enum(['light', 'dark', 'no-preference']).nullish(),
      reducedMotion: z.enum(['reduce', 'no-preference']).nullish(),
      forcedColors: z.enum(['active', 'none']).nullish(),
      contrast: z.enum(['more', 'no-preference']).nullish(),
    },
  ),
  setOffline: step({ offline: z.boolean() }),
  screenshot: step({ ...inFrame, selector: text }, { path: text, fullPage: flag, type: z.literal('png').optional() }),
  /** What the current page has logged and thrown, also before the script. */
  messages: step({}),
  tool: step({ name: z.string(), inputs: z.unknown().optional() }),

  cookies: step({ urls: z.array(z.string()) }),
  addCookies: step({
    cookies: z.array(
      z.strictObject({
        name: z.string(),
        value: z.string(),
        url: text,
        domain: text,
        path: text,
        expires: number,
        httpOnly: flag,
        secure: flag,
        sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
      }),
    ),
  }),
  clearCookies: step({}, { name: text }),
  setExtraHTTPHeaders: step({ headers }),
  fetch: step({ ...changedRequest, url: z.string() }),
  responseBody: step({ requestId: z.string() }),
  allHeaders: step({ requestId: z.string(), of: z.enum(['request', 'response']) }),
  download: step({ downloadId: z.string(), give: z.enum(['outcome', 'content']), saveAs: text }),
  /** Text that an address must have to be of interest to some route. With none, nothing is paused. */
  setRoutes: step({ parts: z.array(z.string()) }),
  continueRoute: step({ routeId: z.string(), ...changedRequest }),
  fetchRoute: step({ routeId: z.string(), ...changedRequest }),
  fulfillRoute: step({ routeId: z.string(), status: z.int().min(100).max(599), headers, base64: z.base64() }),
  abortRoute: step({ routeId: z.string(), errorCode: z.string() }),
};

export type ScriptStepName = keyof typeof scriptSteps;
export type StepArgs<Name extends ScriptStepName> = z.infer<(typeof scriptSteps)[Name]['args']>;
export type StepOptions<Name extends ScriptStepName> = z.infer<(typeof scriptSteps)[Name]['options']>;

const line = z.int().optional();

export const scriptMessage = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('step'),
    id: z.int(),
    step: z.enum(Object.keys(scriptSteps) as ScriptStepName[]),
    /** What the script called, such as `locator.click`. */
    method: z.string().regex(/^[\w.$]{1,60}$/),
    tabId: z.int(),
    args: z.unknown(),
    options: z.unknown(),
    line,
    /** Zero is no limit. */
    timeoutMs: z.number().min(0),
    /** The script does its own waiting after this. */
    noWait: z.boolean(),
  }),
  /** It waits for something of its own, such as a timer or an event. */
  z.object({ kind: z.literal('waiting'), line }),
  /** A route's handler waits for the script, which waits for an action, which waits for that route. */
  z.object({ kind: z.literal('stalled'), tabId: z.int() }),
  z.object({ kind: z.literal('log'), text: z.string() }),
]);
export type ScriptMessage = z.infer<typeof scriptMessage>;
