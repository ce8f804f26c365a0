// Writes a tab's mocks and emulation: for the whole test, and where they change.
import { escapePattern } from '../../../../shared/export/steady-text.ts';
import { type Conditions, PHONE, phoneUserAgent } from '../../../model/emulation.ts';
import { givesAnswer, type MockRule } from '../../../model/request.ts';
import type { Entry, Setting } from '../step-log.ts';
import { call, object, pattern, string } from './literals.ts';
import type { SpecFile } from './spec-file.ts';

const MEDIA = ['colorScheme', 'media', 'reducedMotion', 'forcedColors', 'contrast'] as const;

/** The conditions that Playwright can only set for a whole test, as a key to compare. Empty if there are none. */
export function testWideKey({ mobile, locale, timezone }: Conditions): string {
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

/** Fills in `test.use`, from the first step's conditions and from those that hold for the whole test. */
export function setUp(file: SpecFile, first: Conditions, fixed: Conditions, viewport: Entry['viewport']): void {
  const { language } = file.options;
  const locale = fixed.locale ?? (language === 'en-US' ? undefined : language);
  Object.assign(file.use, {
    viewport: sizeCode(fixed.mobile ? fixed : first, viewport),
    isMobile: fixed.mobile,
    hasTouch: fixed.mobile,
    userAgent: fixed.mobile && string(phoneUserAgent()),
    colorScheme: first.colorScheme && string(first.colorScheme),
    locale: locale && string(locale),
    timezoneId: fixed.timezone && string(fixed.timezone),
  });
}

function routeCode(file: SpecFile, page: string, mock: MockRule): string {
  const { url, method, status, body, delayMs, fail } = mock;
  const parts = file.literals.masked(file.options.reachable(url), 'url').split(/\*+|\[secret-\d+\]/);
  const whole = `^${parts.map(escapePattern).join('.*')}$`;
  const address = pattern(whole.replace(/^\^\.\*(?=.{2})|(?<!\\)\.\*\$$/g, ''));
  const type = /^\s*[[{]/.test(body ?? '') ? 'application/json' : /^\s*</.test(body ?? '') ? 'text/html' : undefined;
  const response = object({ status, contentType: type && string(type), body: body && file.input(body, 'data') });
  const answer = fail ? 'route.abort()' : givesAnswer(mock) ? call('route.fulfill', response) : 'route.fallback()';
  const before = [
    method && `if (route.request().method() !== ${string(method.toUpperCase())}) return route.fallback();`,
    !!delayMs && `await new Promise((resolve) => setTimeout(resolve, ${delayMs}));`,
  ].filter(Boolean);
  const handler =
    before.length > 0 ? `async (route) => {\n  ${before.join('\n  ')}\n  await ${answer};\n}` : `(route) => ${answer}`;
  return `await ${page}.route(${address}, ${handler});`;
}

/** The calls that bring a page's mocks and emulation from what they were to what a step had. */
export function changeLines(file: SpecFile, page: string, before: Setting, entry: Entry): string[] {
  const [was, now] = [before.conditions, entry.conditions];
  const keepsAll = before.mocks.every((mock, index) => entry.mocks[index] === mock);
  const size = (was.width !== now.width || was.height !== now.height) && sizeCode(now, entry.viewport);
  const media = MEDIA.filter((name) => was[name] !== now[name]).map((name) => [
    name,
    now[name] ? string(now[name]) : 'null',
  ]);
  const isOffline = now.network === 'offline';
  return [
    size && `await ${page}.setViewportSize(${size});`,
    media.length > 0 && `await ${page}.emulateMedia(${object(Object.fromEntries(media))});`,
    isOffline !== (was.network === 'offline') && `await ${page}.context().setOffline(${isOffline});`,
    !keepsAll && `await ${page}.unrouteAll();`,
    ...entry.mocks.slice(keepsAll ? before.mocks.length : 0).map((mock) => routeCode(file, page, mock)),
  ].filter((line) => typeof line === 'string');
}
