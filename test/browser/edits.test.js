// What a reply says after a file was saved.
import { expect, onTestFinished, test } from 'vitest';
import { untilBaseline } from '../support/baseline.ts';
import { useBrowser } from '../support/fixture.js';
import { freePort } from '../support/site.ts';
import { startViteApp } from '../support/vite-app.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const files = {};

/** The part about the edit, without refs. */
const partOf = (reply) =>
  /^(?:(?:nothing )?looks different|no difference).*(?:\n .*)*/m.exec(reply)?.[0].replace(/\be\d+ /g, '');
const reload = async () => partOf(await t.call('navigate', { action: 'reload' }));

/** Each comparison leaves a baseline for the next, so only the first edit waits for one. */
const baselineAfter = (reply) => untilBaseline(t.user, reply);

async function serve(html, css) {
  Object.assign(files, { html, css });
  // With only a date, Chrome would keep the style sheet over a plain reload.
  const send = (type, text) => (_, response) => {
    response.removeHeader('cache-control');
    response.writeHead(200, { 'content-type': type, 'last-modified': new Date(0).toUTCString() }).end(text());
  };
  const page = () =>
    `<!doctype html><link rel=icon href=data:,><link rel=stylesheet href=/site.css><body>${files.html}`;
  t.site.route(
    '/site.css',
    send('text/css', () => files.css),
  );
  const url = t.site.route(`/site-${html.length}`, send('text/html', page), `app${html.length}.localhost`);
  await baselineAfter(await t.go(url));
  return url;
}

function save(file, from, to) {
  files[file] = files[file].replace(from, to);
  return reload();
}

test('changed styles are grouped, and what only followed them is counted', async () => {
  await serve(
    `<main>${'<p>Tea <b class=tag>loose</b> <i>and</i></p>'.repeat(3)}</main><h1 class=title>Teas</h1><h2 id=sub>Green</h2>`,
    'main { color: #111111 } .tag { padding: 2px; border: 1px solid } .title::after { content: "*"; margin-left: 4px }',
  );
  expect(await reload()).toBeUndefined();
  expect(await save('css', '2px', '2px 9px')).toBe(
    'looks different:\n  3 elements like b.tag "loose": padding 2px → 2px 9px\n  3 elements only moved or resized',
  );
  expect(await save('css', '#111111', '#aa0000')).toMatch(
    /^.*\n {2}main: color #111111 → #aa0000\n {2}9 elements only inherited$/,
  );
  expect(await save('css', '4px', '8px')).toContain('h1.title::after "Teas');
  expect(await save('html', '<h1', '<h1 style="color: blue">Sale</h1><h1')).toMatch(
    /^looks different:\n {2}new: h1 "Sale"\n {2}\d elements only moved or resized$/,
  );
  expect(await save('css', /$/, '#sub { width: 3000px }')).toMatch(
    /width auto → 3000px\n {2}new fault: .*#sub overflows/,
  );
  expect(await save('css', /$/, '#sub { display: none }')).toContain('display block → none\n');
});

test('an edit that did nothing is told why', async () => {
  await serve(
    '<p id=one class=note>One</p><p hidden class=away>Two</p>',
    '#one { color: black }\n.note { color: red }',
  );
  expect(await save('css', 'red', 'blue')).toBe(
    'nothing looks different:\n  .note { color: blue } is overruled by color: black from #one at site.css:1',
  );
  const reasonFor = async (rule) => (await save('css', /$/, rule)).replace('nothing looks different:\n  ', '');
  expect((await reasonFor('.nope { top: 0 } .away { top: 0 } @media print { p { top: 0 } }')).split('\n  ')).toEqual([
    '.nope matches no element',
    '.away matches only hidden elements',
    'p is under @media print, which does not hold',
  ]);
  expect((await reasonFor('.note:hover { top: 0 } p { --unused: 1; padding: 0 }')).split('\n  ')).toEqual([
    '.note:hover needs :hover, which no element that it matches has now',
    'p { --unused: 1 } applies, but nothing that shows takes its value',
    'p { padding: 0px } applies, and comes to what was there before',
  ]);
  expect(await reasonFor('.note { opacity: 0.5; color: green }')).toMatch(
    /opacity 1 → 0.5\n {2}no effect: .*overruled/,
  );
  // No baseline has this property, so the reply cannot say that nothing changed.
  expect(await reasonFor('p { text-underline-offset: 3px }')).toMatch(/^looks different:\n.*3px } now applies/);
  expect(await save('css', 'text-underline-offset: 3px', '')).toMatch(
    /^no difference was found, but .*underline-offset/,
  );
  expect(await reasonFor('p { cursor: pointer }')).toBe('p { cursor: pointer } applies, and shows only in use');
});

test('a load of the same address gets the saved file, and a column behind a scroller is named', async () => {
  const url = await serve('<div id=box><p>Wide</p></div>', '#box { width: 300px; overflow: auto } p { width: 200px }');
  files.css = files.css.replace('200px', '450px');
  expect(partOf(await t.call('navigate', { url }))).toMatch(
    /200px → 450px\n.*#box.* scrolls sideways, and hides 150 px/,
  );
});

test('shapes, markers, parts and slots are compared, and a canvas is said not to be', async () => {
  await serve(
    `<svg><circle r=8 cx=20 cy=20 /></svg><ul><li>Tea</ul><canvas></canvas><div id=host><i>Slotted</i></div><script>
    host.attachShadow({ mode: 'open' }).innerHTML = '<style>::slotted(i) { order: 0 }</style><b part=label>Part</b><slot></slot>'</script>`,
    'li::marker { color: gray }',
  );
  expect(await save('html', 'r=8', 'r=16')).toContain('other text or picture: circle');
  expect(await save('css', 'gray', 'red')).toMatch(/li::marker.*: color #808080 → #ff0000$/);
  expect(await save('css', /$/, '#host::part(label) { padding: 0 }')).toMatch(/^nothing.*\n.*what was there before$/);
  expect(await save('html', 'order: 0', 'order: 0; margin: 0')).toMatch(/^nothing.*\n.*what was there before$/);
  expect(await save('html', '</script>', '// draw</script>')).toMatch(/^no difference .*canvas.* is not compared/);
});

test('class names that are made anew with each edit hide no reason', async () => {
  const module = '.a1_card { padding: 3px; color: red } .a1_card:hover { top: 0 } .a1_unused { top: 0 }';
  await serve('<p id=card class=a1_card>Card</p>', `#card { color: black } ${module}`);
  files.html = files.html.replace('a1', 'b2');
  files.css = files.css.replaceAll('a1', 'b2');
  expect(await save('css', 'red', 'blue')).toMatch(
    /^nothing looks different:\n {2}.b2_card { color: blue } is overruled.*$/,
  );
});

test('rules that scripts insert as components render are no edit, unless an element has taken their class', async () => {
  await serve(
    `<p id=card>Card</p><script>
    const style = () => document.head.appendChild(document.createElement('style'));
    const { sheet } = style();
    sheet.insertRule('.css-red { padding: 3px; margin: 0; color: red }');
    card.className = 'css-red';
    sheet.insertRule('.css-list { top: 1px }');
    style().append('', '.css-list-row { left: 1px }');
    style().textContent = '.list-root { right: 1px }';
    </script>`,
    '#card { color: black }',
  );
  expect(await save('html', /list(.*)1px/g, 'spinner$120px')).toBe('nothing looks different');
  expect(await save('html', /\bred\b/g, 'blue')).toMatch(
    /^nothing looks different:\n {2}.css-blue { color: blue } is overruled.*$/,
  );
});

test("state that a reload resets is not the edit's, nor what it styles or shows nearby", async () => {
  await serve(
    `<div><span><input type=checkbox onchange="this.parentNode.className = 'on'"></span><span class=track>News</span></div>
    <div><button aria-expanded=false onclick="this.ariaExpanded = true; this.after(document.createElement('hr'))">More</button></div>
    <main><h1>Teas</h1><p>Sold out</p></main>`,
    '.on + .track { background: blue } div:has(> [aria-expanded=true]) { padding: 9px } h1 { opacity: 1 }',
  );
  const use = async () =>
    baselineAfter(await t.call('script', { code: `await page.check('input'); await page.click('button')` }));
  await use();
  expect(await save('html', /$/, '<!-- logic -->')).toBe(
    'nothing looks different, apart from what changes by itself or by input',
  );
  await use();
  files.html = files.html.replace('<p>Sold out</p>', '');
  expect(await save('css', 'opacity: 1', 'opacity: 0.5')).toMatch(
    /^looks different:\n {2}h1 "Teas": opacity 1 → 0.5\n {2}1 element gone, \d+ only moved or resized$/,
  );
});

test('an overflow from before is not new, and a baseline of another width is not compared', async () => {
  await serve(
    `<meta name=viewport content="width=device-width"><main><p>Wide</p></main>
    <button onclick="document.body.style.overflow = 'hidden'">Open a dialog</button>`,
    'p { width: 1400px; opacity: 1 }',
  );
  onTestFinished(() => t.call('emulate', { reset: true }));
  await t.call('emulate', { width: 375, height: 600 });
  await baselineAfter(await t.call('click', { selector: 'button' }));
  expect(await save('css', 'opacity: 1', 'opacity: 0.5')).toMatch(/^looks different:\n.*0.5(?:\n.*resized)?$/);
  expect(await save('css', /$/, 'main { width: 1400px }')).toMatch(/^looks different:\n.*1400px(?:\n.*resized)?$/);
  // On a phone, the window is as wide as what overflows, whatever the viewport.
  await baselineAfter(await t.call('emulate', { width: 375, height: 600, mobile: true }));
  expect(await save('css', '1400px', '600px')).toContain('width 1400px → 600px');
  expect(await save('css', '1400px', '600px')).toContain('width 1400px → 600px');
  files.css += 'p { color: red }';
  const code = 'await tabwire.emulate({ width: 414, height: 600, mobile: true }); await page.reload()';
  expect(partOf(await t.call('script', { code }))).toBeUndefined();
});

test('text and classes that a script sets as the page loads are compared', async () => {
  const script = `fetch('/text?ms=100').then(() => Object.assign(title, { textContent: 'Spring', className: 'plain' }))`;
  await serve(`<h1 id=title>Loading</h1><script>${script}</script>`, '.faint { opacity: 0.5 }');
  expect(await save('html', /Spring(.*)plain/, 'Late autumn$1faint')).toBe(
    'looks different:\n  h1#title "Late autumn": opacity 1 → 0.5\n  other text or picture: h1#title "Late autumn"',
  );
});

test('a page that reloads by itself is compared once its data has come', async () => {
  let [isSaved, isAsked, channel] = [false, false];
  t.site.route('/saved', (_, response) => {
    channel = response.writeHead(200, { 'content-type': 'text/event-stream' });
    channel.flushHeaders();
  });
  t.site.route('/stock', (_, response) => {
    if (!isSaved) return response.end('Nine teas');
    isAsked = true;
    setTimeout(() => response.end('Nine teas'), 500);
  });
  await serve(
    `<h1>Shop of fine teas</h1><p id=stock>Loading...</p><script>
    fetch('/stock').then((answer) => answer.text()).then((text) => {
      stock.textContent = text;
      new EventSource('/saved').onmessage = () => location.reload();
    })</script>`,
    'h1 { opacity: 1 }',
  );
  files.html += '<style>h1 { opacity: 0.5 }</style>';
  isSaved = true;
  (await until('the channel', () => channel)).write('data: saved\n\n');
  await until('the reload', () => isAsked);
  expect(partOf(await t.call('snapshot'))).toBe('looks different:\n  h1 "Shop of fine teas": opacity 1 → 0.5');
});

test('frames and closed shadow roots count', async () => {
  t.site.route('/inner', (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<link rel=stylesheet href=/site.css><h3>Framed</h3>'),
  );
  await serve(
    `<iframe src=/inner></iframe><div id=host></div>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<link rel=stylesheet href=/site.css><h4>Shadowed</h4>'</script>`,
    'h3, h4 { opacity: 1 }',
  );
  const part = await save('css', '1', '0.5');
  expect(part).toContain('h4 "Shadowed": opacity 1 → 0.5');
  expect(part).toContain('h3 "Framed": opacity 1 → 0.5');
});

test("what a click, the pointer or an animation did is not the edit's", async () => {
  await serve(
    `<button onclick="this.nextSibling.className = 'open'">Menu</button><ul><li>Tea</ul><p>Sways</p>`,
    `button:hover { color: red } button:focus { background: gold } .open li { font-weight: 700 }
    p { animation: sway 9s infinite } @keyframes sway { to { margin-left: 90px } }`,
  );
  await baselineAfter(await t.call('click', { selector: 'button' }));
  const part = await save('css', /$/, '/**/');
  expect(part).toMatch(/^nothing looks different, apart from what changes by itself or by input: no new rule/);
  expect(await save('css', '90px', '50px')).toBe('looks different:\n  the animation "sway" has other keyframes');
});

test('without a baseline from after the last input, nothing is claimed', async () => {
  await serve('<button>Pay now</button>', 'button { color: red }');
  files.css = 'button { color: blue }';
  const reply = await t.call('script', { code: `await page.click('button'); await page.reload()` });
  expect(partOf(reply)).toBeUndefined();
});

test('a hot update is told with the end of its transition, once, and also to a script', async () => {
  const css = 'button { color: teal; transition: color 1s }';
  const app = await startViteApp(await freePort(), { files: { 'src/app.css': css } });
  onTestFinished(() => app.stop());
  await baselineAfter(await t.go(app.url));
  app.edit('src/app.css', 'teal', '#aa0000');
  const reply = await until('the update', async () => /.*hot update.*/s.exec(await t.call('wait_for'))?.[0]);
  expect(partOf(reply)).toBe('looks different:\n  button "Pay": color #008080 → #aa0000');
  expect(reply).not.toContain('nothing changed');
  expect(await t.call('wait_for')).not.toContain('looks different');
  app.edit('src/app.css', '#aa0000', '#0000aa');
  const read = async () => partOf(await t.call('script', { code: `return page.innerText('button')` }));
  expect(await until('the next update', read)).toContain('color #aa0000 → #0000aa');
});
