// What a report says has changed: looks without text, order, redrawn elements, and the refs that go with them.
import { describe, expect, test } from 'vitest';
import { refIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { react } from '../support/site.ts';

const t = useBrowser();
const click = (selector) => t.call('click', { selector });
const NOTHING = /\nnothing changed on the page$/;
const ICON = (d) => `<svg width=12 height=12 aria-hidden=true><path d='${d}' stroke=black /></svg>`;

describe('a change without text', () => {
  test('is told with its element if it shows', async () => {
    await t.show(`<style>button svg{visibility:hidden} .on svg{visibility:visible} [data-state=b]+p::after{content:'';border:4px solid}
      .idle{cursor:wait} #other .unused{color:red}</style>
      <button id=tick onclick="classList.toggle('on')">${ICON('M0 6l4 4 8-9')}bug</button>
      <button id=state data-state=a onclick="dataset.state='b'">Mark</button><p>Row</p>
      <a href=# id=swap onclick="firstChild.outerHTML=other.innerHTML;return false">${ICON('M0 0l9 9')}Star</a><div id=other hidden>${ICON('M9 0l-9 9')}</div>
      <button id=move onclick="box.style.left='90px'">Move</button><div id=box style="position:absolute;top:200px;left:0;width:30px;height:30px;background:red"></div>
      <button id=none onclick="classList.add('idle','unused')">Idle</button>`);
    expect(await click('#tick')).toMatch(/~ e\d+ button "bug" looks different \(now \.on\)$/);
    expect(await click('#tick')).toMatch(/looks different \(no longer \.on\)$/);
    expect(await click('#state')).toMatch(/"Mark" looks different \(now data-state=b\)$/);
    expect(await click('#swap')).toMatch(/link "Star" looks different \(an icon or shape\)$/);
    expect(await click('#move')).toMatch(/#box moved or changed size, now @90,200 30x30$/);
    expect(await click('#none')).toMatch(NOTHING);
  });

  test('is not a hover, a focus ring or a ripple', async () => {
    await t.go(
      await t.site.app(
        react(`import { Button, TextField } from '@mui/material';
        const App = () => <><style>{'.lit{color:red}'}</style><TextField id="field" defaultValue="a" /><Button id="go">Go</Button>
          <p id="row" onMouseOver={(e) => e.target.classList.add('lit')}>Row</p></>`),
      ),
    );
    for (const selector of ['#field', '#go', '#go', '#row']) expect(await click(selector)).toMatch(NOTHING);
  });

  test('needs no second call though a ripple is still fading', async () => {
    await t.go(
      await t.site.app(
        react(`import { Button } from '@mui/material';
        const App = () => <><Button id="go" onClick={() => one('p').append('${'Sent. '.repeat(20)}')}>Go</Button><p /></>`),
      ),
    );
    expect(await click('#go')).toMatch(/(?:settled|shown) in[\s\S]*Sent/);
  });

  test('on a canvas is told, or said to be unknown', async () => {
    await t.show(`<canvas id=flat></canvas><canvas id=handed hidden></canvas><button id=none>Idle</button>
      <button id=draw onclick="flat.getContext('2d').fillRect(0,0,9,9)">Draw</button>
      <button id=hand onclick="handed.hidden=false;handed.transferControlToOffscreen()">Hand over</button>`);
    expect(await click('#draw')).toMatch(/~ e\d+ canvas.* was drawn on; take a screenshot/);
    expect(await click('#none')).toMatch(NOTHING);
    await click('#hand');
    expect(await click('#none')).toMatch(/#handed.* may have been drawn on/);
  });

  test('may be a scroll or a selection, but not the scroll to the element', async () => {
    await t.show(`<p>Word</p><div style="height:3000px"></div><button id=none>Idle</button>
      <button id=up onclick="window.scrollTo(0,40)">Up</button><button id=all onclick="getSelection().selectAllChildren(document.querySelector('p'))">All</button>`);
    expect(await click('#none')).toMatch(NOTHING);
    expect(await click('#up')).toMatch(/~ the page scrolled 40 of \d+ px$/);
    expect(await click('#all')).toMatch(/selected: "Word"$/);
  });
});

describe('lists', () => {
  const FILLER = `<p>${'Some other text. '.repeat(60)}</p>`;

  test('a redrawn element has its new ref, and equal lines are not reported as reordered', async () => {
    await t.show(`${FILLER}<div id=list></div><button id=go onclick="draw('BC')">Go</button>
      <script>var draw=names=>list.innerHTML=[...names].map(n=>'<p>'+n+'</p><button onclick=note(1)>Delete</button>').join('');draw('ABC')</script>`);
    const reply = await click('#go');
    expect(reply).not.toMatch(/moved|order/);
    await t.call('click', { ref: /redrawn: (e\d+) button "Delete"/.exec(reply)[1] });
    expect(await t.seen()).toEqual(['1']);
  });

  test('a new order, many equal changes and many removals are each told briefly', async () => {
    const rows = Array.from({ length: 20 }, (_, n) => `<p><input type=checkbox aria-label=R${n}></p>`).join('');
    await t.show(`${FILLER}<div id=list>${rows}</div><button id=one onclick="list.append(list.firstChild)">One</button>
      <button id=turn onclick="list.append(...[...list.children].reverse())">Turn</button>
      <button id=all onclick="for(const box of list.querySelectorAll('input'))box.checked=true">All</button><button id=drop onclick="list.remove()">Drop</button>`);
    expect(await click('#one')).toMatch(/changes:\n {2}moved: e\d+ checkbox "R0", now after e\d+ "R19"$/);
    expect(await click('#turn')).toMatch(/changes:\n {2}new order: e\d+ "R0", e\d+ "R19", .* "R1"$/);
    expect(await click('#all')).toMatch(/"R18" checked\n {2}… 17 more like it$/);
    expect(await click('#drop')).toMatch(/… 16 more lines removed$/);
  });
});

test('of a long value, the part that changed is shown', async () => {
  const text = Array.from({ length: 200 }, (_, n) => `this is line number ${n + 1}`).join('\n');
  await t.show(
    `<textarea id=area>${text}</textarea><button onclick="area.value=area.value.replace('150','one fifty')">Go</button>`,
  );
  expect(await click('button')).toMatch(/= "[^"]{0,80}number one fifty[^"]{0,30}" \(lines 14\d to 151 of 200\)$/);
});

test('typed text counts as a change, even in an editor that keeps redrawing by itself', async () => {
  await t.show(`<div><textarea id=keys style="opacity:0;width:1px" oninput="draw()"></textarea><div id=view></div></div>
    <script>var draw=()=>view.textContent='code '+keys.value;draw()</script>`);
  await t.call('evaluate', { expression: `keys.focus();setInterval(draw,20);pause(200)` });
  expect(await t.call('type', { text: 'x' })).toMatch(/\n {2}~ code x/);
});

describe('refs', () => {
  test('work when only the role has changed', async () => {
    const page = await t.show(`<div role=button onclick="note(role);role='option'">archive</div>`);
    for (let n = 0; n < 2; n++) await t.call('click', { ref: refIn(page, 'archive'), show: 'nothing' });
    expect(await t.seen()).toEqual(['button', 'option']);
  });

  test('of a field without a name lead to its successor', async () => {
    const page = await t.show('<input type=number id=price><input type=number id=count>');
    await t.go(await t.value('location.href'));
    expect(await t.refused('type', { ref: /e\d+(?= spinbutton)/.exec(page)[0], text: '2' })).toMatch(
      /There is now:\n {2}e\d+ spinbutton #price$/,
    );
  });

  test.each(['open', 'closed'])('go to new elements that only listen, in %s shadow roots too', async (mode) => {
    await t.show(`<div id=host></div><button onclick="add(document.body,'Light');add(root,'Dark')">Go</button>
      <script>var root=host.attachShadow({mode:'${mode}'}),add=(to,text)=>{const p=document.createElement('p');p.textContent=text;p.addEventListener('click',()=>{});to.append(p)}</script>`);
    expect(await click('button')).toMatch(/clickable "Dark"[\s\S]*clickable "Light"/);
  });
});

test('listeners are found in a page that was there before the agent, also those of an element that comes later', async () => {
  const url = t.site.page(`<button onclick="document.body.append(kept);add('Made')">Go</button>
    <script>var make=text=>{const p=document.createElement('p');p.textContent=text;p.addEventListener('click',()=>{});return p},
    add=text=>document.body.append(make(text)),kept=make('Kept');add('Old')</script>`);
  const tabId = await t.user.opens(url);
  expect(await t.call('snapshot', { tabId })).toContain('clickable "Old"');
  expect(await click('button')).toMatch(/clickable "Kept"\n.*clickable "Made"/);
});
