// Lists what the facade has, for the reference that `npm run docs` writes. It is no part of the sandbox.
import type { PageState } from '../../../../protocol/script.ts';
import { expect, LOCATOR_MATCHERS, PAGE_MATCHERS } from './expect.ts';
import { Frame } from './frame.ts';
import { ElementHandle, FrameLocator, Locator } from './locator.ts';
import { VALUE_MATCHERS } from './matchers.ts';
import { Request, Response } from './network.ts';
import { CONTEXT_EVENTS, PAGE_EVENTS, Page } from './page.ts';
import { Route, Rules } from './routes.ts';
import { SandboxTab } from './tab.ts';

const NOT_FOR_SCRIPTS = new Set(['constructor', 'toJSON', 'toString']);

function membersOf(object: object): string[] {
  const names = new Set<string>();
  for (let each = object; each !== Object.prototype; each = Object.getPrototypeOf(each))
    for (const name of Object.getOwnPropertyNames(each)) names.add(name);
  return [...names].filter((name) => !NOT_FOR_SCRIPTS.has(name));
}

const page = new Page(new SandboxTab({} as PageState), new Rules());
const locator = membersOf(Locator.prototype);

/** By the words that head a row of the reference. */
export default {
  '`page`': membersOf(page),
  'Events of `page`': PAGE_EVENTS,
  '`page.keyboard`': membersOf(page.keyboard),
  '`page.mouse`': membersOf(page.mouse),
  '`page.request`': membersOf(page.request),
  '`context`': membersOf(page.context()),
  'Events of `context`': CONTEXT_EVENTS,
  'A locator': locator,
  'An element handle, beside all of a locator': membersOf(ElementHandle.prototype).filter(
    (name) => !locator.includes(name),
  ),
  'A frame locator': membersOf(FrameLocator.prototype),
  'A frame': membersOf(Frame.prototype),
  'A request': membersOf(Request.prototype),
  'A response': membersOf(Response.prototype),
  'A route': membersOf(Route.prototype),
  '`expect`': Object.keys(expect),
  '`expect(locator)`': [...Object.keys(LOCATOR_MATCHERS), 'toHaveJSProperty'],
  '`expect(page)`': Object.keys(PAGE_MATCHERS),
  '`expect(value)`': [...Object.keys(VALUE_MATCHERS), 'toPass', 'resolves', 'rejects'],
} satisfies Record<string, string[]>;
