import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { KnownSecrets } from '../../extension/background/secrets/known.ts';
import { hasMask } from '../../extension/background/secrets/masks.ts';
import { holdsSecret, isPasswordName } from '../../extension/shared/secret-names.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { masksOf } from '../support/masks.js';

const SITE = 'https://app.test';
const OTHER = 'https://other.test';
// Keys are put together here, so that no scanner takes them for real ones.
const RANDOM = ['q7Gx2Lm9', 'Vt4Bn8Kd', '3Rw6Zp1H', 'c5Yj0FsA', 'e8Uk'].join('');
const JWT = ['eyJhbGciOiJIUzI1NiJ9', 'eyJzdWIiOiIxMjMifQ', RANDOM].join('.');
const KEYS = 'gh|p_ github|_pat_ gl|pat- sk|_live_ sk|-proj- sk|-ant-api03- AI|za xo|xb- np|m_ h|f_ S|G.'
  .split(' ')
  .map((prefix) => prefix.replace('|', '') + RANDOM);
const KEY_LINES = [`MIIE${RANDOM}+/ab`, `Zz9/${RANDOM}Qq+1`, 'Ab3dE=='];
const PEM = [`-----BEGIN RSA ${'PRIVATE'} KEY-----`, ...KEY_LINES, `-----END RSA ${'PRIVATE'} KEY-----`];

function knowing(...passwords) {
  const known = new KnownSecrets();
  for (const password of passwords) known.addPassword(password, SITE);
  return masksOf(known);
}
const piece = (text, form = 'prose', name) => ({ text, form, name, site: SITE });
const mask = (masks, ...parts) => masks.maskAll([piece(...parts)])[0];
const lines = (texts) => texts.map((text) => piece(text));

/** What is between « and » must be masked, and nothing else. */
function check(masks, form, marked, name) {
  const shown = mask(masks, marked.replace(/[«»]/g, ''), form, name);
  expect(shown.replace(/\[secret-\d+\]/g, '«»')).toBe(marked.replace(/«[^»]*»/g, '«»'));
}

describe('by name and shape', () => {
  const table = {
    url: [
      `/cb?code=«${RANDOM}»&state=1#access_token=«def456»`,
      '/login?next=%2Fcb%3Ftoken%3D«abc123»%26a%3D1',
      '/q?v=%7B%22password%22%3A%22«a%20b1»%22%2C%22id%22%3A%227%22',
      'https://ann:«hunter2»@example.com/',
      `/list?code=US&key=price&nextPageToken=${RANDOM}&q=token`,
      'http://localhost:3000/@vite/client',
      'https://a.test/auth/verify?email=a&code=«482913»',
      `/action?mode=x&oobCode=«${RANDOM}»&verification_code=«A7K2Q9»`,
      '/device?user_code=«WDJB-MJHT»',
      `/reset-password/«${RANDOM}»?next=1`,
      `/accounts/reset/MQ/«c4x1-${RANDOM}»/`,
      'https://auth.test/products?code=482913&zip_code=10115&promo_code=SAVE2030',
      '/login?error_code=4011&code=expired',
      `/orders/${RANDOM}/confirm`,
      '/chunks/app/login/page-3f2a9c1d8e7b6a5f.js',
    ],
    data: [
      'user=ann&user%5Bpassword%5D=«a%20b1»',
      "password=«ab'cd1»&a=1",
      '{"apiKey": "«a\\"b123»", "pin": 1, "cvv": «123», "password": "«ab1\\\\»", "a": "b"}',
      '"{\\"token\\":\\"«abc123»\\",\\"a\\":1}"',
      '{"password":"«correct horse battery staple»"}',
      '{"password":"«hunt3»… (12 more characters)',
      '{client_secret: "«abc123»", n: 1}',
      'FormData [["user", "ann"], ["password", "«swordfish»"]]',
      'Headers [["authorization", "Basic «YTpi12»"]]',
      '[{"name":"password","value":"«hunter2»"},{"name":"city","value":"Paris75"}]',
      '[{"value":"«hunter2»","name":"password"},{"value":"Paris75","name":"city"}]',
      '{value: "«hunter2»", meta: {value: "Paris75"}, name: "DB_PASSWORD"}',
      'value: "«hunter2»"\nall: [{…}, {…}]\nname: "DB_PASSWORD"',
      '{"ParameterKey":"DbPassword","ParameterValue":"«hunter2»"}',
      '- name: DB_PASSWORD\n  value: «hunter2»\n- name: DB_HOST\n  value: db1',
      '{"pass": 120, "fail": 3, "all": {"pass": 1250}, "rate": {"pass": "98.5"}, "smtp": {"pass": "«1250»"}}',
      '{pass: 1200, fail: 3} pass=120',
      '{"token":{"value":"«abc123»","type":"bearer","expires":"2030-01-01T00:00:00Z"}}',
      '{"token":["«abc123»","«def456»"],"next":"ghi789"}',
      `{"sessionId":"«abc123»","session":{"id":"«${RANDOM}»","user":"ann"}}`,
      '{"cookie":"sid=«abc123»; theme=dark"}',
      'theme=dark; PHPSESSID=«abc123def»',
      'token: «abc123def»',
      'password=«Tr0ub4dor(3)»',
      'Authorization: Token «abc123def»',
      '{"card":{"brand":"visa","number":"«4242 4242 4242 4242»"},"password":"«Swordfish»"}',
      `got token «${RANDOM}»`,
      '--x\r\nContent-Disposition: form-data; name="user[password]"\r\n\r\n«hunter2»\r\n--x--',
      '{"code":"E42","token_type":"bearer","max_tokens":500,"token":1500,"secret":true,"credentials":"same-origin"}',
      '{"password":["is too short (minimum is 12 characters)"],"token":"expired"}',
      '{"password":"Password is required","required":["password","firstName"]}',
      'const token = getToken(); pass = "first"; f({password: string, apiKey: process.env.API_KEY})',
      'Unexpected token: punctuation',
      "console.log('password:', input); pip install tiktoken==0.14.0",
      '{"password":"le mot secret a expiré"}',
    ],
    html: [
      `<input value='«abc123»' type=hidden name=csrf_token><input type=hidden name=page value=abc123>`,
      '<input type="password" value="«a&amp;b»"><meta content="«abc123»" name="csrf-token">',
      '<div data-page="{&quot;a&quot;:&quot;1&quot;,&quot;X-CSRF-Token&quot;: &quot;«abc123»&quot;}">',
      '<script>window.state = {"accessToken":"«abc123»"}</script>',
      `<dt>Webhook secret</dt><dd><code class="a">«${RANDOM}»</code></dd>`,
      '<input type=submit name=password value="Change"><label for="password">Password:</label>',
    ],
    prose: [
      ...KEYS.map((key) => `Key «${key}» is live`),
      `«${'AK'}IAQ7GX2LM9VT4BN8KD», «${JWT}».`,
      'Use redis://:«pw»@host, or Authorization: Basic «YW5uOnB3» or Bearer «abc.def.123».',
      'Open https://a.test/reset?token=«abc123».',
      'DB_HOST=db1\nexport DB_PASSWORD="«hunter 2»"\nAPI_KEY=YOUR_API_KEY',
      '  "client_secret": "«abc123»",',
      'Password: required',
      `Client secret\n«${RANDOM}»\nClient ID\n${RANDOM}`,
      `| **API key** (live) | \`«${RANDOM}»\` |`,
      `Your new access token is «${RANDOM}». Public key: ${RANDOM}`,
      'Temporary password: «x7Kq2Lm9»',
      'Reset password\nann1987@example.com\nAPI key\n2030-01-01T10:00:00Z',
      '[![badge](https://a.test/b.svg?token=«abc123»)](https://a.test/)',
      'the Bearer of bad news, Bearer <token>, Bearer YOUR_TOKEN, Basic authentication',
      'login({ password: "example1" }); token=getToken2()',
      'commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b \ufdd0 stays',
      `sk-folding-cube-animation-delay npm_config_registry ${'gh'}p_${'x'.repeat(36)}`,
    ],
  };
  for (const [form, rows] of Object.entries(table)) test.each(rows)(`${form} %j`, (row) => check(knowing(), form, row));

  test.each([
    ['header', 'Cookie', 'sid=«abc»; theme=«dark»'],
    ['header', 'Set-Cookie', 'sid=«a=b»; Path=/; Secure\nb=«c»; HttpOnly'],
    ['header', 'Authorization', 'Basic «YTpi»'],
    ['header', 'X-Api-Key', '«abc»'],
    ['header', 'Location', '/cb?token=«abc123»'],
    ['header', 'Access-Control-Allow-Credentials', 'true'],
    ['header', 'WWW-Authenticate', 'Bearer realm="api"'],
    ['prose', 'API key', '«abc123def»'],
    ['data', 'token', '"«abc123def»"'],
    ['data', 'token', 'undefined'],
  ])('%s named %s: %j', (form, name, row) => check(knowing(), form, row, name));

  test('a private key is masked in lines and in JSON, and a line of it later', () => {
    const masks = knowing();
    const shown = [PEM[0], '[secret-1]', '[secret-2]', '[secret-3]', PEM[4], 'Copy'];
    expect(masks.maskAll(lines([...PEM, 'Copy']))).toEqual(shown);
    expect(mask(masks, KEY_LINES[1])).toBe('[secret-2]');
    check(knowing(), 'data', `{"private_key":"${PEM[0]}\\n«${KEY_LINES.join('\\n')}»\\n${PEM[4]}\\n"}`);
  });

  test('JSON is read across lines, and a label reaches only a generated neighbour', () => {
    const json = JSON.stringify({ name: 'password', value: 'hunter2' }, null, 2).split('\n');
    expect(knowing().maskAll(lines(json))[2]).toBe('  "value": "[secret-1]"');
    const labels = ['Token:', 'Settings2', 'Bearer', 'abc12345', 'password=', 'x1y2z3'];
    expect(knowing().maskAll(lines(labels))).toEqual(labels);
  });

  test('names', () => {
    const yes = ['Password *', 'user[password_confirmation]', 'newPwd', 'PIN', 'cc-number', 'CVC', 'Password (again)'];
    const no = ['Password hint', 'Boarding pass', 'password_min_length', 'Show password', 'shipping', 'compass'];
    expect([...yes, ...no].filter(isPasswordName)).toEqual(yes);
    const values = ['hunter2', '12', 'true', 'none', '<password>', 'Too short'];
    expect(values.filter((value) => holdsSecret('password', value))).toEqual(['hunter2']);
  });
});

describe('by value', () => {
  test.each([
    ['url', '/admin/users?p=«admin»&q=administer'],
    ['prose', 'Ask an admin for a "password"'],
    ['data', '{"password":"«password»","type":"password","a":["«admin»"],"b":"an admin"}'],
    ['prose', 'a«swordfish»b, «correct+horse», «swordf»…'],
    ['prose', 'That is correct'],
    ['prose', `«${btoa('swordfish')}»`],
  ])('%s %j', (form, row) => check(knowing('admin', 'password', 'swordfish', 'correct horse'), form, row));

  test('what was typed or deleted on the way is forgotten, and an earlier password is not', () => {
    const typed = (word) => [...word].map((_, index) => word.slice(0, index + 1));
    const masks = knowing('hunter2', ...typed('hunter2!x'), ...typed('correct horse'), ...typed('swordfish').reverse());
    check(masks, 'prose', 'a correct hunter with a swordf: «hunter2», «correct horse», «swordfish».');
  });

  test('headers and cookies teach only what is secret, and a flood of them evicts no password', () => {
    const known = new KnownSecrets();
    known.addPassword('hunter2', SITE);
    for (let count = 0; count < 2000; count++) known.addCookies(`sid=${count + 1000}${RANDOM}`, SITE);
    known.addHeader('Authorization', `Basic ${btoa('ann:swordfish')}`, SITE);
    known.addHeader('authorization', 'Bearer undefined', SITE);
    known.addHeader('Set-Cookie', 'lang=en-US; Path=/\nsid=abc123def; Path=/', SITE);
    known.addCookies('theme=dark; auth_token=s%3Aghi456jkl', SITE);
    check(masksOf(known), 'data', '«hunter2» «swordfish» «abc123def» «s:ghi456jkl» ["en-US","dark","undefined"]');
    check(masksOf(known), 'prose', `(1000${RANDOM})`);
  });

  test("a confined agent learns nothing of other sites' secrets", () => {
    const known = new KnownSecrets();
    known.addPassword('swordfish', OTHER);
    const mayKnow = vi.fn((site) => site === SITE);
    check(masksOf(known, mayKnow), 'data', 'nothing here');
    expect(mayKnow).not.toHaveBeenCalled();
    check(masksOf(known, mayKnow), 'data', 'swordfish swordf…');
  });

  test("a field's value is known for that call only", () => {
    const masks = knowing();
    const pieces = [piece('is a b&c1'), piece('a b&c1', 'secret'), piece('', 'secret'), piece('/?q=a+b%26c1', 'url')];
    expect(masks.maskAll(pieces)).toEqual(['is [secret-1]', '[secret-1]', '', '/?q=[secret-1]']);
    expect(mask(masks, 'is a b&c1')).toBe('is a b&c1');
  });
});

describe('restore', () => {
  test('encodes for a URL, and masks the value from then on', () => {
    const masks = knowing();
    mask(masks, 'a b&c1', 'secret');
    expect(masks.restore('[secret-1]', SITE, 'text')).toBe('a b&c1');
    expect(masks.restore('/?p=[secret-1]', SITE, 'url')).toBe('/?p=a%20b%26c1');
    expect(mask(masks, 'is a b&c1')).toBe('is [secret-1]');
    expect(['a [secret-1]', '[secret-1]', '[secret]'].map(hasMask)).toEqual([true, true, false]);
  });

  test.each([
    ['[secret-1]', OTHER, /did not come from/],
    ['[secret-2]', SITE, /header/],
    ['[secret-3]', SITE, /cut off/],
    ['[secret-4]', SITE, /not a mask/],
  ])('refuses %s for %s', (text, site, cause) => {
    const masks = knowing('swordfish');
    masks.maskAll([piece('hunter2', 'secret'), piece('sid=abc123', 'header', 'cookie'), piece('swordf…')]);
    expect(() => masks.restore(text, site, 'text')).toThrow(TabwireError);
    expect(() => masks.restore(text, site, 'text')).toThrow(cause);
  });
});

describe('properties', () => {
  const json = (text) => JSON.stringify(text).slice(1, -1);
  const encoding = fc.constantFrom(
    (text) => text,
    json,
    (text) => json(json(text)),
    (text) => json(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`),
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => encodeURIComponent(text).replace(/%../g, (hex) => hex.toLowerCase()),
    (text) => `${new URLSearchParams({ v: text })}`.slice(2),
    (text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`),
    (text) => text.replace(/[!-/:-@[-`{-~]/g, '\\$&'),
  );
  const noise = fc.string({ unit: fc.constantFrom(...'ab14n %&+\\"\'<;=/_*é日😀'), maxLength: 8 });
  const secret = fc.tuple(noise, noise).map(([head, tail]) => `Z${head}NEEDLE7${tail}`);
  const form = fc.constantFrom('prose', 'url', 'data', 'html', 'header');

  test('a known value never appears, whatever the encoding or cut', () => {
    fc.assert(
      fc.property(secret, encoding, form, fc.nat(60), (value, encode, form, length) => {
        const masks = knowing(value);
        expect(mask(masks, `( ${encode(value)} )`, form)).toBe('( [secret-1] )');
        expect(mask(masks, `( ${encode(value).slice(0, length)}…`, form)).not.toContain('NEED');
      }),
    );
  });

  test('a key of known shape never appears, wherever it is cut', () => {
    const keys = fc.constantFrom(...KEYS, JWT);
    fc.assert(
      fc.property(keys, encoding, fc.nat(90), fc.constantFrom('…', ''), (key, encode, length, mark) => {
        const shown = mask(knowing(), `key ${encode(key).slice(0, length)}${mark}`);
        expect(shown).not.toContain(RANDOM.slice(0, mark ? 4 : 8));
      }),
    );
  });

  test('a named value never appears, its neighbour stays, and the text can be restored', () => {
    const write = fc.constantFrom(
      JSON.stringify,
      (fields) => JSON.stringify(JSON.stringify(fields)),
      (fields) => JSON.stringify(Object.entries(fields)),
      (fields) => `${new URLSearchParams(fields)}`,
    );
    fc.assert(
      fc.property(fc.constantFrom('password', 'access_token', 'apiKey'), secret, write, (name, value, write) => {
        const masks = knowing();
        // Several words may be a message, which a name alone does not mask.
        const text = write({ [name]: value.replaceAll(' ', ''), other: 'kept' });
        const shown = mask(masks, text, 'data');
        expect([shown.includes('NEEDLE'), shown.includes('kept')]).toEqual([false, true]);
        expect(masks.restore(shown, SITE, 'text')).toBe(text);
      }),
    );
  });

  test('a URL can be restored, however it spelled the value', () => {
    fc.assert(
      fc.property(secret, encoding, encoding, (value, first, second) => {
        const masks = knowing(value);
        const url = `${SITE}/?one=${first(value)}&two=${second(value)}`;
        expect(masks.restore(mask(masks, url, 'url'), SITE, 'url')).toBe(url);
      }),
    );
  });

  test('text without secrets comes out unchanged', () => {
    const word = fc.constantFrom('password', 'Token:', 'the', 'key', '=', 'Bearer', 'admin', 'is', '42', '"secret"');
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.lorem(),
      fc.array(word).map((words) => words.join(' ')),
    );
    fc.assert(
      fc.property(fc.array(text), (texts) => {
        expect(knowing('admin', 'hunter2').maskAll(lines(texts))).toEqual(texts);
      }),
    );
  });

  test.each(['a', 'token:[', '?key=', '://a:', 'sk-', '<input a="', '%25', 'name:"pw",', 'key ', '/otp/', '?code=1'])(
    '2 MB of %j finish',
    (unit) => {
      expect(mask(knowing(`${'a'.repeat(4000)}b`), unit.repeat(2e6 / unit.length), 'data')).toBeTypeOf('string');
    },
  );
});
