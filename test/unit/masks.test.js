import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masks, markHeader, markMultipart } from '../../extension/background/reply/masks.ts';

const masked = (text) => new Masks().apply(text);

test.each([
  ['/cb?code=abc&state=1#access_token=def', '/cb?code=[secret-1]&state=1#access_token=[secret-2]'],
  ['user=ann&user%5Bpassword%5D=a%20b', 'user=ann&user%5Bpassword%5D=[secret-1]'],
  ['/login?next=%2Fcb%3Ftoken%3Dabc%26a%3D1', '/login?next=%2Fcb%3Ftoken%3D[secret-1]%26a%3D1'],
  [
    '/q?v=%7B%22token%22%3A%22a%20b%22%2C%22id%22%3A%227%22',
    '/q?v=%7B%22token%22%3A%22[secret-1]%22%2C%22id%22%3A%227%22',
  ],
  ["password=ab'cd&secret='ef&a=1", 'password=[secret-1]&secret=[secret-2]&a=1'],
  ["to '/a?token=abc', with password='a b'", "to '/a?token=[secret-1]', with password='[secret-2]'"],
  [
    '{&quot;a&quot;:&quot;1&quot;,&quot;X-CSRF-Token&quot;: &quot;a b&quot;}',
    '{&quot;a&quot;:&quot;1&quot;,&quot;X-CSRF-Token&quot;: &quot;[secret-1]&quot;}',
  ],
  ['https://ann:hunter2@example.com/', 'https://ann:[secret-1]@example.com/'],
  ['{"apiKey": "a\\"b", "pin": 1, "cvv": 123}', '{"apiKey": "[secret-2]", "pin": 1, "cvv": [secret-1]}'],
  ['{client_secret: "abc", n: 1}', '{client_secret: "[secret-1]", n: 1}'],
  ['"{\\"token\\":\\"abc\\",\\"a\\":1}"', '"{\\"token\\":\\"[secret-1]\\",\\"a\\":1}"'],
  ['{"password":"cut in the mid', '{"password":"[secret-1]'],
  ['sent Bearer abc.def.123 twice', 'sent Bearer [secret-1] twice'],
  [markHeader('Cookie', 'sid=abc; theme=dark; again=abc'), 'sid=[secret-1]; theme=[secret-2]; again=[secret-1]'],
  [markHeader('Set-Cookie', 'sid=a=b; Path=/; Secure'), 'sid=[secret-1]; Path=/; Secure'],
  [markHeader('Authorization', 'Basic YTpi'), 'Basic [secret-1]'],
  [
    markMultipart('; name="password"\r\n\r\nabc\r\n--x; name="user"\r\n\r\nann\r\n--x'),
    '; name="password"\r\n\r\n[secret-1]\r\n--x; name="user"\r\n\r\nann\r\n--x',
  ],
])('%j', (text, expected) => expect(masked(text)).toBe(expected));

test.each([
  '{"code":"E42","token_type":"bearer","max_tokens":500}',
  'Password: required',
  'the Bearer of bad news',
  'exit code=1',
  '/search?q=token',
  markHeader('Access-Control-Allow-Credentials', 'true'),
])('%j is no secret', (text) => expect(masked(text)).toBe(text));

test('no value of a secret key survives, in JSON or in a form, and masking twice changes nothing', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('password', 'access_token', 'apiKey', 'clientSecret'),
      fc.string(),
      fc.string(),
      (name, before, after) => {
        const fields = { [name]: `${before}NEEDLE${after}`, other: 'kept' };
        for (const text of [
          JSON.stringify(fields),
          JSON.stringify(JSON.stringify(fields)),
          `${new URLSearchParams(fields)}`,
        ]) {
          const masks = new Masks();
          const once = masks.apply(text);
          expect([once.includes('NEEDLE'), once.includes('kept'), masks.apply(once)]).toEqual([false, true, once]);
        }
      },
    ),
  );
});
