// Chrome's own prompts, pages and viewers.
import { describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const PASSWORD = 'plum-Tree-4711';
const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj
4 0 obj<</Length 66>>stream
BT /F1 18 Tf 20 250 Td (Total 42) Tj ET 1 0 0 rg 0 0 300 200 re f
endstream endobj
trailer<</Root 1 0 R>>
%%EOF`;

/** Chrome remembers a sign-in, so each test has a host of its own. */
const guarded = (host) =>
  t.site.route(
    '/guarded',
    ({ headers }, response) =>
      headers.authorization === `Basic ${btoa(`ada:${PASSWORD}`)}`
        ? response.writeHead(200, { 'content-type': 'text/html' }).end(`Inside with ${PASSWORD}`)
        : response.writeHead(401, { 'www-authenticate': 'Basic realm="Staging"' }).end('Keep out'),
    host,
  );
const signIn = (text) => t.call('handle_dialog', { accept: true, username: 'ada', text });

/** The share of a picture that is pure red. */
const redShare = (png) =>
  t.user.inWorker(async (base64) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
    context.drawImage(bitmap, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer);
    return pixels.filter((pixel) => pixel === 0xff0000ff).length / pixels.length;
  }, png.toString('base64'));
const redIn = async (args) => redShare((await t.raw('screenshot', args)).images[0]);

describe('sign-in', () => {
  test('is asked for by a navigation, again after a wrong password, and masks the right one', async () => {
    expect(await t.go(guarded('one.test'))).toMatch(
      /dialog open: sign-in to http:\/\/one.test:\d+ "Staging".*username/,
    );
    expect(await t.refused('handle_dialog', { accept: true })).toContain('needs username');
    expect(await signIn('not-this-one')).toContain('the server refused');
    expect(await signIn(PASSWORD)).toMatch(/Inside with \[secret-\d+\]/);
  });

  test('is asked for once by several fetches, and can be cancelled', async () => {
    const load = `fetch('${guarded('two.test')}?'+Math.random()).then((answer)=>say(answer.status))`;
    await t.show(`<button onclick="${load};${load}">Load</button>`, { host: 'two.test' });
    expect(await t.call('click', { selector: 'button' })).toContain('dialog open: sign-in');
    await expect.poll(() => t.site.hits.filter((hit) => hit === 'two.test/guarded').length).toBe(2);
    expect(await signIn(PASSWORD)).toMatch(/200[\s\S]*200/);
    await t.go(guarded('three.test'));
    expect(await t.call('handle_dialog', { accept: false })).toContain('Keep out');
  });

  test("does not keep the agent from leaving, and between calls is the user's", async () => {
    await t.go(guarded('four.test'));
    const url = t.site.page('<h1>Elsewhere</h1>', { host: 'four.test' });
    expect(await t.go(url)).toContain('Elsewhere');
    await t.user.evaluate(url, `void fetch('/guarded')`);
    await expect.poll(() => t.site.hits.filter((hit) => hit === 'four.test/guarded').length).toBe(2);
    await expect.poll(() => t.call('snapshot')).toMatch(/waits for the user[\s\S]*Elsewhere/);
  });

  test('leaves the path of an address with a user name whole', async () => {
    expect(await t.go(guarded('five.test').replace('//', `//ada:${PASSWORD}@`))).toContain('GET /guarded 200');
  });
});

test('printing is skipped and named, also from a new frame, and so is a permission', async () => {
  await t.show(`<button id=page onclick="onafterprint=()=>say('done');print()">Print</button>
<button id=frame onclick="document.body.appendChild(document.createElement('iframe')).contentWindow.print()">Frame</button>
<button id=near onclick="navigator.geolocation.getCurrentPosition(()=>{})">Near me</button>`);
  expect(await t.call('click', { selector: '#page' })).toMatch(/print dialog was skipped[\s\S]*done/);
  expect(await t.call('click', { selector: '#frame' })).toContain('print dialog was skipped');
  expect(await t.call('click', { selector: '#near' })).toContain('asked for permission to use the location');
  await t.user.send('Browser.grantPermissions', { permissions: ['geolocation'] });
  expect(await t.call('click', { selector: '#near' })).not.toContain('permission');
});

test('a PDF is named, seen and read, also in a frame', async () => {
  const url = t.site.file('/bill.pdf', PDF);
  await t.show(`<a href="${url}">Bill</a>`);
  expect(await t.call('click', { selector: 'a' })).toContain('the tab shows a PDF');
  await expect.poll(redIn, { timeout: 10_000 }).toBeGreaterThan(0.02);
  expect(await t.call('read_page')).toMatch(/text of the PDF:\s+Total 42/);
  expect(await t.show(`<iframe src="${url}"></iframe>`)).toContain('(a PDF;');
  expect(await t.call('read_page')).toContain('Total 42');
});

test("a blank page works, and is not the extension's", async () => {
  await t.show('<h1>Before</h1>');
  expect(await t.go('about:blank')).toContain('the page is empty');
  expect(await t.value('[origin, typeof globalThis.chrome?.runtime]')).toEqual([t.site.at(''), 'undefined']);
  expect(await t.call('navigate', { action: 'back' })).toContain('Before');
  await t.call('open_tab', { url: 'about:blank' });
  expect(await t.value('6 * 7')).toBe(42);
});

test.each([0.5, 1.5])('pictures show the right part of a page zoomed to %d', async (zoom) => {
  const red = (id, top, height) =>
    `<div id=${id} style="position:absolute;right:20px;top:${top}px;width:200px;height:${height}px;background:red"></div>`;
  const html = `<body style="margin:0;height:2000px">${red('small', 20, 80)}${red('tall', 200, 1800)}`;
  const tabId = tabIdIn(await t.show(html, { host: 'zoom.test' }));
  await t.user.inWorker((id, factor) => chrome.tabs.setZoom(id, factor), tabId, zoom);
  await expect.poll(() => t.value('devicePixelRatio')).toBe(zoom);
  expect(await redIn({ selector: '#small' })).toBeGreaterThan(0.93);
  expect(await redIn({ selector: '#tall' })).toBeGreaterThan(0.9);
  const width = await t.value('document.documentElement.scrollWidth');
  expect(await redIn({ fullPage: true })).toBeCloseTo((200 * 1880) / (width * 2000), 2);
});

test('a body with no charset is shown as the page read it', async () => {
  const text = 'Grüße „日本“';
  await t.show(`<button onclick="fetch('/text?status=500&say=${text}').then((answer)=>answer.text())">Go</button>`);
  const id = /r\d+(?= GET \/text)/.exec(await t.call('click', { selector: 'button' }))[0];
  expect(await t.call('network', { id })).toMatch(new RegExp(`response body:\\s+${text}`));
});
