import { describe, expect, test } from 'vitest';
import { refIn, tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const NOTED = `onclick="note(event.isTrusted ? 'click' : 'fake')"`;
const frameOf = (html, host, style = '') => `<iframe style="${style}" src="${t.site.page(html, { host })}"></iframe>`;

async function clickNamed(html, name, args) {
  return t.call('click', { ref: refIn(await t.show(html), name), ...args });
}

describe('a click lands', () => {
  test.each([
    [
      'between sticky bars',
      `<div style="position:fixed;inset:0 0 45%;background:#ccc"></div><div style="position:fixed;inset:90% 0 0;background:#ccc"></div><p style="height:3000px"></p><button ${NOTED}>Go</button><p style="height:3000px"></p>`,
    ],
    [
      'inside nested scrollers',
      `<div style="height:150px;overflow:auto"><p style="height:900px"></p><div style="width:200px;overflow:auto"><button style="margin-left:1500px" ${NOTED}>Go</button></div></div>`,
    ],
    [
      'beside a sticky column',
      `<div style="width:400px;overflow:auto;display:flex"><p style="position:sticky;left:0;min-width:300px;background:#ccc">Name</p><button style="margin:0 1500px" ${NOTED}>Go</button></div>`,
    ],
    [
      'on a shape with an empty middle',
      `<svg><circle role=button aria-label=Go cx=50 cy=50 r=40 fill=none stroke=red stroke-width=4 ${NOTED} /></svg>`,
    ],
    [
      'on the uncovered part of an element',
      `<button style="width:300px;height:60px" ${NOTED}>Go</button><div style="position:absolute;top:0;left:60px;width:400px;height:99px"></div>`,
    ],
    [
      'in a closed shadow root',
      `<div></div><script>const root=one('div').attachShadow({mode:'closed'});root.innerHTML=\`<button ${NOTED}>Go</button>\`</script>`,
    ],
    [
      'on an element with only a listener',
      `<span>Go</span><script>one('span').addEventListener('pointerdown',()=>note('click'))</script>`,
    ],
    [
      'on a checkbox that is drawn by its label',
      `<input id=c type=checkbox hidden onchange="note('click')"><label for=c>Go</label>`,
    ],
    [
      'on a card, not on the button in its middle',
      `<div role=button aria-label=Go ${NOTED} style="padding:60px;width:60px"><button style="width:60px" onclick="event.stopPropagation();note('inner')">Other</button></div>`,
    ],
    [
      'after the element has slid into place',
      `<style>@keyframes in{from{translate:900px}}</style><button style="animation:in 2s" ${NOTED}>Go</button>`,
    ],
  ])('%s', async (_, html) => {
    await clickNamed(html, 'Go');
    expect(await t.seen()).toEqual(['click']);
  });

  test('through cross-site frames that are nested, scaled and turned', async () => {
    const inner = frameOf(
      `<p style="height:400px"></p><button onclick="say('landed')">Go</button>`,
      'b.example',
      'margin:30px;transform:rotate(12deg)',
    );
    const html = `<p style="height:1500px"></p>${frameOf(inner, 'localhost', 'width:600px;height:400px;transform:scale(.6);border:9px solid;padding:7px')}`;
    expect(await clickNamed(html, 'Go')).toContain('+ landed');
  });

  test('on a zoomed page', async () => {
    const page = await t.show(`<button style="margin:300px 0 0 400px;width:20px;padding:0" ${NOTED}>Go</button>`, {
      host: 'zoom.example',
    });
    await t.user.inWorker((tabId) => chrome.tabs.setZoom(tabId, 1.75), tabIdIn(page));
    await t.call('click', { ref: refIn(page, 'Go') });
    expect(await t.seen()).toEqual(['click']);
  });

  test('on a desktop page that a phone shows shrunk', async () => {
    await t.call('emulate', { mobile: true });
    await clickNamed(`<button style="margin:900px 0 0 800px" ${NOTED}>Go</button>`, 'Go');
    expect(await t.seen()).toEqual(['click']);
    await t.call('emulate', { reset: true });
  });

  test('although leaving a field moves the button under the pointer', async () => {
    await t.show(`<input onblur="one('p').style.height='80px'"><p></p><button ${NOTED}>Go</button>`);
    await t.call('type', { selector: 'input', text: 'x' });
    await t.call('click', { selector: 'button' });
    expect(await t.seen()).toEqual(['click']);
  });

  test("with no event that a mouse would not send, in the page and in another site's frame", async () => {
    const types = ['pointermove', 'mousemove', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
    const listening = `<button>Go</button><p></p><script>for (const type of ${JSON.stringify([...types, 'auxclick'])})
      addEventListener(type, () => document.querySelector('p').append(type, ' '), true)</script>`;
    const frame = t.site.page(listening, { host: 'other.test' });
    for (const [html, within] of [
      [listening, 'page'],
      [`<iframe src="${frame}"></iframe>`, "page.frameLocator('iframe')"],
    ]) {
      await t.show(html);
      const code = `await ${within}.locator('button').click(); return ${within}.locator('p').innerText()`;
      expect(await t.call('script', { code })).toContain(`"${types.join(' ')}"`);
    }
  });

  test('with a button, a count, modifiers and a point', async () => {
    await t.show(
      `<div id=pad style="margin:40px;height:99px" onmouseup="note(event.button,event.detail,event.shiftKey,event.offsetX,event.offsetY)">pad</div>`,
    );
    await t.call('click', { selector: '#pad', x: 10, y: 20, count: 2, modifiers: ['Shift'] });
    await t.call('click', { x: 68, y: 70, button: 'right' });
    expect(await t.seen()).toEqual(['0 1 true 10 20', '0 2 true 10 20', '2 1 false 20 30']);
  });
});

describe('a click is refused with its cause', () => {
  test.concurrent.each([
    [
      'covered',
      '<button>Go</button><div id=wall style="position:fixed;inset:0">Accept cookies</div>',
      /is covered by e\d+ .*Accept cookies.*#wall/,
    ],
    ['disabled', '<fieldset disabled><button>Go</button></fieldset>', /is disabled/],
    ['hidden', '<button hidden>Go</button>', /is hidden/],
    [
      'behind a modal dialog',
      '<button>Go</button><dialog aria-label=Sure>Sure?</dialog><script>one("dialog").showModal()</script>',
      /covered by e\d+ dialog "Sure"/,
    ],
    [
      'covered once the pointer comes',
      `<button onmouseover="one('div').hidden=false">Go</button><div hidden id=trap style="position:fixed;inset:0"></div>`,
      /covered by .*#trap/,
    ],
    ['not there', '<p>Nothing</p>', /Nothing matches the selector "button"/],
  ])('%s', async (_, html, cause) => {
    const agent = await t.browser.agent();
    await agent.call('open_tab', {
      url: t.site.page(`${html}<script>document.onclick=()=>note('click')</script>`),
      background: true,
    });
    expect(await agent.refused('click', { selector: 'button' })).toMatch(cause);
    expect(await agent.value('seen')).toEqual([]);
  });

  test('when the selector is invalid or ambiguous', async () => {
    await t.show('<button>One</button><button>Two</button><button hidden>Three</button>');
    expect(await t.refused('click', { selector: 'button:has-text(' })).toMatch(/not a valid selector/);
    expect(await t.refused('click', { selector: 'button' })).toMatch(
      /matches 2 visible.*\n {2}e\d+ button "One"\n {2}e\d+ button "Two"/,
    );
  });

  test('when the element now says something else, or was replaced', async () => {
    const page = await t.show(`<button ${NOTED}>Delete A</button><p><button>Save</button>`);
    await t.call('evaluate', { expression: `one('button').textContent = 'Delete B'; one('p').innerHTML += ''` });
    expect(await t.refused('click', { ref: refIn(page, 'Delete A') })).toMatch(
      /was button "Delete A" and is now e\d+ button "Delete B"/,
    );
    expect(await t.refused('click', { ref: refIn(page, 'Save') })).toMatch(
      /is gone.*There is now:\n {2}e\d+ button "Save"/,
    );
    expect(await t.seen()).toEqual([]);
    await t.show('<button>Save</button>');
    expect(await t.refused('click', { ref: refIn(page, 'Save') })).toMatch(/loaded another document/);
  });
});

describe('typing', () => {
  const field = 'one("input,textarea").value';

  test('appends, clears, and sends real keys for any script', async () => {
    await t.show(`<input value=old onkeydown="note(event.code,event.shiftKey,event.isTrusted)">`);
    await t.call('type', { selector: 'input', text: 'A1' });
    expect([await t.value(field), await t.seen()]).toEqual(['oldA1', ['KeyA true true', 'Digit1 false true']]);
    const reply = await t.call('type', { selector: 'input', text: 'Zoë مرحبا 日本 👩🏽‍🚀', clear: true });
    expect(await t.value(field)).toBe('Zoë مرحبا 日本 👩🏽‍🚀');
    expect(reply).not.toContain('differs');
  });

  test('lets the page see the clearing of an empty field', async () => {
    await t.show(`<input oninput="note('input')">`);
    await t.call('type', { selector: 'input', text: '', clear: true });
    expect(await t.seen()).toEqual(['input']);
  });

  test('keeps line breaks from submitting, and inserts long text at once', async () => {
    await t.show(`<textarea onkeydown="event.key==='Enter'&&note('sent')"></textarea>`);
    await t.call('type', { selector: 'textarea', text: 'one\r\ntwo' });
    await t.call('type', { text: 'x'.repeat(5000), submit: true });
    expect([await t.value(`${field}.slice(0, 9)`), await t.seen()]).toEqual(['one\ntwoxx', ['sent']]);
  });

  test.each([
    ['date', '2027-03-04'],
    ['time', '14:30'],
    ['range', '70'],
    ['color', '#3366ff'],
    ['number', '-1.5'],
    ['email', 'a@b.example'],
  ])('fills a %s field', async (type, text) => {
    await t.show(`<input type=${type} oninput="seen[0]=this.value">`);
    await t.call('type', { selector: 'input', text, clear: true });
    expect(await t.seen()).toEqual([text]);
  });

  test('says what the field holds when that differs, but not a password', async () => {
    await t.show('<input id=a maxlength=3><input id=b type=password maxlength=6>');
    expect(await t.call('type', { selector: '#a', text: 'abcdef' })).toContain('the field holds "abc"');
    const reply = await t.call('type', { selector: '#b', text: 'hunter22' });
    expect(reply).toMatch(/holds "\[secret-\d+\]"/);
    expect(reply).not.toContain('hunter');
  });

  test('is refused where it would do something else', async () => {
    await t.show('<button>Go</button><input type=date><input id=line>');
    expect(await t.refused('type', { text: 'a' })).toMatch(/Nothing has the focus/);
    expect(await t.refused('type', { selector: 'button', text: 'a b' })).toMatch(/not a text field/);
    expect(await t.refused('type', { selector: '[type=date]', text: 'tomorrow' })).toMatch(/like 2027-03-04/);
    expect(await t.refused('type', { selector: '#line', text: 'a\nb' })).toMatch(/holds one line/);
  });

  test('reaches a field in a cross-site frame', async () => {
    const page = await t.show(`<input autofocus>${frameOf('<input aria-label=Town>', 'localhost')}`);
    expect(await t.call('type', { ref: refIn(page, 'Town'), text: 'Oslo' })).toMatch(/textbox "Town" = "Oslo"/);
    expect(await t.call('type', { text: '!' })).toMatch(/= "Oslo!"/);
  });
});

describe('keys', () => {
  test('chords are taken in any letter case, and repeated', async () => {
    await t.show(`<script>onkeydown=(e)=>e.key==='Control'||note(e.key,e.keyCode,e.ctrlKey)</script>`);
    await t.call('press_key', { key: 'CTRL+K' });
    await t.call('press_key', { key: 'arrowdown', count: 2 });
    expect(await t.seen()).toEqual(['k 75 true', 'ArrowDown 40 false', 'ArrowDown 40 false']);
    expect(await t.refused('press_key', { key: 'hello' })).toMatch(/is not a key/);
  });

  test("copy and paste use the agent's own clipboard", async () => {
    await t.show(`<p>Order <b>A-17</b> is due</p><input onpaste="note(event.clipboardData.getData('text'))">`);
    await t.user.send('Browser.grantPermissions', { permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
    await t.value(`navigator.clipboard.writeText('mine').then(() => true)`);
    expect(await t.call('press_key', { key: 'Control+v', selector: 'input' })).toContain('your clipboard is empty');
    await t.call('click', { selector: 'p', selectText: 'A-17 is' });
    await t.call('press_key', { key: 'Control+c' });
    await t.call('press_key', { key: 'Control+v', selector: 'input' });
    expect([await t.value('one("input").value'), await t.seen()]).toEqual(['A-17 is', ['A-17 is']]);
    expect(await t.value('navigator.clipboard.readText()')).toBe('mine');
  });
});

describe('other actions', () => {
  test('hover shows what only CSS reveals', async () => {
    await t.show(
      '<style>nav a{display:none}nav:hover a{display:inline}</style><nav><button>Menu</button><a href=/x>Out</a></nav>',
    );
    expect(await t.call('hover', { selector: 'button' })).toMatch(/\+ e\d+ link "Out"/);
  });

  test('select_option chooses by label or value, and lists the choices otherwise', async () => {
    await t.show(
      `<select multiple onchange="note([...this.selectedOptions].map(o=>o.value))"><option value=s>Small<option value=m>Medium<option value=l>Large</select>`,
    );
    await t.call('select_option', { selector: 'select', values: ['Small', 'l'] });
    expect(await t.seen()).toEqual(['s,l']);
    expect(await t.refused('select_option', { selector: 'select', values: ['Huge'] })).toContain(
      '"Small", "Medium", "Large"',
    );
  });

  test('drag carries HTML drags to a target out of view', async () => {
    await t.show(
      `<p id=a draggable=true ondragstart="event.dataTransfer.setData('text','A')">Card</p><p id=b style="margin-top:2000px" ondragover="event.preventDefault()" ondrop="note(event.dataTransfer.getData('text'))">Lane</p>`,
    );
    await t.call('drag', { selector: '#a', toSelector: '#b' });
    expect(await t.seen()).toEqual(['A']);
  });

  test('drag draws along a path', async () => {
    await t.show(
      `<canvas style="margin:50px" onpointerdown="note(event.offsetX,event.offsetY)" onpointermove="if(event.buttons&&event.offsetX===100)seen[1]='corner'" onpointerup="note(event.offsetX,event.offsetY)"></canvas>`,
    );
    await t.call('drag', {
      selector: 'canvas',
      path: [
        { x: 10, y: 10 },
        { x: 100, y: 10 },
        { x: 90, y: 80 },
      ],
    });
    expect(await t.seen()).toEqual(['10 10', 'corner', '90 80']);
  });

  test('scroll moves the page, a pane or a wheel listener, and says where it stands', async () => {
    await t.show(
      `<div id=pane style="height:100px;overflow:auto"><p style="height:900px">a</p></div><canvas onwheel="event.preventDefault();note(event.deltaY)"></canvas><p style="height:3000px"></p><h2>End</h2>`,
    );
    expect(await t.call('scroll', { selector: '#pane', dy: 300 })).toMatch(/now scrolled 300 of/);
    await t.call('scroll', { selector: 'canvas', dy: 120 });
    expect(await t.seen()).toEqual(['120']);
    expect(await t.call('scroll', { dy: -50 })).toContain('it did not move');
    await t.call('scroll', { selector: 'h2' });
    expect(await t.value('scrollY')).toBeGreaterThan(2000);
  });

  test('batch runs steps in order with one report, and stops at the first failure', async () => {
    await t.show(`<input><button onclick="say('Hi '+one('input').value)">Go</button>`);
    const steps = [
      { tool: 'type', args: { selector: 'input', text: 'Ann' } },
      { tool: 'click', args: { selector: 'button' } },
      { tool: 'evaluate', args: { expression: '6*7' } },
    ];
    const reply = await t.call('batch', { steps });
    expect(reply).toMatch(/1\. typed.*\n2\. clicked.*\n3\. 42\nchanges:\n.*= "Ann"\n {2}\+ Hi Ann/);
    const failed = await t.refused('batch', {
      steps: [steps[1], { tool: 'evaluate', args: { expression: 'nope()' } }, steps[1]],
    });
    expect(failed).toMatch(/Step 2 of 3 \(evaluate\) failed; step 1 ran/);
    expect(await t.refused('batch', { steps: [steps[1], { tool: 'click', args: { count: 'x' } }] })).toMatch(
      /No step was run, because step 2/,
    );
    expect(await t.value('document.querySelectorAll("p").length')).toBe(2);
  });

  test('batch goes through a dialog and a navigation', async () => {
    const next = t.site.page('<h1>Next</h1><button>More</button>');
    await t.show(`<button onclick="confirm('Sure?')&&(location='${next}')">Go</button>`);
    const click = { tool: 'click', args: { selector: 'button' } };
    expect(await t.call('batch', { steps: [click, { tool: 'handle_dialog', args: { accept: true } }, click] })).toMatch(
      /3\. clicked e\d+ button "More"[\s\S]*heading "Next"/,
    );
  });
});
