// What snapshot and read_page show of pages that are built as real apps are.
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const body = (reply) =>
  reply
    .slice(reply.search(/^(?:page|text|markdown|links)\b.*:$/m))
    .split('\n')
    .slice(1)
    .map((line) =>
      line
        .slice(2)
        .replace(/\be\d+ /g, '')
        .trimEnd(),
    )
    .join('\n');
const shown = async (html) => body(await t.show(html));
const read = async (format) => body(await t.call('read_page', { format }));
const ICON = '<svg width=16 height=16 aria-hidden=true><use href="#trash" /></svg>';

describe('screen order', () => {
  test('holds for placed, transformed and reordered siblings, in every format and after a move', async () => {
    const link = (name, style) => `<div id=${name} style="${style}"><a href=/${name}>${name}</a></div>`;
    await t.show(`<style>.list{position:relative;height:60px}.list>*{position:absolute}</style>
      <div class=list>${link('b', 'top:20px')}${link('c', 'transform:translateY(40px)')}${link('a', 'top:0')}</div>
      <div style="display:flex">${link('e', 'order:2')}${link('d', '')}</div>`);
    const order = (text) => text.match(/(?<![\w/])[a-e]\b/g).join('');
    for (const format of ['text', 'markdown', 'links']) expect(order(await read(format))).toBe('abcde');
    await t.call('evaluate', { expression: `document.styleSheets[0].insertRule('#a{top:50px!important}')` });
    expect(order(body(await t.call('snapshot')))).toBe('bcade');
  });

  test('joins the rows of a grid with pinned columns, and keeps values in their columns', async () => {
    const row = (index, cells) =>
      `<div role=row aria-rowindex=${index}>${cells.map(([column, text]) => `<div role=gridcell aria-colindex=${column}>${text}</div>`).join('')}</div>`;
    const page = await shown(`<style>[role=grid],[role=row]{display:flex}</style><div role=grid>
      <div>${row(1, [[1, 'Id']])}${row(2, [[1, '7']])}</div>
      <div>${row(2, [
        [3, 'Bo'],
        [2, ''],
      ])}${row(1, [
        [2, 'Sum'],
        [3, 'Name'],
      ])}</div></div>
      <table><tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e<tr><td colspan=2>f<td>${ICON}</table>`);
    expect(page).toBe('grid\n Id | Sum | Name\n 7 | | Bo\ntable\n a | b | c\n | d | e\n f | | img ("trash")');
    expect(await read('text')).toContain('Id\tSum\tName\n7\t\tBo');
    expect(await read('markdown')).toMatch(/Id \| Sum \| Name[\s|]+7 \| +\| Bo/);
  });

  test('holds where a grid lays its pinned cells over hidden ones', async () => {
    const cell = (column, text, more = '') => `<td role=gridcell aria-colindex=${column} ${more}>${text}`;
    const table = (cells) =>
      `<table role=presentation style="position:absolute;top:0">${[1, 2].map((row) => `<tr role=row aria-rowindex=${row}>${cells(row)}`).join('')}</table>`;
    const page = await shown(
      `<div role=grid style="height:60px">${table((row) => cell(1, row, 'style=visibility:hidden') + cell(2, `Item${row}`))}${table((row) => cell(1, row))}</div>`,
    );
    expect(page).toBe('grid\n 1 | Item1\n 2 | Item2');
    expect(await read('text')).toBe('1\tItem1\n2\tItem2');
  });
});

test('neither a copy that is only measured nor a line with a listener poses as a control', async () => {
  expect(
    await shown(`<div aria-hidden=true style="position:absolute;width:1px;height:1px;overflow:hidden"><button>Tab</button></div>
    <button>Tab</button><div class=border style="height:2px;background:blue" onmousedown="1"></div>`),
  ).toBe('button "Tab"');
});

test('a field takes the label of the box around it, and a picker that fends off autofill is no password', async () => {
  expect(
    await shown(`<span aria-label="Select row"><input type=checkbox>${ICON}</span>
    <input role=combobox aria-label=City autocomplete=new-password value=Lisbon>`),
  ).toBe('checkbox "Select row"\ncombobox "City" = "Lisbon"');
});

test('buttons and the links of a flex row are not run together', async () => {
  await t.show(
    '<p><button>Save</button><button>Undo</button></p><p style="display:flex"><span>One</span><span>Two</span></p>',
  );
  for (const format of ['text', 'markdown']) expect(await read(format)).toMatch(/Save Undo\s+One\sTwo/);
});

test('code keeps its indentation and blank lines', async () => {
  const code = 'if (a) {\n    b(1,  2);\n\n}';
  const lines = code.split('\n').map((line) => `<div><span>${line.replaceAll(' ', '&nbsp;')}</span></div>`);
  for (const html of [
    `<pre>${code}</pre>`,
    `<style>#e div{height:18px}</style><div id=e style="font-family:monospace">${lines.join('')}</div>`,
  ]) {
    expect(await shown(html)).toBe(code);
    expect(await read('text')).toBe(code);
    expect(await read('markdown')).toContain(code);
  }
  const editor = await t.site.app(
    `import { EditorView } from 'codemirror'; new EditorView({ doc: ${JSON.stringify(code)}, parent: document.body })`,
  );
  expect(await t.go(editor)).toContain(JSON.stringify(code));
});

describe('controls', () => {
  test('get the best name to be had', async () => {
    expect(
      await shown(`<button>${ICON}</button><button data-bs-original-title=Copy>${ICON}</button>
      <button><i class="fa fa-plus"></i></button><button><svg aria-hidden=true><title>Undo</title></svg></button>
      <div role=menu tabindex=0>${ICON}</div><div role=tab>Notes<span aria-hidden=true onclick="">${ICON}</span></div>
      <div><label>Town</label><input></div><label for=s>Vendor</label><select id=s hidden></select><span role=combobox>Acme</span>
      <button>Down&shy;load&#x200b;s</button>`),
    ).toBe(`button ("trash")
button "Copy"
button .fa-plus
button "Undo"
menu ("trash")
tab "Notes"
 clickable ("trash")
Town
textbox "Town"
Vendor
combobox "Vendor" = "Acme"
button "Downloads"`);
    expect(await t.call('snapshot', { find: 'down\u00adloads' })).toContain('button "Downloads"');
  });

  test('show what can be done with them', async () => {
    expect(
      await shown(`<input type=range aria-label=Zoom min=1 max=5 step=0.5 value=2><div role=menuitem aria-haspopup=menu>Share</div>
      <div role=option draggable=true>Card</div><p style="cursor:grab">Handle</p><canvas></canvas><div id=c aria-label=Code style="width:0;overflow:hidden"></div>
      <iframe srcdoc="<body onload=&quot;document.designMode='on'&quot;>Draft"></iframe><script>c.editContext=new EditContext()</script>`),
    ).toBe(`slider "Zoom" = "2" range 1 to 5 step 0.5
menuitem "Share" submenu
option "Card" draggable
draggable "Handle"
canvas 300x150 (drawn: see it with screenshot, click it by x and y)
textbox "Code"
iframe
 textbox = "Draft"`);
  });

  test('include the rows of a list that handles their clicks, and nothing inert or folded', async () => {
    expect(
      await shown(`<ul id=l><li>One<div>now</div><li>Two</ul><div id=d><div><ul><li>Prose</ul><p>a<p>b<p>c</div></div><div inert><button>Behind</button></div>
      <div style="height:0;overflow:hidden;border:1px solid"><button>Folded</button></div><div hidden=until-found>Later</div>
      <div style="position:absolute;scale:0"><button>Shrunk</button></div><p style="opacity:0">Faded</p>
      <script>for(const each of [l,d])each.addEventListener('click',()=>{})</script>`),
    ).toBe('clickable "One" shows "now"\nclickable "Two"\nProse\na\nb\nc\nBehind\n(transparent) Faded');
  });

  test('are shown in a frame of the same origin, and a lazy frame says that it waits', async () => {
    const frame = t.site.page(`<button>Pay</button><script>one('button').addEventListener('click',()=>{})</script>`);
    const page = await shown(
      `<iframe src="${frame}"></iframe><iframe loading=lazy src="${frame}?" style="display:block;margin-top:20000px"></iframe>`,
    );
    expect(page).toBe('iframe\n button "Pay"\niframe not loaded until it is scrolled to');
  });

  test("survive fields that are named like their form's properties", async () => {
    const names = `children getAttribute hasAttribute matches role ariaLabel checkVisibility attributes classList nextSibling
      getBoundingClientRect querySelector parentElement firstElementChild textContent append localName editContext id`;
    const fields = names.split(/\s+/).map((name) => `<input type=hidden name=${name}>`);
    const page = await shown(
      `<form style="position:relative;overflow:hidden" onclick="">${fields.join('')}<button>Go</button></form><p>End</p>`,
    );
    expect(page).toBe('button "Go"\nEnd');
    for (const format of ['text', 'markdown', 'html'])
      expect(await t.call('read_page', { format })).toMatch(/Go[\s\S]*End/);
  });
});

test('a long run of marks is folded, and a snapshot of its holder or find gets it back', async () => {
  const squares = Array.from(
    { length: 100 },
    (_, day) => `<rect x=${day * 3} width=2 height=9 onclick="" aria-label="Day ${day}" />`,
  );
  const page = await t.show(
    `<svg>${squares.join('')}</svg><button style="background:#00f;border-radius:50%">Go</button>`,
  );
  const [, ref] = /"Day 1"\n.*98 more like these; a snapshot of (e\d+) lists them/.exec(page);
  expect((await t.call('snapshot', { ref })).match(/clickable "Day/g)).toHaveLength(100);
  expect(await t.call('snapshot', { find: 'Day 77' })).toContain('clickable "Day 77"');
  expect(await t.call('snapshot', { boxes: true })).toMatch(
    /"Day 0" rect fill [\s\S]*98 more[\s\S]*"Go" fill rgb\(0, 0, 255\) round @/,
  );
});

test('words that CSS draws are read far down a large page, from nested, scoped and later rules', async () => {
  await t.show(`<style>.price{&::after{content:" EUR"}} .note::before{content:attr(data-n) ": "}</style>
    ${'<p><i>filler</i></p>'.repeat(2000)}<p class=price>12<p class=note data-n=Note>mind<p class=late><b>it</b>`);
  const found = async (find) => t.call('snapshot', { find });
  expect(await found('12')).toContain('12 EUR');
  expect(await found('mind')).toContain('Note: mind');
  const rule = `@scope (.late) { :scope > b:empty::before { content: "Scoped" } }`;
  await t.call('evaluate', {
    expression: `document.styleSheets[0].insertRule('${rule}'); one('.late b').textContent = ''`,
  });
  expect(await found('Scoped')).toContain('Scoped');
});

test('a text longer than one reading is counted, and paged through whole', async () => {
  const lines = Array.from({ length: 1500 }, (_, index) => `Line ${index} ${'of words '.repeat(11).trim()}`);
  await t.show(`${lines.map((line) => `<p>${line}</p>`).join('')}<p hidden>${'x'.repeat(90_000)}</p>`);
  const whole = lines.join('\n');
  let text = '';
  for (let offset = 0; offset !== undefined; ) {
    const reply = await t.call('read_page', { offset });
    const [note = '', more = 0, next] =
      /\n… (?:about )?(\d+) more characters; go on with offset: (\d+)$/.exec(reply) ?? [];
    text += reply.slice(reply.indexOf('text:\n  ') + 8, reply.length - note.length).replaceAll('\n  ', '\n');
    expect((text.length + Number(more)) / whole.length).toBeCloseTo(1, 1);
    offset = next && Number(next);
  }
  expect(text).toBe(whole);
});
