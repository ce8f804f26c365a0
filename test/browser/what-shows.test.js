// A reply shows what a person would see: nothing that is parked or only spoken, and states that have no words.
import { describe, expect, test } from 'vitest';
import { refIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const body = (reply) =>
  reply
    .slice(reply.search(/^(?:page|changes|text|markdown)\b.*:$/m))
    .split('\n')
    .slice(1)
    .map((line) => line.slice(2).replace(/\be\d+ /g, ''))
    .join('\n');
const shown = async (html) => body(await t.show(html));
const clicked = async (selector) => body(await t.call('click', { selector }));
const FILLER = `<p>${'Words that stay as they are. '.repeat(30)}</p>`;
const SPOKEN = 'position:absolute;width:1px;height:1px;overflow:hidden';
const dot = (color) => `<span style="display:inline-block;width:12px;height:12px;background:${color}"></span>`;

describe('what cannot be seen', () => {
  test('is left out where no scrolling leads to it, and kept where some does', async () => {
    const page =
      await shown(`<div style="position:fixed;top:0;right:0">Bar<p style="position:absolute;left:200%">Tray</p></div>
      <div style="position:relative;height:40px;overflow:auto"><div style="position:relative;height:2000px;overflow:hidden">
        <p style="position:absolute;translate:0 -5000px">Spare row</p><p style="position:absolute;top:1900px">Last row</p></div></div>
      <div style="position:relative;height:200px;overflow:hidden"><div style="position:absolute;left:100%;width:200px;height:100%">Drawer</div></div>
      <div style="display:flex;flex-direction:column-reverse;height:40px;overflow:auto"><div style="flex:none;position:relative;height:3000px"><p style="position:absolute">Old message</p></div></div>`);
    expect(page.replace(/^scroller.*\n /gm, '')).toBe('Bar\nLast row\nOld message');
    expect(body(await t.call('read_page'))).toBe('Bar\nLast row\nOld message');
  });

  test('includes announcements for screen readers, but not the words for an icon', async () => {
    expect(
      await shown(`<p aria-live=polite style="${SPOKEN}">3 results</p><h2 style="${SPOKEN}">Filters</h2>
      <button>${dot('gray')}<span style="${SPOKEN}">Close</span></button><table><tr><td>Build<td>${dot('gray')}<span style="${SPOKEN}">Queued</span></table>
      <label><input type=checkbox style="${SPOKEN}">Notify</label>`),
    ).toBe('button "Close"\ntable\n Build | Queued\ncheckbox "Notify"');
  });

  test("a row's actions that need a hover are marked, and can be clicked at once", async () => {
    const page =
      await t.show(`<style>.far{position:relative;left:-2000em} li:hover .far{left:0} li i{visibility:hidden} li:hover i{visibility:visible}</style>
      <ul style="margin-top:99px"><li>Draft <span class=far><button onclick=note('rename')>Rename</button> | <button>Share</button></span>
      <li>Sent <i><button id=bin onclick=note('bin')>Bin</button></i></ul>`);
    expect(body(page)).toBe('Draft\nbutton "Rename" on hover\nbutton "Share" on hover\nSent');
    await t.call('click', { ref: refIn(page, 'Rename') });
    expect(await clicked('#bin')).toContain('button "Share" on hover');
    expect(await t.seen()).toEqual(['rename', 'bin']);
  });

  test('a cover over the middle of what was clicked is named', async () => {
    await t.show(
      `<button style="height:40px" onclick=note('paged')>Next</button><div style="position:fixed;inset:0 0 auto;height:36px;opacity:0">Bulk bar</div>`,
    );
    expect(await t.call('click', { selector: 'button' })).toMatch(
      /middle is covered by e\d+ text "Bulk bar" transparent/,
    );
    expect(await t.seen()).toEqual(['paged']);
  });

  test.each(['column', 'column-reverse'])('older lines that a %s loads at its top are scrolled to', async (flow) => {
    await t.show(`<div id=chat style="display:flex;flex-direction:${flow};height:200px;overflow:auto"></div><script>
      var left=4,older=()=>{const [top,height]=[chat.scrollTop,chat.scrollHeight];
        chat.insertAdjacentHTML('${flow === 'column' ? 'afterbegin' : 'beforeend'}','<p style="flex:0 0 400px">Day '+left--);if(top>=0)chat.scrollTop=top+chat.scrollHeight-height};
      older();
      chat.onscroll=()=>{const top=${flow === 'column' ? '0' : 'chat.clientHeight-chat.scrollHeight'};if(left&&chat.scrollTop<=top+1)fetch('/text').then(older)}</script>`);
    expect(await t.call('scroll', { selector: '#chat', untilText: 'Day 1' })).toMatch(/found:\n.*Day 1/);
  });

  test('a document without any element reads as empty', async () => {
    await t.show('<button onclick="document.open()">Wipe</button>');
    await t.call('click', { selector: 'button' });
    expect(await t.call('snapshot')).toContain('the page is empty');
    expect(await t.call('read_page')).toContain('no visible text');
  });
});

describe('a change', () => {
  test('of a number is shown with its label, and a removed number is not taken for a label', async () => {
    await t.show(`<dl><dt>Region<dd id=a>north</dl><div><div><div id=b>7</div><div>Open</div></div><div><div>9</div><div>Closed</div></div></div>
      <div id=c><p>3<p>return x<p>4<p>end</div>${FILLER}
      <button onclick="a.textContent='south';b.textContent=8;c.innerHTML='<p>Suites<p>4'">Go</button>`);
    expect(await clicked('button')).toMatch(/^~ Region: south\n~ Open: 8\n\+ Suites\n\+ 4\n- 3\n/);
  });

  test('in a long row leaves out the controls that stay, and a dialog goes in one line', async () => {
    await t.show(`<table><tr><td>Lamp<td><button>Add this article to the shopping list</button><td><a href=#s>Acme</a>
      <td><button>Compare this article with the others</button><td><input type=checkbox aria-label=Sold></table>${FILLER}
      <dialog open aria-label=Tip style="margin-top:200px"><p>One<p>Two</p><button id=ok onclick=parentNode.close()>OK</button></dialog>`);
    expect(await clicked('input')).toBe('~ Lamp | … | Acme | … | checkbox "Sold" checked');
    expect(await clicked('#ok')).toMatch(/^- dialog "Tip"\n… 3 more lines removed/);
  });

  test('of theme or look is not hidden by a text that changes with it', async () => {
    await t.show(`<style>.on{font-weight:bold}</style><p id=tip>Pin it</p>${FILLER}<button id=pin onclick="tip.remove();className='on'">Pin</button>
      <button id=night onclick="document.body.style.background='oklch(0.2 0 0)';textContent='Day'">Night</button>`);
    expect(await clicked('#pin')).toBe('- Pin it\n~ button "Pin" looks different (now .on)');
    expect(await clicked('#night')).toBe('~ button "Day"\n~ the page turned dark');
  });

  test('that stays is listed as added, even where the page has loaded in stages before', async () => {
    await t.show(
      `<div id=pane></div>${FILLER}<button onclick="pane.innerHTML='<a href=#a>Ann</a>';pause(80).then(()=>pane.innerHTML='<p>Ann Lee</p>')">Go</button>`,
    );
    await t.call('evaluate', {
      expression: 'for (const n of [1, 2, 3]) { pane.textContent = n; await 0; await pause(0) } await pause(900)',
    });
    const reply = await clicked('button');
    expect(reply).toContain('+ Ann Lee');
    expect(reply).not.toMatch(/came and went|by itself/);
  });
});

describe('without words', () => {
  test('a state is told by its icon, colour or class', async () => {
    expect(
      await shown(`<style>.day:hover{cursor:pointer}</style><ul><li>${dot('crimson')} lint<li>${dot('green')} build<li style="color:red">deploy<li>docs</ul>
      <table><tr><td class=day>1<td class="day active">2<td>${dot('orange')}<td>${dot('red')} sync</table>`),
    ).toBe(`listitem "lint" red icon
listitem "build" green icon
listitem "deploy" in red
docs
table
 cell "1" | cell "2" active | img yellow icon | img red icon sync`);
  });

  test('a control is named by a tooltip or its own label, and never by a utility class', async () => {
    const form = '<label for=who>Owner</label><div><input id=who></div>';
    expect(
      await shown(`<style>.flex{display:flex}.items-center{align-items:center}.trash{color:gray}</style>
      <div><button>${dot('gray')}</button><div style="position:absolute;display:none">Duplicate</div></div>
      <button class="flex items-center md:p-2 trash"></button><dialog>${form}</dialog><div>${form}</div>
      <div role=menuitem aria-current=true><button>Today</button></div>
      <div role=option style="height:9px;background:#00f"></div><label><input type=radio hidden><img src=/se.png width=9 height=9></label>`),
    ).toBe(`button "Duplicate"
button .trash
textbox "Owner"
button "Today" current
option ("rgb(0, 0, 255)")
radio ("se.png")`);
  });
});

describe('editors', () => {
  test('a placeholder is no value', async () => {
    expect(
      await shown(`<style>.hint::before{content:'Say more'}</style><div contenteditable class=hint></div>
      <div contenteditable><span contenteditable=false style="pointer-events:none">Reply</span></div>`),
    ).toBe('textbox .hint shows "Say more"\ntextbox shows "Reply"');
  });

  test('one that draws its lines and selection itself is one field, whose text can be selected', async () => {
    const script = (path) => `<script src="/npm/codemirror-5/${path}"></script>`;
    const page =
      await t.show(`<link rel=stylesheet href=/npm/codemirror-5/lib/codemirror.css>${script('lib/codemirror.js')}
      <script>var editor=CodeMirror(document.body,{lineNumbers:true,value:'if (a) {\\n\\n  pay(250);\\n}'})</script>`);
    expect(body(page)).toBe('textbox = "if (a) {\\n\\n  pay(250);\\n}"');
    await t.call('click', { ref: /e\d+(?= textbox)/.exec(page)[0], selectText: '250' });
    expect(await t.call('type', { text: '9' })).toContain('pay(9);');
  });

  test('code that is cut into spans keeps its indentation', async () => {
    await t.show(`<div style="display:flex;white-space:pre;font-family:monospace"><span>  </span><span>one</span><span>()</span></div>
      <div><span>&nbsp;</span><span>&nbsp;</span><span>two()</span></div><pre>end\n  <a href=#three>three</a></pre>`);
    expect(body(await t.call('read_page'))).toBe('  one()\n  two()\nend\n  three');
    expect(body(await t.call('snapshot'))).toBe('  one()\n  two()\nend\n  link "three"');
  });
});
