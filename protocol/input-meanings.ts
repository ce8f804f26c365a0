// What each input of each tool means, and its default, in Markdown. Only the manual and `tabwire call TOOL --help`
// show these: agents pay for the tool list in every conversation.

import * as z from 'zod';
import {
  FORWARD_TTL_MS,
  LISTED_ENTRIES,
  MAX_BATCH_STEPS,
  MAX_UPLOAD_BYTES,
  MiB,
  RELOAD_SECONDS,
  REPLY_CHARS,
  SCRIPT_MS,
  SNAPSHOT_CHARS,
  WAIT_FOR_MS,
} from './limits.ts';
import { type ToolName, tools } from './tools.ts';

/** These mean the same in every tool that does not say otherwise. */
const SHARED_MEANINGS = {
  tabId: 'A tab from `list_tabs`, which becomes your current one. Default: the tab of `ref`, or else your current tab.',
  ref: 'An element, as a reply named it: `e12`.',
  selector:
    "An element in place of `ref`: by CSS, which also reaches into frames and shadow roots, or as Playwright names it, such as `getByRole('button', { name: 'Save' })`. Several visible matches are refused.",
  show: 'What the reply has of the page: what changed, a whole snapshot, or nothing. Default: `changes`.',
  steps: `Up to ${MAX_BATCH_STEPS} calls of any tools that take no steps. All are checked before the first runs.`,
  code: 'A [script](check-a-change.md) to run in place of `steps`.',
  overwrite: 'Replace a file at `path` that you did not write, or that has changed since.',
};

type Shared = keyof typeof SHARED_MEANINGS;
type InputOf<Name extends ToolName> = keyof (typeof tools)[Name]['input']['shape'];
type Meanings<Input extends PropertyKey> = Record<Exclude<Input, Shared>, string> &
  Partial<Record<Extract<Input, Shared>, string>>;

const ADDRESS = 'A URL, a host, `:3000` for a port of localhost, or plain words to search for.';
const FORCE = "Go ahead even if the user's page is stuck or shows a dialog. Unsaved work may be lost.";
const LIMIT = `How many of the latest to list. Default: ${LISTED_ENTRIES}.`;
const point = {
  x: 'CSS pixels from the left edge of the element, or else of the viewport. Default: a point where the pointer reaches the element.',
  y: 'The same from the top edge. Give both or neither.',
};

export const MEANINGS: { [Name in ToolName]: Meanings<InputOf<Name>> } = {
  list_tabs: {},
  open_tab: {
    url: ADDRESS,
    identity:
      "Opens a localhost app as `NAME.localhost`, with that name's cookies and storage. Letters, digits and hyphens. Default: the user's own.",
    background: 'Open it behind the tab that is in front. Default: true in a workspace, false if you reach all tabs.',
  },
  activate_tab: { tabId: 'The tab to show. Its window gets the focus.' },
  close_tab: { tabId: 'The tab to close.', force: FORCE },
  navigate: {
    url: `${ADDRESS} If you have no current tab, a new one opens unless the active one is empty.`,
    action: 'In place of `url`: a step in the history, or a reload.',
    force: FORCE,
  },
  snapshot: {
    find: 'List only the lines with this text, in any case, from the whole page or element.',
    boxes: 'Add positions, and the colour and shape of controls, drawn shapes and coloured areas.',
    maxChars: `How many characters to give. If the page has more, what is in view comes first. Default: ${SNAPSHOT_CHARS}.`,
    offset: 'Go on from here, with the number that a cut snapshot gave.',
  },
  read_page: {
    format: 'The form of the document; `links` lists only its links. Default: `text`.',
    maxChars: `How many characters to give. Default: ${REPLY_CHARS}.`,
    offset: 'The character to start at. Default: 0.',
  },
  screenshot: {
    fullPage: 'Take the whole page, where no element is given. Default: the viewport.',
    labels: "Draw the controls' refs on the picture.",
    path: 'Save to this `.png`, `.jpg` or `.pdf` in your folder. A PDF is the whole page as it prints. Default: the picture is in the reply.',
  },
  click: {
    ...point,
    button: 'The mouse button. Default: `left`.',
    count: '2 for a double click, 3 for a triple click. Default: 1.',
    modifiers: 'Keys to hold during the click. `Mod` is Control, or Meta on a Mac.',
    selectText: 'Select this phrase in the element, in place of a click.',
  },
  hover: point,
  drag: {
    ref: 'The element to drag. Only a `path` of several points can do without one.',
    toRef: 'The element to drop on. Give one of `toRef`, `toSelector` and `path`.',
    toSelector: 'The element to drop on, by selector.',
    path: "Press at the first point and let go at the last, in CSS pixels from the element's top left corner, or else the viewport's. One point is where to drag the element's middle to.",
  },
  scroll: {
    ref: 'The list to scroll, an element in it, or the element to bring into view. Default: the page, or its main list if the page does not scroll.',
    dx: 'CSS pixels to the right, or if negative to the left. Default: 0.',
    dy: 'CSS pixels down, or if negative up. Default: 0.',
    untilText: 'In place of `dx` and `dy`: scroll down, then up, until this text shows. It gives up after 15 s.',
  },
  type: {
    text: 'What to type: at the end of the given field, or with no element at the caret. A date, time, colour or range is set whole, as `2027-03-04`, `14:30`, `#ff8800` or `5`.',
    clear: 'Empty the field first.',
    submit: 'Press Enter afterwards.',
    delayMs: 'A pause between keys, in ms, which lets completions come up. Default: 0.',
  },
  select_option: {
    ref: 'The `<select>`, its label, or an element around it. Give this or `selector`.',
    values: 'The labels or values of the options to have chosen: exactly one, unless the select takes several.',
  },
  upload_file: {
    ref: 'The file input, button or drop zone. Give this or `selector`.',
    paths: `Files in your folder or the user's upload folders, ${MAX_UPLOAD_BYTES / MiB} MiB in all. For a folder input, one folder.`,
  },
  press_key: {
    key: 'A key, or a chord such as `Control+Shift+k`. It goes to the element, which gets the focus first, or else to what has the focus.',
    count: 'How many times to press it. Default: 1.',
  },
  handle_dialog: {
    accept: 'True for OK, Leave or Sign in; false for Cancel.',
    text: "A prompt's answer, or a sign-in's password. Default: the prompt's own text.",
    username: 'The user name, which a sign-in needs.',
  },
  wait_for: {
    selector: 'Wait for a visible element that matches this selector. Of several conditions, all must hold.',
    text: 'Wait for this visible text, in any case. With `selector`, inside its matches.',
    url: "Wait until the tab's address contains this, where `*` is any text.",
    gone: 'Wait until they are not there.',
    timeoutMs: `When to give up, in ms; 50 s at most for an MCP client. Default: ${WAIT_FOR_MS}.`,
  },
  evaluate: {
    expression: 'An expression, or statements of which the last gives the value. It may use `await` and `return`.',
    ref: 'An element, which the script gets as `el`. The script then runs in its frame.',
  },
  script: {
    code: 'A function body, or `async page => …`: see [Check a change](check-a-change.md). In a shell, `code=@FILE` reads it from a file and `code=-` from standard input.',
    timeoutMs: `When to end it, in ms. Default: ${SCRIPT_MS.default}. More than ${SCRIPT_MS.max} counts as that, since clients give up after a minute.`,
    path: 'Save the value to this `.json` in your folder. Default: it is in the reply.',
    overwrite: 'Let the script replace files that you did not write, or that have changed since.',
  },
  batch: {},
  record: { path: 'The `.mp4` to write, in your folder.' },
  console_logs: {
    level: 'The least severe level to list. Default: `debug`, which is all.',
    limit: LIMIT,
    filter: 'List only messages whose line has this text, in any case.',
    clear: "Afterwards leave all the tab's messages so far out of your lists. The user and other agents keep them.",
  },
  network: {
    filter: "List only requests whose line or URL has this text, in any case. It also finds the dev server's own.",
    limit: LIMIT,
    id: 'A request, such as `r7`, to see in full in place of the list. It needs no `tabId`.',
    path: 'With `id`, save the response body to this file in your folder. Otherwise save the requests to this `.har`. Secrets in text are masked.',
    reload: 'Reload the page, and list only the requests from then on.',
    seconds: `How long to record before listing. Default: 0, or ${RELOAD_SECONDS} with \`reload\`.`,
  },
  inspect: {
    ref: 'The element. Give this or `selector`.',
    styles:
      "CSS properties to explain, each with its computed value and the rules that it overrules. Default: the page's own declarations that win.",
  },
  logpoints: {
    set: 'Logpoints to add, each as `FILE:LINE expression, …`, with an optional `if TEST` at the end. The end of the path is enough. One on the same line is replaced.',
    errors:
      'Have the errors that your actions cause in this tab come with their local variables, until `clear`. The page then pauses for a moment at each throw.',
    clear: 'First remove your logpoints in this tab, and end `errors`.',
  },
  profile: { path: 'Also save the trace to this `.json` in your folder, for DevTools.' },
  emulate: {
    width: "The viewport's width in CSS pixels. Default: the window's.",
    height: "The viewport's height in CSS pixels. Default: the window's.",
    mobile:
      'Be a phone: clicks and drags are touches, with an Android user agent and client hints, and 390 by 844 unless a size is given.',
    colorScheme: "What `prefers-color-scheme` matches. Default: the user's.",
    network:
      '`slow-3g` has 2000 ms of latency and 400 kbit/s down, `fast-3g` and `slow-4g` 560 ms and 1440, `fast-4g` 165 ms and 8100. Default: `online`.',
    cpuSlowdown: 'How many times slower the page runs. Default: 1.',
    locale: "The language and formats, such as `de-DE`. Default: the browser's.",
    timezone: "A time zone, such as `Europe/Berlin`. Default: the system's.",
    reset: 'First drop all earlier conditions. Otherwise each call adds to them.',
  },
  mock_requests: {
    url: 'The whole URL, where `*` is any text: `*/api/cart*`. The last mock that matches answers. With no input, the mocks are listed.',
    method: 'Match only this HTTP method. Default: any.',
    status: "The answer's status. Default: 200.",
    body: "The answer's body. For an API call, one that starts with `{` or `[` goes as JSON. Default: empty.",
    delayMs: 'Hold the request this long, in ms. Without `status`, `body` or `fail`, it then goes to the server.',
    fail: 'Fail as a network error does, in place of `status` and `body`.',
    clear:
      "First remove all the tab's mocks. With `url` and no answer, remove only those of that `url`, and of `method` if given.",
  },
  storage: {
    action: '`set` and `delete` change one item, and `clear` removes all of a local address. Default: `list`.',
    kind: 'Cookies, local storage or session storage. Default: all, or for `set` and `delete` the one that has `name`.',
    name: 'The cookie or key. `set` and `delete` need it, and `list` then gives its value at length.',
    value: 'What `set` stores. For a cookie, only the value: it keeps its attributes.',
    force:
      "Let `clear` delete the user's own data, which cannot be got back. An identity or a forward does not need it.",
  },
  audit: {
    kind: "`performance` gives this load's web vitals, `accessibility` runs axe-core, and `layout` finds what overflows, is cut off or is covered.",
    widths: "With `layout`: try the page's breakpoints and the common widths. Default: only the present width.",
  },
  export_test: {
    path: 'The file to write, in your folder. It ends in `.spec` or `.test`, then `.ts`, `.js` or `.mjs`.',
    last: 'Export only this many of your latest actions. Default: all in this tab and its popups.',
  },
  read_report: {},
  create_forward: {
    browserPort: "A free port on the browser's machine, and not one of Tabwire's own.",
    targetPort: 'The port of the server on your machine.',
    browserHost:
      "The loopback address that the browser's machine must listen on. The other is taken too, if it exists. Default: `127.0.0.1`.",
    targetHost: 'The loopback address that the server listens on. Default: `127.0.0.1`.',
    ttlMs: `How long the forward lasts, in ms. It cannot be renewed. Default: ${FORWARD_TTL_MS.default}.`,
  },
  list_forwards: {},
  stop_forward: { id: "The forward's id, from `create_forward` or `list_forwards`." },
};

type Schema = z.core.JSONSchema.JSONSchema;

/** An input's type, in Markdown. */
function typeOf({
  type,
  enum: choices,
  items,
  minimum,
  maximum = Number.POSITIVE_INFINITY,
  properties,
}: Schema): string {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(', ');
  if (type === 'array') return `list of ${typeOf(items as Schema)}`;
  if (properties) return `\`{${Object.keys(properties).join(', ')}}\``;
  return maximum < 1e9 ? `${minimum} to ${maximum}` : String(type);
}

export interface InputHelp {
  name: string;
  type: string;
  meaning: string;
  isRequired: boolean;
  /** Whether it has the meaning that it has in other tools. */
  isShared: boolean;
}

export function describeInputs(tool: ToolName): InputHelp[] {
  const { properties = {}, required = [] } = z.toJSONSchema(tools[tool].input);
  const meanings: Record<string, string> = { ...SHARED_MEANINGS, ...MEANINGS[tool] };
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    type: typeOf(schema as Schema),
    meaning: meanings[name] ?? '',
    isRequired: required.includes(name),
    isShared: !(name in MEANINGS[tool]),
  }));
}
