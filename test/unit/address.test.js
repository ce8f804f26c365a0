import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matchesWildcards } from '../../extension/background/tab/wildcards.ts';
import { isLocalHost, resolveAddress } from '../../protocol/address.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { matchesSiteRule, parseSiteRule } from '../../protocol/site-rules.ts';

/** Gives undefined for a foreseen refusal, and lets any other error fail the test. */
function attempt(parse) {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof TabwireError)) throw error;
  }
}

describe('addresses', () => {
  test.each([
    [':3000/cart', 'http://localhost:3000/cart'],
    ['localhost:5173', 'http://localhost:5173/'],
    ['app.test', 'http://app.test/'],
    ['192.168.1.4:8080/a', 'http://192.168.1.4:8080/a'],
    ['[::1]:3000', 'http://[::1]:3000/'],
    ['example.com/a?b', 'https://example.com/a?b'],
    ['172.32.0.1', 'https://172.32.0.1/'],
    [' http://example.com ', 'http://example.com/'],
    ['red shoes & socks', 'https://duckduckgo.com/?q=red+shoes+%26+socks'],
    ['JavaScript:alert(1)', 'javascript:alert(1)'],
  ])('%s is %s', (typed, url) => expect(resolveAddress(typed).href).toBe(url));

  test.each(['', '/cart', ':99999', 'http://', './secret.txt'])('%j is refused rather than searched for', (typed) => {
    expect(() => resolveAddress(typed)).toThrow(TabwireError);
  });

  test('any text gives a URL that reads back as itself, or a refusal', () => {
    fc.assert(
      fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.webUrl(), fc.domain()), (typed) => {
        const url = attempt(() => resolveAddress(typed));
        if (url) expect(resolveAddress(url.href).href).toBe(url.href);
      }),
    );
  });

  test('exactly the private ranges are local', () => {
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(10, 127, 172, 192, 168, 15, 16, 31, 32));
    fc.assert(
      fc.property(byte, byte, (a, b) => {
        expect(isLocalHost(`${a}.${b}.1.1`)).toBe(
          a === 10 || a === 127 || (a === 172 && b >> 4 === 1) || (a === 192 && b === 168),
        );
      }),
    );
    expect(['127.0.0.1.evil.example', 'localhost.example', 'nottest'].filter(isLocalHost)).toEqual([]);
  });
});

describe('site rules', () => {
  test('every way of typing a site gives one rule, which covers its subdomains and no look-alike', () => {
    fc.assert(
      fc.property(fc.domain(), (site) => {
        const rule = attempt(() => parseSiteRule(site));
        fc.pre(rule !== undefined);
        for (const typed of [site.toUpperCase(), `https://${site}/`, `*.${site}`, ` *://*.${site}/* `])
          expect(parseSiteRule(typed)).toBe(rule);
        const covers = (host) => matchesSiteRule(rule, new URL(`https://${host}/`));
        expect([site, `www.${site}`, `${site}.`, `x${site}`, `${site}.example`].map(covers)).toEqual([
          true,
          true,
          true,
          false,
          false,
        ]);
      }),
    );
  });

  test('a rule is stable, and any other text is refused', () => {
    fc.assert(
      fc.property(fc.string(), (typed) => {
        const rule = attempt(() => parseSiteRule(typed));
        if (rule) expect(parseSiteRule(rule)).toBe(rule);
      }),
    );
  });

  test('a port narrows a rule', () => {
    expect(
      ['http://localhost:3000/', 'http://localhost:3001/'].map((url) =>
        matchesSiteRule(parseSiteRule('localhost:3000'), new URL(url)),
      ),
    ).toEqual([true, false]);
  });

  test.each(['', 'two words', '*', 'a@b.example', 'example.com/page', '12345', 'ftp://example.com'])(
    '%j is refused',
    (typed) => {
      expect(() => parseSiteRule(typed)).toThrow(TabwireError);
    },
  );
});

test('wildcards match as a regular expression would', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  fc.assert(
    fc.property(text('ab*'), text('ab'), (pattern, url) => {
      expect(matchesWildcards(pattern, url)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(url));
    }),
  );
});
