// Editors, terminals, runs of keys, the agent's clipboard, and the smaller kinds of input.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { react } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const CODE = 'if (a) {\n    b("c", [1]);\n}\nend';
const values = () => t.value('[...document.querySelectorAll("input")].map(({ value }) => value).join()');

/** Draws its text apart from the element that takes the keys, and closes a typed bracket. */
const drawnEditor = (input, setUp) =>
  t.site.page(`<div id=root style="position:relative;height:150px">${input}<pre style="position:absolute;inset:0;margin:0">old</pre></div>
  <script>let all=false;const keys=one('#keys'),text=()=>one('pre').textContent,
  put=(more)=>{if(!window.locked)one('pre').textContent=(all?'':text())+more;all=false},typed=(key)=>put(key==='('?'()':key);
  keys.onkeydown=(e)=>{if(e.ctrlKey)all=e.key==='a';if(e.key==='Backspace')put('')};
  keys.onpaste=(e)=>{e.preventDefault();put(e.clipboardData.getData('text/plain'))};${setUp}</script>`);
const HIDDEN = 'id=keys style="position:absolute;z-index:-1;width:1px;height:1px"';
const EDITORS = {
  'a hidden textarea': () =>
    drawnEditor(`<textarea ${HIDDEN}></textarea>`, `keys.oninput=(e)=>{typed(e.data);keys.value=''}`),
  'an EditContext': () =>
    drawnEditor(
      `<div tabindex=0 ${HIDDEN}></div>`,
      `(keys.editContext=new EditContext()).ontextupdate=(e)=>typed(e.text)`,
    ),
  CodeMirror: () =>
    t.site.app(`import { EditorView, basicSetup } from 'codemirror';
      const view = new EditorView({ doc: 'old', extensions: basicSetup, parent: one('#root') }); window.text = () => view.state.doc.toString()`),
  'an editable frame': () =>
    t.site.page(`<div id=root><iframe srcdoc="<body contenteditable style='white-space:pre'>old"></iframe></div>
      <script>text=()=>frames[0].document.body.innerText</script>`),
};

describe('editors', () => {
  test.each(Object.keys(EDITORS))('with %s hold exactly what was typed', async (kind) => {
    await t.go(await EDITORS[kind]());
    for (const [args, held] of [
      [{ text: ' f(x' }, 'old f(x'],
      [{ text: CODE, clear: true }, CODE],
    ]) {
      expect(await t.call('type', { selector: '#root', ...args })).toMatch(/settled in \d+ ms\n/);
      expect(await t.value('text()')).toBe(held);
    }
  });

  test('are listed as a field when their input lies in a box without height', async () => {
    const held =
      '<div style="overflow:hidden;position:relative;width:3px;height:0"><textarea id=keys></textarea></div>';
    expect(await t.go(drawnEditor(held, ''))).toMatch(/e\d+ textbox/);
  });

  test('are reached through their drawn text, and one that takes nothing is pointed out', async () => {
    await t.go(EDITORS['a hidden textarea']());
    await t.value('locked = true');
    expect(await t.call('type', { selector: 'pre', text: 'new' })).toContain('does not show the text');
  });
});

test('a terminal gets its command and its chords as keys, and nothing else', async () => {
  await t.show(
    `<div><textarea aria-multiline=false style="opacity:0" onkeydown="event.key=='Control'||note(event.keyCode);event.preventDefault()"></textarea></div>`,
  );
  expect(await t.call('type', { selector: 'div', text: 'ls', submit: true })).toMatch(/settled in \d+ ms\n/);
  await t.call('press_key', { key: 'Control+c' });
  expect(await t.seen()).toEqual(['76', '83', '13', '67']);
  expect(await t.refused('type', { text: 'ls', clear: true })).toContain('Leave clear out');
});

describe('typed keys', () => {
  const TEXT = 'The quick brown fox, twice: aa bb. '.repeat(2);

  test('arrive in order, each as a key', async () => {
    await t.show(`<input onkeydown="note(event.key)">`);
    await t.call('type', { selector: 'input', text: TEXT });
    expect([await values(), await t.seen()]).toEqual([TEXT, [...TEXT]]);
  });

  test('wait for a field whose state is set later', async () => {
    await t.go(
      await t.site.app(
        react(`function App() { const [value, set] = React.useState('');
          return <input value={value} onChange={({ target: { value } }) => value.length < 3 ? set(value) : setTimeout(() => set(value))} /> }`),
      ),
    );
    expect(await t.call('type', { selector: 'input', text: 'abcdefg' })).toContain('typed 7 characters');
    expect(await values()).toBe('abcdefg');
  });

  test('do not follow the focus into a frame', async () => {
    await t.show(
      `<input oninput="this.value.length==3&&frames[0].other.focus()"><iframe srcdoc="<input id=other>"></iframe>`,
    );
    expect(await t.refused('type', { selector: 'input[oninput]', text: 'abcdefg' })).toContain('typed 3 of 7');
    expect(await t.value('frames[0].other.value')).toBe('');
  });

  test('end at a dialog', async () => {
    await t.show(`<input oninput="this.value.length==3&&alert('Stop')">`);
    const reply = await t.call('type', { selector: 'input', text: 'abcdefg' });
    await t.call('handle_dialog', { accept: true });
    expect([/typed (\d) of 7/.exec(reply)?.[1], await values()]).toEqual(['3', 'abc']);
  });

  test.each(['maxlength=1', 'style="width:30px"'])('fill boxes with %s that pass the focus on late', async (limit) => {
    await t.show(`<input ${limit} oninput="setTimeout(()=>this.nextSibling?.focus(),60)">`.repeat(4));
    expect(await t.call('type', { selector: 'input:first-of-type', text: '4821' })).not.toContain('differs');
    expect(await values()).toBe('4,8,2,1');
  });
});

describe("a page's Copy button", () => {
  const PAGE = (copy) =>
    `<button onclick="${copy}">Copy</button><textarea>link</textarea><input onpaste="note(event.isTrusted)">`;
  const system = () => t.value('navigator.clipboard.readText()');

  test.each([
    `navigator.clipboard.writeText('link')`,
    `navigator.clipboard.write([new ClipboardItem({'text/plain':'link'})])`,
    `one('textarea').select();document.execCommand('copy')`,
  ])("fills the agent's clipboard and not the user's: %s", async (copy) => {
    await t.user.send('Browser.grantPermissions', { permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
    await t.show(PAGE(copy));
    await t.value(`navigator.clipboard.writeText('mine').then(() => true)`);
    expect(await t.call('click', { selector: 'button' })).toContain('copied 4 characters');
    for (const key of ['Control+v', 'Shift+Insert', 'Control+a', 'Control+x', 'Control+Shift+v'])
      await t.call('press_key', { selector: 'input', key });
    expect([await values(), await t.seen(), await system()]).toEqual(['linklink', Array(3).fill('false'), 'mine']);
  });

  test("stays the user's when they click it during an action", async () => {
    const url = t.site.page(
      `${PAGE(`navigator.clipboard.writeText('theirs')`)}<a href=# onclick="note(1);fetch('/text?ms=800')">Go</a>`,
    );
    await t.go(url);
    const clicking = t.call('click', { selector: 'a' });
    await until('the click', () => t.user.evaluate(url, 'seen.length'));
    await t.user.clicks(url, 'button');
    expect(await clicking).not.toContain('copied');
    expect(await system()).toBe('theirs');
  });
});

test('a key comes with its code, its side of the keyboard and the state of Shift', async () => {
  await t.show('<script>onkeydown=(e)=>note(e.code,e.location,e.shiftKey)</script>');
  for (const key of ['Shift', 'ShiftRight+Numpad1', 'MediaStop']) await t.call('press_key', { key });
  expect(await t.seen()).toEqual(['ShiftLeft 1 true', 'ShiftRight 2 true', 'Numpad1 3 true', 'MediaStop 0 false']);
});

test('select_option waits for its option, and a click on one points to it', async () => {
  await t.show('<p><select disabled><option>Pick</select>');
  await t.value(
    `setTimeout(() => one('p').innerHTML = '<select onchange="note(value)"><option>Pick<option id=b>Bergen</select>', 300)`,
  );
  await t.call('select_option', { selector: 'select', values: 'Bergen' });
  expect(await t.seen()).toEqual(['Bergen']);
  expect(await t.refused('click', { selector: '#b' })).toContain('select_option');
});

test('input reaches a caption that ignores the pointer, a link with no box, and an off-screen control', async () => {
  await t.show(`<button onclick="note('caption')"><span style="pointer-events:none">Save</span></button>
    <p style="margin:99px"><a href=# style="display:contents" onclick="note('point')">Details</a></p>
    <div tabindex=0 style="position:absolute;left:-1px;top:-1px;width:1px;height:1px" onkeyup="note('switch')"></div>`);
  await t.call('click', { selector: 'span' });
  await t.call('click', { selector: 'a', x: 6, y: 6 });
  await t.call('press_key', { selector: 'div', key: 'Enter' });
  expect(await t.seen()).toEqual(['caption', 'point', 'switch']);
});

test('uploads keep their dates and paths, and a system picker is named', async () => {
  const folder = scratch();
  fs.mkdirSync(path.join(folder, 'album/inner'), { recursive: true });
  for (const name of ['album/inner/one.txt', 'album/.env', 'other.txt']) fs.writeFileSync(path.join(folder, name), 'x');
  fs.symlinkSync(path.join(folder, 'other.txt'), path.join(folder, 'album/link.txt'));
  fs.utimesSync(path.join(folder, 'album/inner/one.txt'), 1000, 1000);
  await t.user.sets({ uploadFolders: [folder] });
  await t.show(`<input type=file webkitdirectory onchange="for(const file of files)note(file.webkitRelativePath,file.lastModified)">
    <button id=a onclick="one('input').click()">Folder</button><button id=b onclick="showOpenFilePicker().catch(()=>{})">Open</button>`);
  for (const selector of ['input', '#a']) await t.call('upload_file', { selector, paths: 'album' });
  expect(await t.seen()).toEqual(Array(2).fill('album/inner/one.txt 1000000'));
  expect(await t.refused('upload_file', { selector: 'input', paths: 'other.txt' })).toContain('takes a folder');
  expect(await t.refused('upload_file', { selector: '#b', paths: 'other.txt' })).toContain("system's file picker");
});

test('thousands of lines go into a text area as they are, as one edit that can be undone', async () => {
  const text = '  <b>a</b> &amp;\tline 😀\n\n'.repeat(2000);
  await t.show('<textarea oninput="seen.push(event.isTrusted)">first</textarea>', {
    headers: { 'content-security-policy': "require-trusted-types-for 'script'" },
  });
  expect(await t.call('type', { selector: 'textarea', text })).toMatch(/settled/);
  expect(await t.value(`one('textarea').value === ${JSON.stringify(`first${text}`)} && seen`)).toEqual([true]);
  await t.call('press_key', { key: 'Control+z' });
  expect(await t.value(`one('textarea').value`)).toBe('first');
});

test('a field that drops typed letters gets a hint about delayMs, unless its maxlength dropped them', async () => {
  const typeInto = async (attributes) => {
    await t.show(`<input ${attributes}>`);
    return t.call('type', { selector: 'input', text: 'Cyrus' });
  };
  expect(await typeInto(`oninput="setTimeout(()=>this.value='Cyr',100)"`)).toMatch(/holds "Cyr".*delayMs/);
  expect(await typeInto('maxlength=3')).toMatch(/holds "Cyr", which differs from what was typed$/m);
});
