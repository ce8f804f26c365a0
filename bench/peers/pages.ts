// One kind of page: a table of invoices under a button. What differs is its length, and how the button gets done.
import { setTimeout as delay } from 'node:timers/promises';
import type { Site } from '../../test/support/site.ts';

const CUSTOMERS = [
  'Alder Mills',
  'Birch & Co',
  'Cedar Labs',
  'Dogwood Press',
  'Elm Freight',
  'Fir Studio',
  'Gum Foods',
];

function row(index: number): string {
  const id = 1000 + index;
  return `<tr><td><input type="checkbox" aria-label="Select ${id}"><td><a href="#${id}">Invoice ${id}</a>
    <td>${CUSTOMERS[index % CUSTOMERS.length]}<td>${index % 3 ? 'Open' : 'Paid'}<td>€${(index * 37) % 900}.50<td><button>Edit</button>`;
}

/** The outcome is shown as `Sent 1`, `Sent 2` and so on, and the time of it is kept in `doneAt`. */
export function invoices(rows: number, { click = 'done()', extra = '' } = {}): string {
  return `<style>body{font:15px sans-serif}td,th{padding:3px 12px;text-align:left}</style>
    <main><h1>Invoices</h1><button id="send">Send reminders</button><p id="state">Nothing sent</p>
    <table><tr><th><th>Number<th>Customer<th>Status<th>Amount<th>${Array.from({ length: rows }, (_, index) => row(index)).join('')}</table></main>
    <script>let sent = 0;
    function done() { one('#state').textContent = 'Sent ' + ++sent; window.doneAt = Date.now() }
    one('#send').addEventListener('click', async () => { ${click} })</script>${extra}`;
}

/** By name, the pages whose click finishes later. */
export function lateOutcomes(site: Site, rows: number): [name: string, url: string][] {
  const answer = (ms: number) => `await (await fetch('/text?ms=${ms}')).text();`;
  site.route('/chunks', async (_, response) => {
    response.writeHead(200, { 'content-type': 'application/octet-stream' });
    for (let index = 0; index < 4; index++) await delay(150).then(() => response.write('chunk\n'));
    response.end();
  });
  site.file(
    '/worker.js',
    'onmessage = () => { for (const end = Date.now() + 200; Date.now() < end; ); postMessage(0) }',
  );
  site.file('/lazy.js', 'export default 0');
  site.page(invoices(rows, { extra: '<script>done()</script>' }), { pathname: '/sent' });
  const frame = site.page('<script>onmessage = () => setTimeout(() => parent.postMessage(0, "*"), 200)</script>', {
    host: 'pay.example',
  });
  const kinds = {
    'at once': {},
    'a timer': { click: 'setTimeout(done, 400)' },
    'a quick request': { click: `${answer(30)} done()` },
    'a slow request': { click: `${answer(1500)} done()` },
    'three requests in a row': { click: `${answer(200).repeat(3)} done()` },
    'a debounce, then a request': { click: `await pause(300); ${answer(150)} done()` },
    'a streamed answer': {
      click: `for (const reader = (await fetch('/chunks')).body.getReader(); !(await reader.read()).done; ); done()`,
    },
    'a lazy module': { click: `await import('/lazy.js?ms=250'); done()` },
    'a transition': {
      click: `one('#state').addEventListener('transitionend', done); one('#state').style.marginLeft = '80px'`,
      extra: '<style>#state{transition:margin .35s}</style>',
    },
    'a worker': {
      click: 'worker.postMessage(0)',
      extra: `<script>const worker = new Worker('/worker.js'); worker.onmessage = done</script>`,
    },
    'a WebSocket': {
      click: `socket.send('remind')`,
      extra: `<script>const socket = new WebSocket('ws://' + location.host); socket.onmessage = done</script>`,
    },
    'a cross-site frame': {
      click: `frames[0].postMessage(0, '*')`,
      extra: `<iframe src="${frame}"></iframe><script>onmessage = done</script>`,
    },
    'a redirect': { click: `${answer(100)} location = '/redirect?to=/sent'` },
    'a request beside a clock and polling': {
      click: `${answer(400)} done()`,
      extra: `<time></time><script>setInterval(() => { one('time').textContent = new Date().toISOString() }, 200);
        setInterval(() => fetch('/text?say=poll'), 500)</script>`,
    },
  };
  return Object.entries(kinds).map(([name, kind]) => [name, site.page(invoices(rows, kind))]);
}
