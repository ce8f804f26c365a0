// Flows for `export_test`. A page calls `works()` before it shows an outcome, so that a test can take each one away.
import fs from 'node:fs';
import path from 'node:path';
import { refIn, tabIdIn } from './agent.ts';
import { until } from './wait.ts';

export const PASSWORD = 'made-up-pass-71';
/** A request for a page's script names in this the outcome that the page leaves out. */
export const BROKEN_HEADER = 'x-broken';
const HOSTILE = `It's "done" \\\\ \${x} \`y\` */ </b>`;

const steps = (...list) => ({ steps: list.map(([tool, args]) => ({ tool, args })) });

/** Serves the pages. */
export function flowsOn(site) {
  const script = '/works.js';
  site.route(script, ({ headers }, response) =>
    response.end(`var works = (name) => name !== ${JSON.stringify(headers[BROKEN_HEADER] ?? '')}`),
  );
  const page = (name, html, host) =>
    site.page(`<script src="${script}"></script>${html}`, { pathname: `/${name}`, host });
  const rows = (names) =>
    names
      .map(
        (name) =>
          `<tr><td>${name}<td>open<td><button onclick="works('ship') && (this.closest('tr').cells[1].textContent = 'shipped')">Ship</button> <button onclick="confirm('Delete ${name}?') && works('delete') && this.closest('tr').remove()">Delete</button>`,
      )
      .join('');

  page(
    'home',
    `<h1>Welcome back</h1><p>Signed in at <span id="at"></span></p><script>at.textContent = new Date().toLocaleTimeString()</script>`,
  );
  page(
    'consent',
    `<h1>Allow access?</h1><button onclick="opener.postMessage('granted', '*'); window.close()">Allow</button>`,
  );
  const card = page(
    'card',
    `<label>Holder <input></label><button onclick="works('frame') && say('Card accepted')">Pay</button>`,
    'localhost',
  );

  return {
    orders: {
      url: page(
        'orders',
        `<h1>Orders</h1><p>Visitors: <b id="visitors">1</b></p><p id="clock"></p>
        <table>${rows(['Ada 1', 'Ada 12', 'Bo'])}</table>
        <label>Note <input id="memo"></label><label>Speed <select><option>Slow<option value="2">Fast</select></label>
        <label><input type="checkbox" onclick="return works('tick')"> Gift</label>
        <button id="place" onclick="works('place') && (out.textContent = 'Order #' + Math.floor(Math.random() * 900) + ' placed for ' + memo.value + ' at ' + new Date().toISOString())">Place order</button>
        <button onclick='works("hostile") && say(${JSON.stringify(HOSTILE).replaceAll("'", '&#39;')})'>Place order later</button>
        <p id="out" role="status"></p>
        <form onsubmit="event.preventDefault(); works('sign in') && (location = '/home')"><label>Password <input type="password"></label></form>
        <script>setInterval(() => { visitors.textContent++; clock.textContent = new Date().toISOString() }, 30)</script>`,
      ),
      outcomes: ['ship', 'delete', 'tick', 'place', 'hostile', 'sign in'],
      async drive({ call }) {
        await call('click', { selector: 'tr:nth-child(1) button:first-child' });
        await call('click', { selector: 'tr:nth-child(3) button:last-child' });
        await call('handle_dialog', { accept: true });
        await call(
          'batch',
          steps(
            ['type', { selector: '#memo', text: 'two teapots' }],
            ['select_option', { selector: 'select', values: ['2'] }],
            ['click', { selector: '[type=checkbox]' }],
            ['click', { selector: '#place' }],
            ['evaluate', { expression: 'document.title' }],
            ['click', { selector: '#place + button' }],
          ),
        );
        await call('type', { selector: '[type=password]', text: PASSWORD, submit: true });
      },
    },

    'frames-popups-files': {
      url: page(
        'checkout',
        `<h1>Checkout</h1><iframe title="Payment" src="${card}"></iframe><iframe src="${card}"></iframe>
        <button id="connect" onclick="window.open('/consent', '', 'popup')">Connect</button>
        <label>Receipt <input type="file" onchange="works('upload') && say('Got ' + files[0].name)"></label>
        <button id="pick" onclick="Object.assign(document.createElement('input'), { type: 'file', onchange: () => works('chooser') && say('Picture set') }).click()">Choose a picture</button>
        <div id="zone" ondragover="event.preventDefault()" ondrop="event.preventDefault(); works('drop') && say('One file dropped')">Drop here</div>
        <a href="data:text/csv,a" download="orders.csv" onclick="return works('download')">Export</a>
        <button id="rename" onclick="const name = prompt('New name?'); works('alert') && alert('Renamed to ' + name)">Rename</button>
        <script>onmessage = ({ data }) => works('popup') && say('Access ' + data)</script>`,
      ),
      outcomes: ['frame', 'popup', 'upload', 'chooser', 'drop', 'download', 'alert'],
      async drive({ call }, folder) {
        fs.writeFileSync(path.join(folder, 'receipt.txt'), 'paid');
        const seen = await call('snapshot');
        await call('type', { ref: refIn(seen, 'Holder'), text: 'Ada' });
        await call('click', { ref: refIn(seen, 'Pay', 'button') });
        const opened = await call('click', { selector: '#connect' });
        await call('click', { selector: 'button', tabId: tabIdIn(opened.replace(/^tab .*\n/, '')) });
        for (const selector of ['[type=file]', '#pick', '#zone'])
          await call('upload_file', { selector, paths: ['receipt.txt'] });
        await call('click', { selector: 'a' });
        await call('click', { selector: '#rename' });
        await call('handle_dialog', { accept: true, text: 'Cups' });
        await call('handle_dialog', { accept: true });
      },
    },

    'mocks-and-emulation': {
      url: page(
        'stock',
        `<h1>Stock</h1><button onclick="fetch('/api/stock?all').then((it) => it.json()).then(({ left }) => works('mock') && say(left + ' left'), () => works('offline') && say('You are offline'))">Check</button>
        <button id="ping" onclick="works('request') && fetch('/text', { method: 'POST' })">Ping</button>
        <p class="narrow">Small screen</p><style>@media (min-width: 500px) { .narrow { display: none } }</style>`,
      ),
      outcomes: ['mock', 'offline', 'request'],
      async drive({ call }) {
        await call('mock_requests', { url: '*/api/stock*', method: 'get', body: '{"left":3}' });
        await call('click', { selector: 'h1 + button' });
        await call('click', { selector: '#ping' });
        await call('mock_requests', { clear: true });
        await call('emulate', { width: 400, height: 600, colorScheme: 'dark', network: 'offline' });
        await call('wait_for', { text: 'Small screen' });
        await call('click', { selector: 'h1 + button' });
      },
    },

    widgets: {
      url: page(
        'widgets',
        `<h1>Widgets</h1><style>.icon::before { content: '\\f0c7' } .off { position: absolute; opacity: 0; width: 0 } .on { color: green }</style>
        <button id="save" onclick="works('icon') && say('Draft kept')"><i class="icon"></i> Save</button><button>Save as</button>
        <label id="terms"><input class="off" type="checkbox" onclick="return works('styled')"><span>I agree</span></label>
        <my-box></my-box>
        <input id="find" placeholder="Filter" onkeyup="works('keys') && (hits.textContent = value.length + ' letters')"><span id="hits"></span>
        <div class="card"><h3>Tea</h3><button>Add</button></div><div class="card"><h3>Coffee</h3><button onclick="works('count') && badge.textContent++">Add</button></div><span id="badge">0</span>
        <ul id="fruit"><li>Pear<li>Apple<li>Fig</ul><button id="sort" onclick="works('sort') && fruit.append(...[...fruit.children].sort((a, b) => a.textContent.localeCompare(b.textContent)))">Sort</button>
        <button id="star" onclick="works('class') && classList.toggle('on')">Star</button>
        <a id="tag" href="javascript:;" onclick="works('chosen') && classList.toggle('checked')">Urgent</a>
        <button id="slow" onclick="setTimeout(() => works('late') && say('Report ready'), 3000)">Build</button>
        <div id="from" draggable="true">Task</div><div id="to" ondragover="event.preventDefault()" ondrop="works('drag') && say('Task moved')">Done</div>
        <div id="long" style="height: 100px; overflow: auto" onscroll="inner.textContent = 'Line ' + Math.round(scrollTop / 90); inner.style.top = scrollTop + 'px'"><div style="height: 3000px; position: relative"><div id="inner" style="position: absolute">Line 0</div></div></div>
        <script>customElements.define('my-box', class extends HTMLElement { constructor() { super();
          this.attachShadow({ mode: 'open' }).innerHTML = '<button>Save</button><p></p>';
          this.shadowRoot.firstChild.onclick = () => works('shadow') && this.shadowRoot.lastChild.append('Box saved') } })</script>`,
      ),
      outcomes: ['icon', 'styled', 'shadow', 'keys', 'count', 'sort', 'class', 'chosen', 'late', 'drag'],
      async drive({ call }) {
        await call('click', { selector: '#save' });
        const seen = await call('snapshot');
        await call('click', { ref: refIn(seen, 'I agree') });
        await call('click', { ref: refIn(await call('snapshot', { selector: 'my-box' }), 'Save', 'button') });
        await call('type', { selector: '#find', text: 'tea' });
        await call('click', { selector: '.card + .card button' });
        await call('click', { selector: '#sort' });
        await call('click', { selector: '#star' });
        await call('click', { selector: '#tag' });
        await call('click', { selector: '#slow' });
        await call('wait_for', { text: 'Report ready' });
        await call('drag', { selector: '#from', toSelector: '#to' });
        await call('scroll', { selector: '#long', untilText: 'Line 9' });
      },
    },

    storage: {
      url: page(
        'visit',
        `<h1>Visit</h1><script>works('stored') && say(localStorage.tour ? 'Tour seen' : 'First visit'); works('cookie') && document.cookie.includes('plan=') && say('Paid plan')</script>`,
      ),
      outcomes: ['stored', 'cookie'],
      async drive({ call }) {
        const reload = ['navigate', { action: 'reload' }];
        await call('batch', steps(['storage', { action: 'set', kind: 'local', name: 'tour', value: 'yes' }], reload));
        await call('batch', steps(['storage', { action: 'set', kind: 'cookie', name: 'plan', value: 'pro' }], reload));
        await call('batch', steps(['storage', { action: 'clear', force: true }], reload));
      },
    },

    keys: {
      url: page(
        'profile',
        `<h1>Profile</h1><label>Greeting <input id="greeting" value="Hello"></label><label>Bio <textarea id="bio">First\nand</textarea></label>
        <label>Code <input id="code" onkeyup="window.typed = value"></label>
        <div class="row">Old photo <button id="drop" onclick="say('Photo dropped')">Drop</button></div>
        <style>.row button { visibility: hidden } .row:hover button { visibility: visible }</style>
        <button id="keep">Keep</button><div style="height: 3000px"></div>
        <script>onload = () => import('${site.file(
          '/profile.js',
          `keep.onclick = (event) => works('kept') && say(['Kept', greeting.value, bio.value, window.typed, event.ctrlKey || event.metaKey].join(' '));
          addEventListener('keydown', (event) => event.key === 'k' && (event.ctrlKey || event.metaKey) && works('shortcut') && (event.preventDefault(), say('Palette open')))`,
        )}?ms=700')</script>`,
      ),
      outcomes: ['kept', 'shortcut'],
      async drive({ call }) {
        await call('wait_for');
        await call('press_key', { selector: '#keep', key: 'Mod+k' });
        await call('type', { selector: '#greeting', text: ' big world' });
        await call('press_key', { key: 'Control+Backspace' });
        await call('type', { selector: '#bio', text: ' second' });
        await call('type', { selector: '#code', text: 'abc' });
        await call('click', { selector: "getByRole('button', { name: 'Keep' })", modifiers: ['Mod'] });
        await call('click', { selector: '#drop' });
      },
    },

    messages: {
      url: page(
        'posts',
        `<nav>${Array.from({ length: 40 }, (_, index) => `<a href="#${index}">Section ${index}</a>`).join('')}</nav><h1>Posts</h1><div id="said"></div>
        <label>Title <input id="heading"></label><label><input type="checkbox"> Select Spring news</label><a id="bin" href="?binned">Bin it</a>
        <button id="signal" onclick="works('toast') && (said.textContent = 'Signal sent', setTimeout(() => (said.textContent = ''), 3000))">Signal</button>
        <label>Due <input id="due" readonly onclick="days.hidden = false"></label>
        <div id="days" hidden><p>Su</p><p>Mo</p><button onclick="works('day') && (due.value = '2031-05-17'); days.hidden = true">17</button></div>
        <script>if (location.search && works('binned')) said.textContent = 'One post was put in the bin'</script>`,
      ),
      outcomes: ['toast', 'day', 'binned'],
      async drive({ call }) {
        await call('type', { selector: '#heading', text: 'Spring news' });
        await call('click', { selector: '#signal' });
        await until('the message to fade', async () => !(await call('read_page')).includes('Signal sent'));
        await call('wait_for');
        await call('click', { selector: '#due' });
        await call('click', { selector: '#days button' });
        await call('click', { selector: '#bin' });
      },
    },

    script: {
      url: page(
        'list',
        `<h1>List</h1><label>Item <input id="item"></label><label><input type="checkbox"> Urgent</label>
        <button onclick="fetch('/text?ms=200').then(() => works('added') && add(item.value))">Add</button><ul id="list"></ul>
        <iframe title="Payment" src="${card}"></iframe>
        <button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange: () => works('list chooser') && say('List read') }).click()">Import</button>
        <script>var add = (name) => list.insertAdjacentHTML('beforeend', '<li><b>' + name + '</b> <button onclick="confirm(\\'Sure?\\') && parentNode.remove()">Drop</button></li>'); add('Tea'); add('Milk')</script>`,
      ),
      outcomes: ['added', 'frame', 'list chooser'],
      async drive({ call }, folder) {
        fs.writeFileSync(path.join(folder, 'list.txt'), 'Tea');
        const code = `
          const items = page.getByRole('listitem');
          await page.getByLabel('Item').fill('Jam');
          await page.getByLabel('Urgent').check();
          await page.getByRole('button', { name: 'Add' }).click();
          page.once('dialog', (dialog) => dialog.accept());
          await items.filter({ has: page.getByText('Milk') }).getByRole('button').click();
          await expect(items).toHaveText([/^Tea/i, 'Jam Drop']);
          await expect(items.nth(2)).toBeVisible({ visible: false });
          await page.frameLocator('iframe').getByText('Pay').click();
          await page.frames()[1].getByText('Card accepted').waitFor();
          await page.setViewportSize({ width: 700, height: 500 });
          await page.getByLabel('Item').focus();
          await page.keyboard.press('ControlOrMeta+a');
          await page.keyboard.type('Oil');
          await expect(page.getByLabel('Item')).toHaveValue('Oil');
          const chooser = page.waitForEvent('filechooser');
          await page.getByText('Import').click();
          await (await chooser).setFiles('list.txt');
          await expect(page.getByText('List read')).toBeVisible();
          await expect(page).toHaveURL('/list');
          return page.evaluate(() => document.title)`;
        await call('script', { code });
      },
    },

    'script-pages': {
      url: page('desk', `<button onclick="works('desk') && (this.textContent = 'Taken')">Take</button>`),
      outcomes: ['desk'],
      async drive({ call }) {
        const code = `
          for (const options of [{}, { identity: 'guest' }]) {
            const other = await page.context().newPage(options);
            await other.goto(page.url());
            await other.getByText('Take').click();
            await expect(other.getByRole('button')).toHaveText('Taken');
            await other.close();
          }
          expect(await page.innerText('button')).toBe('Take')`;
        await call('script', { code });
      },
    },

    'many-rows': {
      url: page(
        'many',
        `<h1>Customers</h1><table>${rows(Array.from({ length: 2000 }, (_, index) => `Customer ${index}`))}</table>`,
      ),
      outcomes: ['ship', 'delete'],
      async drive({ call }) {
        await call('click', { selector: 'tr:nth-child(18) button:first-child' });
        await call('click', { selector: 'tr:nth-child(1501) button:last-child' });
        await call('handle_dialog', { accept: true });
      },
    },
  };
}
