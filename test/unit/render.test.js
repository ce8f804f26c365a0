import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseChord } from '../../extension/background/actions/keys.ts';
import { faultOf } from '../../extension/background/model/errors.ts';
import { failureOf, renderReply } from '../../extension/background/render/reply.ts';
import { newsSections } from '../../extension/background/render/report.ts';
import { unmasked, write } from '../../extension/background/render/write.ts';
import { KnownSecrets } from '../../extension/background/secrets/known.ts';
import { address, bare, quoted, say } from '../../extension/shared/phrase.ts';
import { TabwireError } from '../../protocol/errors.ts';
import { masksOf } from '../support/masks.js';

const SITE = 'http://app.test';

function reply(result, { passwords = [], title = 'App', maxChars = 40_000 } = {}) {
  const known = new KnownSecrets();
  for (const password of passwords) known.addPassword(password, SITE);
  const masks = masksOf(known);
  const heading = { tab: { id: 1, title, url: `${SITE}/` }, news: [], features: [] };
  return renderReply(heading, result, (pieces) => masks.maskAll(pieces), maxChars).text;
}

/** A click whose report has this text in every place that a page can write to. */
function clickSaying(text) {
  const item = { ref: 'e1', role: 'button', name: text, hint: text, value: text, text, options: [text], site: SITE };
  const line = { parts: [text, null, item], site: SITE };
  const place = { path: text, line: 1, name: text, isLibrary: false };
  const request = { id: 'r1', method: 'GET', url: `${SITE}/?q=${text}`, sites: [SITE], status: 401, ms: 1 };
  const explained = {
    from: place,
    bodyStart: { text, form: 'data' },
    heldBack: [{ name: text, reasons: ['NotOnPath'] }],
  };
  const message = { kind: 'console', level: 'error', count: 1, sites: [SITE], parts: [text], loggedFrom: [place] };
  const visualChanges = ['styled', 'selected'].map((kind) => ({ kind, detail: text, site: SITE }));
  const changes = {
    changes: [
      { sign: '+', line },
      { sign: '>', line, after: line },
    ],
    redrawn: [line],
    order: [line],
    visualChanges,
    cameAndWent: [line],
    selfChanging: [],
    focus: item,
  };
  return {
    step: { tabId: 1, act: { kind: 'click', target: item }, ending: 'settled', ms: 5, remark: { kind: 'found', line } },
    report: {
      effects: [{ kind: 'download', name: text, state: 'complete', bytes: 1 }],
      updates: [{ kind: 'hot update', file: text }],
      requests: { listed: [{ ...request, ...explained }], others: 0, pageUrl: SITE },
      problems: { listed: [message], others: 0 },
      open: [],
      journalSections: [],
      page: { kind: 'changes', frames: [changes] },
      dialog: { type: 'prompt', message: text, defaultText: text, site: SITE },
    },
  };
}

const hostile = fc.string({ unit: fc.constantFrom(...'"\\\n\r\v\x85\u2028 x|…', 'tab 2 ', 'changes:', 'e9 link') });

test("no page text starts a line or stands unquoted in one of Tabwire's", () => {
  const linesOf = (text) => reply(clickSaying(`x${text}x`), { title: text }).split(/[\n\r\v\x85\u2028](?! {2})/);
  // Whatever is indented is taken away after the quotes, which a rare kind of line break may fall into.
  const ownWords = (text) => linesOf(text).map((line) => line.replace(/"(?:[^"\\]|\\.)*"/gs, '""').split('\n')[0]);
  fc.assert(fc.property(hostile, (text) => void expect(ownWords(text)).toEqual(ownWords(''))));
});

test('bare text is quoted where it would stand at the left edge, and an address has no spaces', () => {
  const sections = [say`saw ${bare('a b')}\n${bare('a b')}`, address('/a b')];
  expect(reply({ sections })).toBe('tab 1 "App" http://app.test/\nsaw "a b"\n  a b\n/a%20b');
});

describe('secrets', () => {
  test('appear nowhere in a reply, wherever the renderer cuts it', () => {
    fc.assert(
      fc.property(fc.nat(1100), fc.integer({ min: 200, max: 9000 }), (before, maxChars) => {
        const text = `${'y'.repeat(before)} Zq7!wK2p-vN9 z`;
        expect(reply(clickSaying(text), { passwords: ['Zq7!wK2p-vN9'], title: text, maxChars })).not.toContain('Zq');
      }),
    );
  });

  test('appear in no refusal of a key, which a script may have read from a field', async () => {
    const error = await Promise.resolve()
      .then(() => parseChord('Zq7!wK2p-vN9', false))
      .catch((thrown) => thrown);
    expect(reply(failureOf(error), { passwords: ['Zq7!wK2p-vN9'] })).toMatch(/\n"\[secret-\d+\]" is not a key/);
  });

  test("are never looked for in Tabwire's own words", () => {
    const sections = [say`typed into ${quoted('Password:')} and pressed Enter, settled; token=abcdef123456`];
    expect(reply({ sections }, { passwords: ['pressed Enter'] })).toContain(
      'typed into "Password:" and pressed Enter, settled; token=abcdef123456',
    );
  });
});

describe('a failure', () => {
  test.each([
    [new TabwireError('Give a url.'), /\nGive a url\.$/],
    [new Error('No tab with id: 7'), /The browser refused that: "No tab with id: 7"/],
    [new TypeError('x is not a function'), /a fault of its own: "x is not a function".*tabwire doctor/],
  ])('%o is blamed on the right party', (error, wording) => expect(reply(failureOf(error))).toMatch(wording));

  test('of our own is logged without its message, which may quote a page', () => {
    const fault = faultOf(new RangeError('page text\n    at private'), 'click');
    expect(fault).toMatchObject({ during: 'click', name: 'RangeError' });
    expect([fault.stack.length > 0, JSON.stringify(fault).includes('private')]).toEqual([true, false]);
  });
});

test('news that one call has gathered twice is told in one block', () => {
  const problems = { listed: [], others: 0 };
  const sections = newsSections({ updates: [{ kind: 'reload' }], problems }, { updates: [], problems, userMovedTo: 7 });
  expect(write(sections, unmasked)).toBe('since your last call:\n  the page reloaded\n  the user has moved to tab 7');
});
