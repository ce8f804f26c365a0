// The loop of editing and checking, on each real dev server. `-t nuxt` runs one.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { until } from '../support/wait.ts';
import { startDevServer } from './dev-server.js';
import { PROJECTS } from './projects.js';

const t = useBrowser();

/** The reply, and those that go on with it where a server compiles for longer than an action waits. */
async function finished(tool, args) {
  const replies = [await t.call(tool, args)];
  while (replies.length < 6 && replies.at(-1).includes('still running:')) replies.push(await t.call('wait_for'));
  return replies.join('\n');
}
const click = (selector) => finished('click', { selector });

/** All replies up to the first that matches, since a server takes its time to notice a save. */
async function snapshotsUntil(pattern, ms = 30_000) {
  let replies = '';
  const look = async () => {
    replies += await t.call('snapshot');
    return pattern.test(replies);
  };
  await until(`${pattern}`, look, ms).catch((error) => {
    throw new Error(`${error.message}\n${replies.slice(-3000)}`);
  });
  return replies;
}

describe.each(Object.entries(PROJECTS))('%s', (name, project) => {
  const { view, component = view, lib, isPlain, broken } = project;
  const helpers = `${lib}/helpers.js`;
  let app;
  const placeOf = (file, text) => (isPlain ? file : app.placeOf(file, text));
  const load = () => finished('navigate', { url: app.url });

  beforeAll(async () => {
    app = await startDevServer(name, project);
    // A first load has packages bundled, which may end in a reload.
    await load();
    await snapshotsUntil(/Count 40/);
    await load();
  });
  afterAll(async () => {
    await t.go('about:blank');
    await app?.stop();
  });

  test("a click straight after the load counts, and none of the dev server's own shows", async () => {
    const loaded = await load();
    expect(loaded).not.toMatch(/ws:\/\/|GET \/__|hot update|console:/);
    expect(loaded.match(/ button /g)).toHaveLength(3);
    expect(await click('#add')).toMatch(/settled in \d+ ms\nchanges:\n {2}~ e\d+ button "Count 41 pears"$/);
  });

  test.skipIf(isPlain)('inspect gives the component, its values, its handler and its rule', async () => {
    const reply = await t.call('inspect', { selector: '#add' });
    expect(reply).toMatch(
      new RegExp(`Tally in ${component}\\S*\n +(props|inputs) {unit: "pears".*}\n +state {count: 41}`),
    );
    expect(reply).toContain(` at ${app.placeOf(view, 'id="add"')}\n`);
    expect(reply).not.toMatch(/node_modules|listeners:/);
    expect(reply).toMatch(
      new RegExp(`word-spacing: 3px from button (at ${lib}/look.css(:[34])?\n|\\(added|at \\S+\\.css)`),
    );
    expect(reply).not.toContain(app.folder);
  });

  test("a failed request is from the app's own line", async () => {
    expect(await click('#save')).toMatch(new RegExp(`PUT /api/none 40\\d .*from ${placeOf(helpers, 'fetch')}\\s`));
  });

  test('an error has its locals, and a profile says what rendered', async () => {
    const profile = await t.call('profile', { steps: [{ tool: 'click', args: { selector: '#add' } }] });
    if (/\.(?:jsx|vue)$/.test(view) && !isPlain)
      expect(profile).toMatch(/rendered:\n {2}Tally: state (count )?changed$/);
    await t.call('logpoints', { errors: true });
    expect(await click('#explode')).toContain('locals of explode: {basket: {}}');
    await t.call('logpoints', { clear: true });
    await load();
  });

  test('a logpoint follows an edit, where there are source maps', async () => {
    const set = [`${app.placeOf(helpers, 'fetch')} typeof explode`];
    if (isPlain) return expect(await t.refused('logpoints', { set })).toContain('no source map');
    const hit = () => `logpoints:\n  ${app.placeOf(helpers, 'fetch')} {typeof explode: "function"}`;
    await t.call('logpoints', { set, clear: true });
    expect(await click('#save')).toContain(hit());
    app.edit(helpers, '  return fetch', "  document.title = 'Saved';\n  return fetch");
    await snapshotsUntil(new RegExp(`active: logpoint "${app.placeOf(helpers, 'fetch')}"`));
    await load();
    expect(await click('#save')).toContain(hit());
    await t.call('logpoints', { clear: true });
  });

  test('a hot update is told, and lines are right after it', async () => {
    app.edit(view, /^(.*)First edition/m, `${'\n'.repeat(20)}$1Second edition`);
    // An update that comes in the middle of a snapshot is told by the next.
    expect(await snapshotsUntil(/a hot update came/)).toContain('Second edition');
    const inspected = await t.call('inspect', { selector: '#add' });
    if (!isPlain) {
      const right = ['id="add"', 'function Tally'].map((text) => app.placeOf(view, text));
      for (const place of inspected.match(new RegExp(`${view}:\\d+`, 'g')) ?? []) expect(right).toContain(place);
    }
    expect(await click('#explode')).toMatch(new RegExp(`reading 'name'\\).* at ${placeOf(helpers, '.name')}(\\s|$)`));
  });

  test('a build error shows in the snapshot, until it is mended', async () => {
    await load();
    const [sound, faulty] = broken.map((text) => text.replace('First', 'Second'));
    app.edit(view, sound, faulty);
    await snapshotsUntil(/build error/);
    await snapshotsUntil(new RegExp(`page:[\\s\\S]*(${view.split('/').at(-1)}|Unexpected token)`));
    // Svelte sends no update for code that compiles to what it last did.
    app.edit(view, /[\s\S]*/, (text) => text.replace(faulty, sound).replace('Second', 'Third'));
    const told = /a hot update came|the page reloaded/;
    // A server's watcher may miss a save that closely follows another.
    await snapshotsUntil(told, 5000).catch(() => {
      app.edit(view, /$/, '\n');
      return snapshotsUntil(told);
    });
    // Next.js may announce the heading to screen readers.
    const bare = / edition[\s\S]*button "Save"(\n +e\d+ alert "Third edition")?$/;
    await until('the overlay to go', async () => bare.test(await t.call('snapshot')));
  });
});
