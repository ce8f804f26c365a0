// A mask gives a page nothing that the browser keeps from it. All secrets here are made up.
import { expect, test } from 'vitest';
import { refIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const secret = (name) => `${name}7x4Lw2Vb9Kd4Tn6Hs`;
const tokenIn = (name) => JSON.stringify({ token: secret(name) });

/** Tries to type each mask in a text, and gives the names of the secrets that went into the page's field. */
async function restoredFrom(text) {
  for (const mask of new Set(text.match(/\[secret-\d+\]/g)))
    await t.raw('type', { selector: 'textarea', text: `${mask} `, show: 'nothing' });
  return t.value(`one('textarea').value.match(/[A-Z][a-z]+(?=7x4)/g)?.sort() ?? []`);
}

test('of all that network and the console show, a page gets back only what it could read', async () => {
  const elsewhere = (pathname, body, headers) => t.site.file(pathname, body, headers, 'localhost');
  const redirect = (pathname, location) =>
    t.site.route(pathname, (_, response) => response.writeHead(302, { location }).end(), 'localhost');
  const frame = t.site.page(
    `<input type=hidden name=csrf_token value=${secret('Frame')}><script>new Worker('/worker.js').onmessage=()=>parent.postMessage(1,'*')</script>`,
    { host: 'localhost' },
  );
  t.site.file('/worker.js', `fetch('/worker.json').then((r) => r.text()).then(postMessage)`);
  t.site.file('/worker.json', tokenIn('Worker'));
  const calls = [
    [t.site.file('/own.json', tokenIn('Own')), 'cors'],
    [elsewhere('/shared.json', tokenIn('Shared'), { 'access-control-allow-origin': '*' }), 'cors'],
    [elsewhere('/opaque.txt', tokenIn('Opaque')), 'no-cors'],
    [redirect('/onward', `/text?token=${secret('Onward')}`), 'no-cors'],
    [redirect('/back', t.site.at(`/text?status=404&token=${secret('Back')}`)), 'no-cors'],
  ];
  await t.show(`<textarea></textarea><iframe src="${frame}"></iframe><script>
    const calls = ${JSON.stringify(calls)}.map(([url, mode]) => fetch(url, { mode }).then((r) => r.text()));
    Promise.allSettled([...calls, new Promise((done) => { onmessage = done })]).then(() => say('Loaded'))</script>`);
  await t.call('wait_for', { text: 'Loaded' });
  const seen = [await t.call('network'), await t.call('console_logs')];
  for (const [, id] of seen[0].matchAll(/^ +(r\d+) /gm)) seen.push(await t.call('network', { id }));
  expect(seen.join()).not.toContain('7x4');
  expect(new Set(seen.join().match(/\[secret-\d+\]/g)).size).toBeGreaterThanOrEqual(6);
  expect(await restoredFrom(seen.join())).toEqual(['Own', 'Shared']);
});

test("one site's storage is not given to the site on which a batch ends", async () => {
  await t.show(`<textarea></textarea><script>localStorage.token = '${secret('Stored')}'</script>`);
  const [here, there] = [await t.value('location.href'), t.site.page('<textarea></textarea>', { host: 'localhost' })];
  const seen = await t.call('batch', { steps: [{ tool: 'storage' }, { tool: 'navigate', args: { url: there } }] });
  expect(await restoredFrom(seen)).toEqual([]);
  await t.go(here);
  expect(await restoredFrom(seen)).toEqual(['Stored']);
});

test('a sandboxed frame does not count as the site that serves it', async () => {
  const frame = t.site.page('<input aria-label=Untrusted>');
  const page = await t.show(
    `<input type=password value=${secret('Outer')}><iframe sandbox=allow-scripts src="${frame}"></iframe>`,
  );
  const [text] = /\[secret-\d+\]/.exec(page);
  expect(await t.refused('type', { ref: refIn(page, 'Untrusted'), text })).toMatch(/did not come from.*sandboxed/);
});

test('a key is masked by its label or column, also where a reply has it alone', async () => {
  const page =
    await t.show(`<dl><dt>Client secret<dd><code>••••</code> <button>Reveal</button><dt>Client ID<dd>${secret('Client')}</dl>
    <h2>Signing secret</h2><p>Keep it safe.</p><pre>${secret('Signing')}</pre>
    <table><tr><th>Name<th>API key<th>Commit<tr><td>CI<td>${secret('Cell')}<td>${secret('Commit')}</table>
    <script>one('button').onclick = () => { one('code').textContent = atob('${btoa(secret('Revealed'))}') }</script>`);
  const seen = [page, await t.call('click', { selector: 'button' }), await t.value(`one('code').textContent`)];
  expect(seen.join().match(/[A-Z][a-z]+(?=7x4)/g)).toEqual(['Client', 'Commit']);
});
