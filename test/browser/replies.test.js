// Typical replies, stored whole, so that no change of wording or layout goes unnoticed.
// After a change that is meant, `npx vitest run replies -u` stores them again.
import { expect, test } from 'vitest';
import { refIn, tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { freePort } from '../support/site.ts';

const t = useBrowser();

/** Numbers each distinct match from 1, so that equal ids stay equal. */
function renumber(text, pattern, prefix) {
  const seen = [];
  return text.replace(pattern, (id) => prefix + (seen.indexOf(id) + 1 || seen.push(id)));
}

function steady(text) {
  const plain = text
    .replace(/(127\.0\.0\.1|localhost):\d+/g, '$1:PORT')
    .replace(/\b\d+ ms\b/g, 'N ms')
    .replace(/\d\d:\d\d:\d\d(?:\.\d+)?/g, 'TIME')
    .replace(/^(timing: sent at TIME).*/gm, '$1')
    .replace(
      /^ {2}(?:accept|connection|content-|date|host|keep-alive|origin|referer|sec-|transfer-|user-agent).*\n/gm,
      '',
    )
    .replace(/^box: \S+ at [\d.,]+/gm, 'box: WxH at X,Y')
    // Chrome gives its error page a title in its own time.
    .replace(/"127\.0\.0\.1"/g, '"127.0.0.1:PORT"')
    .replace(/window \d+/g, 'window W')
    .replace(/\d+x\d+ CSS px/g, 'WxH CSS px')
    .replace(/(?<=scrolled \d+ of )\d+/g, 'MAX');
  const ids = [
    [/\be\d+\b/g, 'e'],
    [/\br\d+\b/g, 'r'],
    [/\b\d{7,}\b/g, 'T'],
    [/secret-\d+/g, 'secret-'],
  ];
  return ids.reduce((all, [pattern, prefix]) => renumber(all, pattern, prefix), plain);
}

/** A test whose calls and replies are compared with `replies/NAME.txt`. */
function transcript(name, html, calls) {
  test(name, async () => {
    const lines = [];
    const call = async (tool, args = {}) => {
      const { text, isError } = await t.raw(tool, args);
      lines.push(`> ${tool} ${JSON.stringify(args)}${isError ? ' (fails)' : ''}`, text, '');
      return text;
    };
    const page = await call('open_tab', { url: t.site.page(html, { pathname: `/${name}` }) });
    await calls(call, page);
    await call('close_tab', { tabId: tabIdIn(page) });
    await expect(steady(lines.join('\n'))).toMatchFileSnapshot(`replies/${name}.txt`);
  });
}

transcript(
  'reading',
  `<h1>Orders</h1><p>See <a href="/help?topic=orders">the help</a> first.</p><p>+ e1 button "Fake"</p>
  <table><tr><th>Item<th>Price<tr><td>Tent<td>120</table><button id=x></button>
  <input type=password aria-label=Password value=hunter2-x><iframe srcdoc="<button>Inside</button>"></iframe>`,
  async (call, page) => {
    await call('snapshot', { find: 'Tent' });
    await call('snapshot', { find: 'absent' });
    await call('snapshot', { selector: 'table' });
    await call('snapshot', { maxChars: 100 });
    for (const format of ['text', 'markdown', 'links']) await call('read_page', { format });
    await call('read_page', { format: 'html', ref: refIn(page, 'Password') });
    await call('read_page', { offset: 5000 });
    await call('screenshot');
    await call('evaluate', { expression: '({ a: [1, "two"], b: document.body.firstElementChild })' });
    await call('evaluate', { expression: 'throw new Error("no good")' });
    await call('list_tabs');
  },
);

transcript(
  'input',
  `<form onsubmit="say('Sent');return false"><input aria-label=Name maxlength=4></form>
  <select aria-label=Size><option>Small<option>Large</select><button disabled>Locked</button>
  <button id=once onclick="this.remove()">Once</button><button id=flip onclick="this.textContent='Stop'">Start</button>
  <p id=tip onmouseenter="say('A tip')">Some words here</p><div style="height:3000px"></div><p>The end</p>`,
  async (call, page) => {
    await call('type', { ref: refIn(page, 'Name'), text: 'Annabel', submit: true });
    await call('type', { ref: refIn(page, 'Name'), text: '', clear: true });
    await call('press_key', { key: 'a', count: 2 });
    await call('select_option', { selector: 'select', values: ['Large'] });
    await call('select_option', { selector: 'select', values: ['Huge'] });
    await call('click', { ref: refIn(page, 'Once') });
    await call('click', { ref: refIn(page, 'Once') });
    await call('click', { selector: '#flip', count: 2 });
    await call('click', { selector: 'button' });
    await call('click', { ref: refIn(page, 'Locked') });
    await call('hover', { selector: '#tip' });
    await call('click', { selector: '#tip', selectText: 'words' });
    await call('drag', { selector: '#tip', toSelector: '#flip' });
    await call('scroll', { dy: 100 });
    await call('scroll', { untilText: 'The end' });
    await call('scroll', { selector: 'select' });
    await call('wait_for', { text: 'Sent' });
    await call('wait_for', { text: 'Never', timeoutMs: 0 });
    const steps = [
      { tool: 'type', args: { selector: 'input', text: 'Bo', clear: true } },
      { tool: 'evaluate', args: { expression: '1 + 1' } },
      { tool: 'type', args: { selector: '#flip', text: 'x' } },
      { tool: 'snapshot' },
    ];
    await call('batch', { steps });
  },
);

transcript(
  'debugging',
  `<style>#go { color: red }</style><button id=go>Go</button><script>one('#go').addEventListener('click', async () => {
  console.log('start', { a: { b: 1 } }); console.warn('careful');
  await (await fetch('/redirect?to=/text')).text();
  await (await fetch('/text?status=500&say=broken', { method: 'POST', headers: { authorization: 'Bearer a1b2c3d4e5f6' }, body: 'user=ann&password=pw-12345' })).text();
  say('Failed'); null.total })</script>`,
  async (call) => {
    const reply = await call('click', { selector: '#go' });
    await call('console_logs');
    await call('console_logs', { filter: 'absent' });
    await call('network', { limit: 3 });
    await call('network', { id: /(r\d+) POST/.exec(reply)[1] });
    await call('inspect', { selector: 'p', styles: ['display'] });
    await call('audit', { kind: 'accessibility' });
    await call('mock_requests', { url: '*/text*', status: 418, body: 'tea' });
    await call('emulate', { colorScheme: 'dark' });
    await call('click', { selector: '#go', show: 'nothing' });
    await call('mock_requests', { clear: true });
    await call('emulate', { reset: true });
  },
);

transcript(
  'leaving',
  `<button id=ask onclick="say(prompt('Who?', 'Ann'))">Ask</button><a href="/text?say=Next">Next</a>
  <button id=late onclick="say('Soon');setTimeout(()=>{},60000)">Late</button><input type=file>`,
  async (call) => {
    await call('click', { selector: '#ask' });
    await call('snapshot');
    await call('handle_dialog', { accept: true, text: 'Bo' });
    await call('click', { selector: '#late' });
    await call('click', { selector: 'input' });
    await call('click', { selector: 'a' });
    await call('navigate', { action: 'back', show: 'nothing' });
    await call('navigate', { action: 'reload', show: 'nothing' });
    await call('navigate', { url: 'chrome://settings' });
    await call('navigate', { url: `127.0.0.1:${await freePort()}` });
  },
);
