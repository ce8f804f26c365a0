// Writes the steps that send no input.

import { parseUrl } from '../../../../../protocol/address.ts';
import type { OtherStep } from '../../../tools/hooks.ts';
import type { Entry } from '../step-log.ts';
import { matcherCode } from './agent-code.ts';
import { object, string, timeoutFor } from './literals.ts';
import { locatorCode } from './locators.ts';
import { NotExportable, type SpecFile } from './spec-file.ts';

function storageCalls(file: SpecFile, page: string, step: OtherStep & { kind: 'storage' }, url: string): string[] {
  const { area, value } = step;
  const name = step.name === undefined ? undefined : file.input(step.name);
  const given = value === undefined ? undefined : file.input(value, 'data', step.name);
  const inPage = (code: string) => `${page}.evaluate(() => ${code})`;
  if (area === 'cookie' && given) {
    const origin = parseUrl(file.options.reachable(url))?.origin;
    const site = origin === file.baseUrl ? `new URL(${page}.url()).origin` : string(origin ?? '');
    return [`${page}.context().addCookies([${object({ name, value: given, url: site })}])`];
  }
  // The page has no environment to read a secret from, so the value is handed in.
  if (given) return [`${page}.evaluate(([key, value]) => ${area}Storage.setItem(key, value), [${name}, ${given}])`];
  if (name && area !== 'cookie') return [`${page}.evaluate((key) => ${area}Storage.removeItem(key), ${name})`];
  return (area ? [area] : ['cookie', 'local', 'session']).map((each) =>
    each === 'cookie' ? `${page}.context().clearCookies(${object({ name })})` : inPage(`${each}Storage.clear()`),
  );
}

export function otherStepLines(
  file: SpecFile,
  page: string | undefined,
  step: NonNullable<Entry['other']>,
  url: string,
): string[] {
  if (!page) throw new NotExportable('no exported step opened its tab');
  switch (step.kind) {
    case 'value expect':
      throw new NotExportable('the code that gave the value is left out; assert on a locator instead, or add it');
    case 'code':
      throw new NotExportable('code is left out; add it if it changed anything');
    case 'expect': {
      const subject = step.place ? locatorCode(file, page, step.place) : page;
      return [`await expect(${subject}).${matcherCode(file, step.matcher, step.expectation, timeoutFor(step.ms))};`];
    }
    case 'close':
      return page === 'page' ? [] : [`await ${page}.close();`];
    case 'storage':
      return storageCalls(file, page, step, url).map((code) => `await ${code};`);
  }
}
