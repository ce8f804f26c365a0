// Writes a tab's mocks and emulation: for the whole test, and where they change.
import { escapePattern } from '../../../shared/spec/steady-text.ts';
import { givesAnswer, type MockRule } from '../../model/mock-rules.ts';
import { PHONE, phoneAgent } from '../../model/phone.ts';
import type { Conditions, Entry, Setting } from '../../model/trail.ts';
import { call, object, pattern, string } from './literals.ts';
import type { Script } from './script.ts';

/** What Playwright can only set before a test begins. */
export function fixedOf({ mobile, locale, timezone }: Conditions): string {
  return mobile || locale || timezone ? JSON.stringify([!!mobile, locale, timezone]) : '';
}

export function isThrottled({ network = 'online', cpuSlowdown = 1 }: Conditions): boolean {
  return cpuSlowdown > 1 || (network !== 'online' && network !== 'offline');
}

function sizeCode({ mobile, width, height }: Conditions, seen: Entry['viewport']): string | undefined {
  const usual = mobile ? PHONE : seen;
  const size = { width: width ?? usual?.width, height: height ?? usual?.height };
  return size.width && size.height ? object(size) : undefined;
}

/** `fixed` are the conditions of the step from which on the test's own hold. */
export function setUp(script: Script, first: Conditions, fixed: Conditions, viewport: Entry['viewport']): void {
  const { language } = script.options;
  const locale = fixed.locale ?? (language === 'en-US' ? undefined : language);
  Object.assign(script.use, {
    viewport: sizeCode(fixed.mobile ? fixed : first, viewport),
    isMobile: fixed.mobile,
    hasTouch: fixed.mobile,
    userAgent: fixed.mobile && string(phoneAgent()),
    colorScheme: first.colorScheme && string(first.colorScheme),
    locale: locale && string(locale),
    timezoneId: fixed.timezone && string(fixed.timezone),
  });
}

function routeCode(script: Script, page: string, mock: MockRule): string {
  const { url, method, status, body, delayMs, fail } = mock;
  const parts = script.literals.masked(script.options.reachable(url), 'url').split(/\*+|\[secret-\d+\]/);
  const whole = `^${parts.map(escapePattern).join('.*')}$`;
  const address = pattern(whole.replace(/^\^\.\*(?=.{2})|(?<!\\)\.\*\$$/g, ''));
  const type = /^\s*[[{]/.test(body ?? '') ? 'application/json' : /^\s*</.test(body ?? '') ? 'text/html' : undefined;
  const response = object({ status, contentType: type && string(type), body: body && script.input(body, 'data') });
  const answer = fail ? 'route.abort()' : givesAnswer(mock) ? call('route.fulfill', response) : 'route.fallback()';
  const before = [
    method && `if (route.request().method() !== ${string(method.toUpperCase())}) return route.fallback();`,
    !!delayMs && `await new Promise((resolve) => setTimeout(resolve, ${delayMs}));`,
  ].filter(Boolean);
  const handler =
    before.length > 0 ? `async (route) => {\n  ${before.join('\n  ')}\n  await ${answer};\n}` : `(route) => ${answer}`;
  return `await ${page}.route(${address}, ${handler});`;
}

/** What brings a page from one setting to that of a step. */
export function changeLines(script: Script, page: string, before: Setting, entry: Entry): string[] {
  const [was, now] = [before.conditions, entry.conditions];
  const keepsAll = before.mocks.every((mock, index) => entry.mocks[index] === mock);
  const size = (was.width !== now.width || was.height !== now.height) && sizeCode(now, entry.viewport);
  const isOffline = now.network === 'offline';
  return [
    size && `await ${page}.setViewportSize(${size});`,
    was.colorScheme !== now.colorScheme &&
      `await ${page}.emulateMedia({ colorScheme: ${string(now.colorScheme ?? 'light')} });`,
    isOffline !== (was.network === 'offline') && `await ${page}.context().setOffline(${isOffline});`,
    !keepsAll && `await ${page}.unrouteAll();`,
    ...entry.mocks.slice(keepsAll ? before.mocks.length : 0).map((mock) => routeCode(script, page, mock)),
  ].filter((line) => typeof line === 'string');
}
