// Each download that an action asks for is named, or said not to have begun.
import { beforeAll, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();

beforeAll(() => {
  t.site.route('/file', ({ url }, response) =>
    response
      .writeHead(200, { 'content-disposition': `attachment; filename=${/name=(\w+)/.exec(url)[1]}.csv` })
      .end('a,b'),
  );
});

test.each([
  ['link', '<a id=go href=/file?name=link target=_blank rel=noreferrer>Go</a>'],
  ['form', '<form method=post action=/file?name=form target=_blank><button id=go>Go</button></form>'],
  ['script', `<button id=go onclick="window.open().location = '/redirect?to=/file?name=script'">Go</button>`],
  ['slow', '<a id=go href="/file?name=slow&ms=500" download>Go</a>'],
])('by way of a new tab, or from a slow server: %s', async (name, html) => {
  await t.show(html);
  const reply = await t.call('click', { selector: '#go' });
  expect(reply).toMatch(new RegExp(`downloaded "\\S+/${name}\\.csv" \\(3 bytes\\)`));
  expect(reply).not.toMatch(/closed again|did not begin/);
});

test.each([
  [
    'links',
    `Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob([name])), download: name }).click()`,
  ],
  ['frames', `document.body.append(Object.assign(document.createElement('iframe'), { src: '/file?name=' + name }))`],
])('of three by %s, those that Chrome holds back are counted', async (host, save) => {
  await t.show(`<button onclick="for (const name of ['a', 'b', 'c']) ${save}">Go</button>`, {
    host: `${host}.localhost`,
  });
  expect(await t.call('click', { selector: 'button' })).toMatch(/^downloaded .*\n2 downloads did not begin/m);
});
