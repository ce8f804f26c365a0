import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readersOf } from '../../extension/background/model/request-readers.ts';
import { KnownSecrets } from '../../extension/background/secrets/known.ts';
import { FairShares } from '../../extension/background/secrets/pool.ts';
import { masksOf } from '../support/masks.js';

const [APP, API] = ['https://app.test', 'https://api.test'];
const KEY = ['Lasting7', 'Gx2Lm9Vt', '4Bn8Kd3R'].join('');
const oneTime = (count, length = KEY.length) => `Once${count}x`.padEnd(length, 'q7G2');
const shown = (known, text) => masksOf(known).maskAll([{ text, form: 'prose', site: APP }])[0];

describe('who could read a request', () => {
  const cors = (origin, credentials) => ({
    responseHeaders: { 'Access-Control-Allow-Origin': origin, 'Access-Control-Allow-Credentials': credentials },
  });
  const signedIn = { requestHeaders: { Cookie: 'a=b' } };
  const own = { url: `${APP}/a` };
  test.each([
    ['a call to its own origin', own, APP, APP],
    ['an opaque answer', {}, APP, API],
    ['an answer that is open to all', cors('*'), APP, APP],
    ['the same, asked with cookies', { ...cors('*', 'true'), ...signedIn }, APP, API],
    ['an answer that is open to the page', { ...cors(APP, 'true'), ...signedIn }, APP, APP],
    ['one that CORS blocked', { ...cors(APP), failure: 'blocked' }, APP, API],
    ["a frame's document", { type: 'document' }, API, API],
    ['the end of its own redirect', { ...own, earlierHops: [`${APP}/b`] }, APP, APP],
    ['the middle of it', { ...own, earlierHops: [`${APP}/b`], redirectTo: `${APP}/c` }, '', APP],
    ['a redirect by way of another origin', { ...own, earlierHops: [`${API}/b`] }, '', APP],
    ["a font of another origin's style sheet", { type: 'font', initiator: [{ url: `${API}/a.css` }] }, '', API],
    ["a frame's socket", { type: 'websocket', url: 'wss://chat.test/', requestHeaders: { Origin: API } }, API, API],
    ['what only the recorder saw', { ...own, earlierHops: undefined }, '', APP],
    ['a call that an identity keeps to itself', { sentTo: `${APP}/a` }, APP, APP],
  ])('%s', (_, facts, url, received) => {
    const request = { type: 'fetch', url: `${API}/a`, sites: [`${APP}/`], earlierHops: [], initiator: [], ...facts };
    expect(readersOf(request)).toMatchObject({ url, received });
  });
});

describe('a lasting key outlives a flood of tokens', () => {
  test.each([
    ['of another site', (count) => ['authorization', oneTime(count), API]],
    ['under another name', (count) => ['x-csrf-token', oneTime(count), APP]],
    ['under its own name', (count) => ['authorization', oneTime(count, 40), APP]],
    ['under ever new names', (count) => [`x-${count}-token`, oneTime(count, 30 + (count % 5)), APP]],
  ])('%s', (_, header) => {
    const known = new KnownSecrets();
    known.addHeader('authorization', KEY, APP);
    for (let count = 0; count < 1000; count++) known.addHeader(...header(count));
    expect(shown(known, `${KEY} ${header(999)[1]}`)).toBe('[secret-1] [secret-2]');
  });

  test('and so does its mask', () => {
    const masks = masksOf(new KnownSecrets());
    masks.maskAll([{ text: KEY, form: 'secret', site: APP }]);
    for (let count = 0; count < 5000; count++)
      masks.maskAll([{ text: `?token=${oneTime(count)}`, form: 'url', site: API }]);
    expect(masks.restore('[secret-1]', APP, 'text')).toBe(KEY);
    expect(() => masks.restore('[secret-2]', API, 'text')).toThrow(/too old/);
  });

  test('only a site that holds the most gives something up', () => {
    const path = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(20).map(String));
    fc.assert(
      fc.property(fc.array(path, { size: 'medium' }), (paths) => {
        const [shares, kept] = [new FairShares(8), new Set()];
        const share = (site) => [...kept].filter((each) => each.startsWith(site)).length;
        for (const each of paths) {
          kept.add(each.join());
          const dropped = shares.add(each);
          expect(!!dropped).toBe(kept.size > 8);
          if (!dropped) continue;
          expect(share(dropped[0])).toBe(Math.max(...['a', 'b', 'c'].map(share)));
          expect(dropped).not.toEqual(each);
          kept.delete(dropped.join());
        }
      }),
    );
  });
});

test.each([
  ['last_workspace=ID; HttpOnly', false],
  ['cart=ID', false],
  ['s=ID; Path=/; HttpOnly', true],
  ['session=ID', true],
  ['current_token=ID', true],
])('an id in the cookie %s is a secret: %s', (cookie, isSecret) => {
  const id = '7d1c52e0-93ab-4f6e-8b21-5c0e9a47d3f8';
  const known = new KnownSecrets();
  known.addHeader('set-cookie', cookie.replace('ID', id), APP);
  expect(shown(known, `/teams/${id}`)).toBe(`/teams/${isSecret ? '[secret-1]' : id}`);
});
