import { describe, expect, test } from 'vitest';
import { refIn, tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { lastWait } from '../support/last-wait.ts';
import { react } from '../support/site.ts';

const t = useBrowser();
const onGo = (handler, before = '') =>
  `<button>Go</button><script>${before};one('button').onclick=async()=>{${handler}}</script>`;
const DONE = "say('Outcome')";
const BUSY = `const clock=document.body.appendChild(document.createElement('div'));setInterval(()=>clock.textContent=Date.now(),30);
(function draw(){requestAnimationFrame(draw)})();(async()=>{for(;;){await fetch('/text?say=poll&ms=20');await pause(60)}})()`;

const PATTERNS = {
  'chained timers': () => onGo(`await pause(150);await pause(150);${DONE}`),
  'fetch, then XHR': () =>
    onGo(
      `await fetch('/text?ms=100');const x=new XMLHttpRequest;x.open('GET','/text?ms=200');x.onload=()=>{${DONE}};x.send()`,
    ),
  'a streamed body': () => {
    const url = t.site.route('/stream', (_, response) => {
      response.writeHead(200, { 'content-type': 'application/x-ndjson' }).write('1\n');
      setTimeout(() => response.end('2\n'), 300);
    });
    return onGo(`for await (const _ of (await fetch('${url}')).body);${DONE}`);
  },
  'server-sent events': () => {
    const url = t.site.route('/events', (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
      setTimeout(() => response.write('data: last\n\n'), 300);
    });
    return onGo(
      `const source=new EventSource('${url}');source.onmessage=({data})=>{if(data==='last'){source.close();${DONE}}}`,
    );
  },
  'a transition': () =>
    onGo(
      `one('b').ontransitionend=()=>${DONE};one('b').style.opacity=1`,
      `document.write('<b style="opacity:.1;transition:opacity .3s">x</b>')`,
    ),
  'a view transition': () => onGo(`document.startViewTransition(()=>${DONE})`),
  'a worker': () =>
    onGo(
      'worker.postMessage(1)',
      `const worker=new Worker('${t.site.file('/worker.js', 'onmessage=()=>setTimeout(()=>postMessage(1),200)')}');worker.onmessage=()=>${DONE}`,
    ),
  'an open socket': () =>
    onGo('socket.send(1)', `const socket=new WebSocket('ws://'+location.host);socket.onmessage=()=>${DONE}`),
  'a new socket': () =>
    onGo(
      `const socket=new WebSocket('ws://'+location.host);socket.onopen=()=>socket.send(1);socket.onmessage=()=>${DONE}`,
    ),
  'a lazy module': () => onGo(`await import('${t.site.file('/lazy.js', '')}?ms=200');await pause(50);${DONE}`),
  'an intersection observer': () =>
    onGo(`new IntersectionObserver(()=>fetch('/text?ms=100').then(()=>${DONE})).observe(one('button'))`),
  'a cross-site frame': () => {
    const frame = t.site.page(`<script>onmessage=()=>setTimeout(()=>parent.postMessage(1,'*'),200)</script>`, {
      host: 'localhost',
    });
    return `<iframe src="${frame}"></iframe>${onGo(`frames[0].postMessage(1,'*')`, `onmessage=()=>${DONE}`)}`;
  },
  'a new frame': () =>
    onGo(
      `document.body.append(Object.assign(document.createElement('iframe'),{src:'${t.site.page(`<script>pause(100).then(()=>${DONE})</script>`, { host: 'localhost' })}?ms=100'}))`,
    ),
  'a late redirect to a page that renders itself': () =>
    onGo(
      `await pause(100);location='/redirect?to=${t.site.page(`<script>fetch('/text?ms=200').then(()=>${DONE})</script>`, { host: 'localhost' })}'`,
    ),
  'a poll for a result': () =>
    onGo(
      `let turns=0;const poll=setInterval(async()=>{await fetch('/text');if(++turns===4){clearInterval(poll);${DONE}}},100)`,
    ),
  IndexedDB: () => onGo(`indexedDB.open('db'+Math.random()).onsuccess=()=>${DONE}`),
  'a timer function that a library took early': () =>
    onGo(`early(()=>${DONE},300)`, 'const early=setTimeout.bind(window)'),
  'a busy page': () => onGo(`await fetch('/text?ms=300');${DONE}`, BUSY),
};

describe.each(['the agent', 'the user'])('on a page that %s opened, the reply shows the outcome of', (opener) => {
  test.each(Object.keys(PATTERNS))('%s', async (name) => {
    const url = t.site.page(PATTERNS[name]());
    const page =
      opener === 'the agent'
        ? await t.call('open_tab', { url, background: true })
        : await t.call('snapshot', { tabId: await t.user.opens(url) });
    const reply = await t.call('click', { ref: refIn(page, 'Go') });
    await t.call('close_tab', { tabId: tabIdIn(page) });
    expect(reply).toContain('Outcome');
    // A socket stays open, and a poll from before the agent came cannot be told from one that the click began.
    const mayStayOpen = name.endsWith('socket') || (name === 'a busy page' && opener === 'the user');
    expect(reply).toMatch(mayStayOpen ? /(?:settled|shown) in/ : /settled in/);
  });
});

describe.concurrent('slow work', () => {
  const clickGo = async (html) => {
    const agent = await t.browser.agent();
    await agent.call('open_tab', { url: t.site.page(html), background: true });
    return agent.call('click', { selector: 'button' });
  };
  const waitedFor = async (reply) => (await lastWait(t.user, tabIdIn(reply))).waitedFor;
  const pushed = () => {
    let stream;
    const events = t.site.route('/pushes', (_, response) => {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      stream.write(':\n\n');
    });
    const order = t.site.route('/order', (_, response) =>
      response.end(() => setTimeout(() => stream.write('data: 1\n\n'), 300)),
    );
    return onGo(`fetch('${order}',{method:'POST'})`, `new EventSource('${events}').onmessage=()=>${DONE}`);
  };
  const sharedWorker = () =>
    t.site.file('/shared.js', 'onconnect=({ports:[port]})=>port.onmessage=()=>setTimeout(()=>port.postMessage(1),250)');

  test.each([
    ['a long timer, while nothing has changed', () => onGo(`await pause(1400);${DONE}`)],
    [
      'a long timer, while only a look has changed',
      () => onGo(`one('button').style.color='red';await pause(1200);${DONE}`),
    ],
    ['a long timer, while the button is disabled', () => onGo(`one('button').disabled=true;await pause(1400);${DONE}`)],
    [
      'a slow poll, while the page says so',
      () => onGo(`say('Queued…');const poll=setInterval(()=>{clearInterval(poll);one('p').remove();${DONE}},1000)`),
    ],
    [
      'a long timer, while a picture says that work goes on',
      () =>
        onGo(
          `document.body.insertAdjacentHTML('beforeend','<p role=img aria-label="Läuft…">*</p>');await pause(1600);${DONE}`,
        ),
    ],
    [
      'unknown work, while a spinner shows',
      () =>
        onGo(`one('button').ariaBusy=true;AbortSignal.timeout(400).onabort=()=>{one('button').ariaBusy=false;${DONE}}`),
    ],
    [
      'a loop that shows its progress',
      () => onGo(`for(let n=0;n<22;n++){await pause(100);one('button').textContent=n}${DONE}`),
    ],
    [
      'a picture that is preloaded',
      () => onGo(`const image=new Image;image.onload=image.onerror=()=>${DONE};image.src='/text?ms=600'`),
    ],
    [
      'a shared worker',
      () =>
        onGo('port.postMessage(1)', `const {port}=new SharedWorker('${sharedWorker()}');port.onmessage=()=>${DONE}`),
    ],
  ])('is waited for: %s', async (_, page) => {
    expect(await clickGo(page())).toMatch(/settled in[\s\S]*Outcome/);
  });

  test('is waited for: an outcome that the server pushes', async () => {
    expect(await clickGo(pushed())).toMatch(/shown in[\s\S]*still open: a socket[\s\S]*Outcome/);
  });

  test("is named, not waited for, once there is an outcome, such as a toast's dismissal", async () => {
    const reply = await clickGo(
      onGo(`say('Saved');one('button').disabled=true;setTimeout(()=>one('p').remove(),5000)`),
    );
    expect(reply).toMatch(/shown in \d+ ms\nstill open: a timer of 5000 ms\n[\s\S]*\+ Saved/);
    expect(await waitedFor(reply)).not.toContain('timer');
  });

  test('is waited for by a bare wait_for', async () => {
    const agent = await t.browser.agent();
    const url = t.site.page(onGo(`say('Queued');setTimeout(()=>${DONE},3000)`));
    await agent.call('open_tab', { url, background: true });
    expect(await agent.call('click', { selector: 'button' })).toMatch(/shown in.*\nstill open: a timer of 3000 ms/);
    expect(await agent.call('wait_for')).toMatch(/settled in[\s\S]*\+ Outcome/);
  });

  test('takes a changed count for an outcome, and a few words for a note', async () => {
    const afterText = (text) =>
      clickGo(
        onGo(
          `one('i').textContent='${text}';setTimeout(()=>${DONE},750)`,
          `document.write('<div><i>1 item</i></div>')`,
        ),
      );
    expect(await waitedFor(await afterText('2 item'))).not.toContain('timer');
    expect(await afterText('Adding')).toMatch(/settled in[\s\S]*Outcome/);
  });

  test('includes the end of an entrance', async () => {
    const reply = await clickGo(
      onGo(`document.body.insertAdjacentHTML('beforeend','<div role=dialog>Saved</div>');
      await document.body.lastChild.animate({opacity:[0,1],translate:['0 40px','0 0']},1200).finished;${DONE}`),
    );
    expect(reply).toMatch(/settled in[\s\S]*Saved[\s\S]*Outcome/);
  });

  test('after typing, includes a debounce however much the keys have shown', async () => {
    const agent = await t.browser.agent();
    const url = t.site.page(`<input oninput="say('${'Matches '.repeat(10)}');setTimeout(()=>${DONE},700)">`);
    await agent.call('open_tab', { url, background: true });
    expect(await agent.call('type', { selector: 'input', text: 'a' })).toMatch(/settled in[\s\S]*Outcome/);
  });

  test("does not include the bar that counts a toast's time down", async () => {
    const toast = '<div role=alert>Saved<div role=progressbar style="height:4px;animation:down 9s"></div></div>';
    const reply = await clickGo(
      `<style>@keyframes down{to{width:0}}</style>${onGo(`document.body.insertAdjacentHTML('beforeend','${toast}')`)}`,
    );
    expect(reply).toMatch(/settled in[\s\S]*Saved/);
  });

  test('is told without each step of a counter or a growing text', async () => {
    const reply = await clickGo(
      onGo(`const box=document.body.appendChild(document.createElement('div'));
      for(let step=1;step<5;step++){box.textContent='Working '+step;await pause(50)}
      for(const end of ['',' and',' and on']){box.innerHTML='<p>This answer goes on for a while'+end+'</p>';await pause(50)}`),
    );
    expect(reply).toContain('+ This answer goes on for a while and on');
    expect(reply.match(/came and went: .*/g).join()).toMatch(/^came and went: Working \d$/);
  });

  test('is followed through bursts on a socket', async () => {
    const reply = await clickGo(
      onGo(
        'socket.send(1)',
        `let turns=0;const socket=new WebSocket('ws://'+location.host);
        socket.onmessage=()=>{say(++turns<4?'A long line of output that is more than a note, number '+turns:'Outcome');if(turns<4)socket.send(1)}`,
      ),
    );
    expect(reply).toMatch(/shown in[\s\S]*Outcome/);
  });

  test('is unfinished while a silent socket has a progress bar that is not full', async () => {
    const bar = `one('button').insertAdjacentHTML('afterend','<progress value=1 max=9></progress>')`;
    const reply = await clickGo(
      onGo('socket.send(1)', `const socket=new WebSocket('ws://'+location.host);socket.onmessage=()=>${bar}`),
    );
    expect(reply).toMatch(/unfinished.*\nstill running: .*socket/);
  });

  test("does not include a shared worker's script, whose end the tab never hears", async () => {
    expect(await clickGo(onGo(`new SharedWorker('${sharedWorker()}');${DONE}`))).toMatch(/settled in[\s\S]*Outcome/);
  });

  test("includes a shared worker's greeting, on a page that shows nothing without it", async () => {
    const worker = t.site.file('/greeting.js', 'onconnect=({ports:[port]})=>setTimeout(()=>port.postMessage(1),200)');
    const agent = await t.browser.agent();
    const url = t.site.page(`<script>new SharedWorker('${worker}').port.onmessage=()=>${DONE}</script>`);
    expect(await agent.call('open_tab', { url, background: true })).toContain('Outcome');
  });

  test.each([
    ['a spinner', '<i style="animation-name:turn"></i>', true],
    ['a skeleton', '<i style="width:200px"></i>', true],
    ['three dots', '<i></i><i></i><i></i>', true],
    ['the dot of a live badge', '<i></i>Live', false],
  ])('is told from a status by what moves: %s', async (_, sign, isBusy) => {
    const style = `<style>i{display:inline-block;width:20px;height:12px;animation:fade 1s infinite}
      @keyframes fade{to{opacity:.5}}@keyframes turn{to{transform:rotate(1turn)}}</style>`;
    const reply = await clickGo(
      `${style}<template>${sign}</template>${onGo(`say('Row');one('p').append(one('template').content)`)}`,
    );
    expect(reply).toMatch(isBusy ? /still running: whatever the page shows as busy/ : /settled in/);
  });

  test('does not include a blinking caret', async () => {
    const reply = await clickGo(onGo(`setInterval(()=>one('button').style.opacity^=1,500);${DONE}`));
    expect(reply).toMatch(/shown in.*\nstill open: a timer every 500 ms[\s\S]*Outcome/);
    expect(await waitedFor(reply)).not.toContain('loop');
  });
});

describe('with real libraries', () => {
  test('React Query behind a Suspense boundary', async () => {
    await t.go(
      await t.site.app(
        react(`import { QueryClient, QueryClientProvider, useSuspenseQuery } from '@tanstack/react-query';
      const client = new QueryClient();
      const Data = () => <p>{useSuspenseQuery({ queryKey: [1], queryFn: () => fetch('/text?say=Outcome&ms=100').then((r) => r.text()) }).data}</p>;
      function App() { const [on, set] = React.useState(false);
        return <QueryClientProvider client={client}><button onClick={() => set(true)}>Go</button>{on && <React.Suspense fallback="Loading"><Data /></React.Suspense>}</QueryClientProvider> }`),
      ),
    );
    expect(await t.call('click', { selector: 'button' })).toMatch(/\+ Outcome[\s\S]*came and went: Loading/);
  });

  test('a React countdown that draws nothing is not waited for, and a counter that does is', async () => {
    const appWith = (shown, ms) =>
      t.site.app(
        react(`function Toast({ ms }) { const [left, set] = React.useState(ms);
        React.useEffect(() => { const end = Date.now() + ms;
          (function turn() { set(Math.max(0, end - Date.now())); if (Date.now() < end) requestAnimationFrame(turn) })() }, []);
        React.useEffect(() => {}, [left]);
        return <p>{left ? ${shown} : 'Over'}</p> }
      function App() { const [on, set] = React.useState(false);
        return <><button onClick={() => set(true)}>Go</button>{on && <Toast ms={${ms}} />}</> }`),
      );
    await t.go(await appWith("'Saved'", 60_000));
    expect(await t.call('click', { selector: 'button' })).toMatch(/shown in.*\nstill open: an animation loop\n/);
    await t.go(await appWith('left', 1300));
    expect(await t.call('click', { selector: 'button' })).toMatch(/settled in[\s\S]*\+ Over/);
  });

  test('an RxJS debounce', async () => {
    const source = `import { fromEvent, debounceTime, switchMap } from 'rxjs';
      fromEvent(one('input'), 'input').pipe(debounceTime(300), switchMap((e) => fetch('/text?say=for-' + e.target.value).then((r) => r.text()))).subscribe(say)`;
    await t.go(await t.site.app(source, '<input>'));
    expect(await t.call('type', { selector: 'input', text: 'abc' })).toContain('+ for-abc');
  });

  test('jQuery effects and htmx swaps', async () => {
    await t.show(`<script src="/npm/jquery/dist/jquery.min.js"></script><script src="/npm/htmx.org/dist/htmx.min.js"></script>
      <button id=a onclick="$('b').fadeOut(400,()=>say('Faded'))">A</button><b>old</b><button id=b hx-get="/text?say=Swapped&ms=100" hx-swap="afterend">B</button>`);
    expect(await t.call('click', { selector: '#a' })).toContain('+ Faded');
    expect(await t.call('click', { selector: '#b' })).toContain('Swapped');
  });
});

describe('the report', () => {
  test('marks what came, changed and went, and nothing else', async () => {
    await t.show(
      `<h1>Cart</h1><p id=old>Old</p>${onGo(`one('#old').remove();one('button').disabled=true;document.body.insertAdjacentHTML('beforeend','<a href=/x>Next</a>')`)}`,
    );
    expect(await t.call('click', { selector: 'button' })).toMatch(
      /\nchanges:\n {2}~ e\d+ button "Go" disabled\n {2}\+ e\d+ link "Next"\n {2}- Old$/,
    );
  });

  test('says when nothing changed, and obeys show', async () => {
    await t.show(`<h1>Title</h1>${onGo('')}`);
    expect(await t.call('click', { selector: 'button' })).toMatch(/nothing changed on the page$/);
    expect(await t.call('click', { selector: 'button', show: 'page' })).toContain('heading "Title"');
    expect(await t.call('click', { selector: 'button', show: 'nothing' })).toMatch(/settled in \d+ ms$/);
  });

  test('keeps a clock and a poll apart from the outcome', async () => {
    await t.show(onGo(`await pause(200);${DONE}`, BUSY));
    await t.call('evaluate', { expression: 'pause(400)' });
    const reply = await t.call('click', { selector: 'button' });
    expect(reply).toMatch(/changes:\n {2}\+ Outcome\n {2}changing by itself/);
    expect(reply).not.toMatch(/poll|came and went/);
  });

  test('leaves out a time-out, and names a request that outlasts the wait', async () => {
    await t.show(onGo(`setTimeout(()=>say('Late'),60000);${DONE}`));
    expect(await t.call('click', { selector: 'button' })).toMatch(/settled in.*\nchanges:/);
    await t.show(onGo(`await fetch('/hang')`));
    expect(await t.call('click', { selector: 'button' })).toMatch(
      /stopped waiting after[\s\S]*GET \/hang pending\nstill running: request r\d+/,
    );
  });

  test('shows a dialog, which holds up other calls until it is answered', async () => {
    await t.show(onGo(`const name=prompt('Name?','Ann');await pause(100);say('Hello '+name)`));
    expect(await t.call('click', { selector: 'button' })).toContain('dialog open: prompt "Name?" = "Ann"');
    for (const tool of ['snapshot', 'screenshot'])
      expect(await t.refused(tool)).toMatch(/A dialog is open: prompt "Name\?"/);
    expect(await t.call('handle_dialog', { accept: true, text: 'Bo' })).toContain('+ Hello Bo');
    expect(await t.refused('handle_dialog', { accept: true })).toMatch(/No dialog is open/);
  });

  test('names a new tab, a download with its path, and a file chooser', async () => {
    const popup = t.site.page('<title>Help</title>');
    await t.show(
      `<a id=tab target=_blank href="${popup}">Help</a><a id=file href="${t.site.file('/report.csv', 'a,b', { 'content-disposition': 'attachment' })}">Get</a><input type=file>`,
    );
    expect(await t.call('click', { selector: '#tab' })).toMatch(new RegExp(`opened tab \\d+ ".*" ${popup}`));
    expect(await t.call('click', { selector: '#file' })).toMatch(/downloaded "\/.*report\.csv" \(3 bytes\)/);
    expect(await t.call('click', { selector: 'input' })).toContain('upload_file');
  });

  test('wait_for follows text, selectors and addresses across documents', async () => {
    const next = t.site.page(
      `<p id=spinner>Wait</p><script>setTimeout(()=>{one('#spinner').remove();say('Ready')},1300)</script>`,
      { pathname: '/arrived' },
    );
    await t.show('<p>First</p>');
    await t.call('evaluate', { expression: `void setTimeout(() => location = '${next}?ms=200', 100)` });
    await t.call('wait_for', { url: '/arrived' });
    expect(await t.call('wait_for', { selector: '#spinner', gone: true })).toContain('Ready');
    await t.call('wait_for', { text: 'ready' });
    await t.call('wait_for');
    expect(await t.refused('wait_for', { text: 'Never', timeoutMs: 100 })).toMatch(
      /Gave up after 100 ms of waiting for text "Never"/,
    );
  });
});
