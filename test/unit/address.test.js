import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matchesWildcards } from '../../extension/background/model/wildcards.ts';
import { parseBlockedSite } from '../../extension/options/blocked-sites.ts';
import { isLocalHost, resolveAddress } from '../../protocol/address.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { isBlockedBy, matchesSiteRule, parseSiteRule } from '../../protocol/site-rules.ts';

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

  const refusalOf = (typed) => {
    try {
      return `not refused: ${resolveAddress(typed)}`;
    } catch (error) {
      expect(error).toBeInstanceOf(TabwireError);
      return error.message;
    }
  };

  test.each([
    ['http:/localhost:3000/?token=x', 'http://localhost:3000/?…'],
    ['http//localhost:3000', 'http://localhost:3000/'],
    ['https;//example.com/a', 'https://example.com/a'],
    ['htp://localhost:3000/a', 'http://localhost:3000/a'],
    ['http://http://localhost:3000/', 'http://localhost:3000/'],
    ['http: //localhost:3000', 'http://localhost:3000/'],
    ['//example.com/a', 'https://example.com/a'],
    ['localhost:undefined/?token=x', 'http://localhost:PORT/?…'],
    ['http://localhost:99999/a#token=x', 'http://localhost:PORT/a#…'],
    ['devbox: 3000', 'http://devbox:3000/'],
    ['localhost;3000', 'http://localhost:3000/'],
    ['localhost 3000', 'http://localhost:3000/'],
    ['localhost.3000', 'http://localhost:3000/'],
    ['localhost://3000', 'http://localhost:3000/'],
    ['localhost：3000/a', 'http://localhost:3000/a'],
    ['admin:pw@localhost:3000', 'http://USER:PASSWORD@localhost:3000/'],
    ['"http://localhost:3000/"', 'http://localhost:3000/'],
    ['"localhost:3000/"', 'http://localhost:3000/'],
    ['<example.com>', 'https://example.com/'],
    ['api/users?token=x', 'http://api/users?…'],
    ['devbox/reset?token=abc', 'http://devbox/reset?…'],
    ['ann@example.com', 'https://example.com/'],
  ])('%s is refused with its likely form, %s', (typed, likely) => {
    expect(refusalOf(typed)).toContain(`Did you mean ${likely} ?`);
  });

  test.each([
    'token=abc',
    '?token',
    'devbox#abc',
    'devbox\\reset',
    'devbox/reset now',
    '192.168.1',
    'example..com',
    'http%3A%2F%2Flocalhost',
    'open localhost:3000 please',
    'write to ann@example.com today',
    'GET /api/users',
    'C:\\Users\\ann',
    'word '.repeat(300),
  ])('%j is refused too', (typed) => expect(refusalOf(typed)).toMatch(/^That is not a valid address/));

  test.each([
    'monad',
    'what is a monad?',
    'error: cannot find module',
    'TypeError: x is not a function',
    'error: 404',
    'localhost refused to connect',
    'node.js streams',
    'c# and c++ compared',
    '"exact phrase" (2024)',
    "what's TCP/IP?",
    'how does async/await work',
    'std::vector push_back',
    'why is 0.1 + 0.2 !== 0.3',
    '错误：找不到模块',
  ])('%j is searched for', (typed) => expect(resolveAddress(typed).searchParams.get('q')).toBe(typed));

  test.each(['C:\\Users\\ann', 'ftp:/a', '::1', '/cart'])('%s gets no misleading guess', (typed) => {
    expect(refusalOf(typed)).not.toContain('Did you mean');
  });

  test('whatever the slip, a password or a query value reaches neither the search engine nor the message', () => {
    const secret = fc.tuple(fc.constantFrom('', ...'/?#@:;=& '), fc.nat()).map(([mark, n]) => `zq${n}${mark}zq`);
    const address = fc
      .tuple(
        fc.constantFrom('', 'http://', 'http:/', 'http//', 'https:', 'htp://', '//', 'http:\\\\', 'see '),
        fc.option(secret),
        fc.constantFrom('localhost', 'devbox', 'app.example', '127.0.0.1', '[::1]', ''),
        fc.constantFrom('', ':3000', ':undefined', ':', ';3000', ':99999', ' :3000'),
        fc.constantFrom('', '/', '/reset'),
        fc.option(secret),
        fc.constantFrom('', '"', '`'),
      )
      .map(([scheme, password, host, port, path, token, quote]) =>
        [quote, scheme, password && `ann:${password}@`, host, port, path, token && `?token=${token}`, quote].join(''),
      );
    fc.assert(
      fc.property(address, (typed) => {
        const url = attempt(() => resolveAddress(typed));
        if (!url) expect(refusalOf(typed)).not.toContain('zq');
        else if (url.hostname === 'duckduckgo.com') expect(url.search).not.toContain('zq');
      }),
      { numRuns: 5000 },
    );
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

describe('the blocked list', () => {
  test.each([
    ['https://www.bank.example/', 'bank.example'],
    ['WWW.bank.example', 'bank.example'],
    ['https://login.bank.example/signin?x=1', 'bank.example'],
    ['login.bank.example/signin', 'bank.example'],
    ['https://ann:pw@login.bank.example:8443/', 'bank.example'],
    ['https://login.bank.co.uk/', 'bank.co.uk'],
    ['https://www.gov.uk/', 'www.gov.uk'],
    ['https://ann.github.io/app', 'ann.github.io'],
    ['mail.example.com', 'mail.example.com'],
    ['*://*.mail.example.com/*', 'mail.example.com'],
    ['https://*.mail.example.com/', 'mail.example.com'],
    ['http://localhost:3000/admin?x=1', 'localhost:3000'],
    ['http://192.168.1.1/login', '192.168.1.1'],
    ['http://[::1]:80/a', '[::1]:80'],
    ['localhost', 'localhost'],
    ['devbox:8080', 'devbox:8080'],
    ['http://wiki/', 'wiki'],
    ['*.internal', 'internal'],
  ])('%s is stored as %s', (typed, rule) => expect(parseBlockedSite(typed)).toBe(rule));

  test.each(['bank', 'Bank', 'bänk'])('the bare word %s is refused with the next step', (typed) => {
    expect(() => parseBlockedSite(typed)).toThrow(/only a word.*Paste the site's address/);
  });

  test('a pasted address is always covered by its own rule', () => {
    fc.assert(
      fc.property(fc.webUrl({ withQueryParameters: true, withFragments: true }), (typed) => {
        expect(isBlockedBy(parseBlockedSite(typed), new URL(typed))).toBe(true);
      }),
    );
  });

  const LOOPBACKS = [
    'localhost',
    'localhost.',
    'app.localhost',
    '127.0.0.1',
    '127.9.9.9',
    '[::1]',
    '0.0.0.0',
    '[::]',
    '[::ffff:127.0.0.1]',
  ];

  test.each(LOOPBACKS)('%s with a port blocks that port under every name of this machine, and no more', (host) => {
    const blocks = (authority) => isBlockedBy(parseBlockedSite(`${host}:3000`), new URL(`http://${authority}/`));
    expect(LOOPBACKS.filter((other) => !blocks(`${other}:3000`))).toEqual([]);
    expect([`${host}:3001`, '192.168.1.4:3000', 'localhost.example:3000'].filter(blocks)).toEqual([]);
  });

  test('rules without a port, and approvals, cover only what they name', () => {
    expect([
      isBlockedBy('localhost', new URL('http://127.0.0.1/')),
      isBlockedBy('127.0.0.1', new URL('http://localhost/')),
      isBlockedBy('www.bank.example', new URL('https://online.bank.example/')),
      matchesSiteRule('localhost:3000', new URL('http://127.0.0.1:3000/')),
      matchesSiteRule(parseSiteRule('https://www.bank.example/'), new URL('https://online.bank.example/')),
    ]).not.toContain(true);
  });
});

test('wildcards match as a regular expression would', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  fc.assert(
    fc.property(text('ab*'), text('ab'), (pattern, url) => {
      expect(matchesWildcards(pattern, url)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(url));
    }),
  );
});
