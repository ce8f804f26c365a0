// Real component libraries: their widgets can be worked, and our snapshot agrees with Chrome's accessibility tree.
import { describe, expect, test } from 'vitest';
import { refIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { react } from '../support/site.ts';

const t = useBrowser();

const GALLERIES = {
  MUI: () =>
    t.site.app(
      react(`import * as M from '@mui/material';
    function App() { const [open, setOpen] = React.useState(false); return <>
      <M.Typography variant="h2">Account</M.Typography><M.TextField label="Full name" helperText="As on your card" />
      <M.FormControlLabel control={<M.Checkbox onChange={() => note('checked')} />} label="Remember me" /><M.FormControlLabel control={<M.Switch />} label="Dark mode" />
      <M.RadioGroup aria-label="Plan"><M.FormControlLabel value="a" control={<M.Radio />} label="Free" /></M.RadioGroup>
      <M.Slider aria-label="Volume" defaultValue={30} sx={{ width: 200 }} /><M.Tabs value={0}><M.Tab label="One" /><M.Tab label="Two" /></M.Tabs>
      <M.TextField select label="Size" defaultValue="s" onChange={(e) => note(e.target.value)}><M.MenuItem value="s">Small</M.MenuItem><M.MenuItem value="l">Large</M.MenuItem></M.TextField>
      <M.Autocomplete options={['Oslo', 'Osaka', 'Lima']} onChange={(_, v) => note(v)} renderInput={(p) => <M.TextField {...p} label="City" />} />
      <M.Pagination count={3} /><M.Link href="/help">Help</M.Link><M.Button onClick={() => setOpen(true)}>Delete</M.Button>
      <M.Dialog open={open}><M.DialogTitle>Really?</M.DialogTitle><M.Button onClick={() => setOpen(false)}>Keep it</M.Button></M.Dialog></> }`),
    ),
  Radix: () =>
    t.site.app(
      react(`import { Accordion as A, Checkbox, DropdownMenu as D, Switch, Tabs, Tooltip as T } from 'radix-ui';
    const App = () => <><label><Checkbox.Root style={{ width: 20, height: 20 }} /> Agree</label><Switch.Root aria-label="Wifi">o</Switch.Root>
      <Tabs.Root defaultValue="a"><Tabs.List><Tabs.Trigger value="a">Info</Tabs.Trigger><Tabs.Trigger value="b">Log</Tabs.Trigger></Tabs.List><Tabs.Content value="a">About us</Tabs.Content></Tabs.Root>
      <A.Root type="single"><A.Item value="a"><A.Header><A.Trigger>Shipping</A.Trigger></A.Header><A.Content>Two days</A.Content></A.Item></A.Root>
      <T.Provider><T.Root><T.Trigger>Why</T.Trigger><T.Content>Because</T.Content></T.Root></T.Provider>
      <D.Root><D.Trigger>Actions</D.Trigger><D.Portal><D.Content><D.Item onSelect={() => note('renamed')}>Rename</D.Item></D.Content></D.Portal></D.Root></>`),
    ),
  Shoelace: () =>
    t.site.app(
      `import '@shoelace-style/shoelace/dist/shoelace.js'`,
      `<link rel=stylesheet href="/npm/@shoelace-style/shoelace/dist/themes/light.css"><sl-input label="Email"></sl-input><sl-checkbox>Subscribe</sl-checkbox><sl-switch>Alerts</sl-switch>
      <sl-select label="Fruit"><sl-option value=a>Apple</sl-option><sl-option value=p>Pear</sl-option></sl-select><sl-details summary="More">Hidden words</sl-details><sl-button>Send</sl-button>`,
    ),
  Bootstrap: () =>
    t.site.page(`<link rel=stylesheet href="/npm/bootstrap/dist/css/bootstrap.min.css"><script src="/npm/bootstrap/dist/js/bootstrap.bundle.min.js"></script>
      <nav class=navbar><a class=navbar-brand href=/>Brand</a></nav><h1>Orders</h1><div class=form-floating><input class=form-control id=q placeholder=x><label for=q>Query</label></div>
      <input type=checkbox class=btn-check id=c><label class=btn for=c>Bold</label><select class=form-select aria-label=Sort><option>Newest</select>
      <button class="btn btn-primary" data-bs-toggle=modal data-bs-target=#m>Edit<span class=visually-hidden> order</span></button>
      <div class="modal fade" id=m tabindex=-1><div class=modal-dialog><div class=modal-content>Editing<button class=btn-close data-bs-dismiss=modal aria-label=Close></button></div></div></div>`),
};

describe("the snapshot has every control and text of Chrome's accessibility tree", () => {
  const ROLES = /^(?:button|link|textbox|searchbox|combobox|checkbox|radio|switch|slider|tab|heading)$/;

  test.each(Object.keys(GALLERIES))('%s', async (library) => {
    const url = await GALLERIES[library]();
    await t.go(url);
    // Chrome applies text-transform to names.
    const snapshot = (await t.call('snapshot')).toLowerCase();
    const { nodes } = await t.user.within(url, (send) => send('Accessibility.getFullAXTree'));
    const shown = nodes
      .filter(({ ignored }) => !ignored)
      .map(({ role, name }) => ({ role: role.value, name: name?.value.trim().toLowerCase() ?? '' }));
    const controls = shown.filter(({ role }) => ROLES.test(role));
    expect(controls.length).toBeGreaterThan(4);
    for (const { role, name } of controls) expect(snapshot).toContain(name ? `${role} ${JSON.stringify(name)}` : role);
    for (const { name } of shown.filter(({ role }) => role === 'StaticText'))
      expect(snapshot).toContain(name.replaceAll('\u200b', ''));
  });
});

test('MUI: checkbox, select, autocomplete and dialog', async () => {
  const page = await t.go(await GALLERIES.MUI());
  await t.call('click', { ref: refIn(page, 'Remember me') });
  await t.call('click', { ref: refIn(await t.call('click', { ref: /(e\d+) combobox "Size/.exec(page)[1] }), 'Large') });
  await t.call('click', { ref: refIn(await t.call('type', { ref: refIn(page, 'City'), text: 'osa' }), 'Osaka') });
  expect(await t.seen()).toEqual(['checked', 'l', 'Osaka']);
  const dialog = await t.call('click', { ref: refIn(page, 'Delete') });
  expect(await t.call('click', { ref: refIn(dialog, 'Keep it') })).toMatch(/- .*dialog "Really\?"/);
});

test('Radix: menu, accordion and tooltip', async () => {
  const page = await t.go(await GALLERIES.Radix());
  await t.call('click', { ref: refIn(await t.call('click', { ref: refIn(page, 'Actions') }), 'Rename') });
  expect(await t.seen()).toEqual(['renamed']);
  expect(await t.call('click', { ref: refIn(page, 'Shipping', 'button') })).toContain('Two days');
  expect(await t.call('hover', { ref: refIn(page, 'Why') })).toContain('Because');
});

test('Shoelace: fields and a select inside shadow roots', async () => {
  const page = await t.go(await GALLERIES.Shoelace());
  expect(page).not.toContain('Hidden words');
  await t.call('type', { ref: refIn(page, 'Email'), text: 'a@b' });
  await t.call('click', { ref: refIn(page, 'Subscribe') });
  await t.call('click', { ref: refIn(await t.call('click', { ref: refIn(page, 'Fruit', 'combobox') }), 'Pear') });
  expect(await t.value(`[one('sl-input').value, one('sl-checkbox').checked, one('sl-select').value]`)).toEqual([
    'a@b',
    true,
    'p',
  ]);
});

test('Bootstrap: a modal that fades in and out', async () => {
  const page = await t.go(GALLERIES.Bootstrap());
  expect(await t.call('click', { ref: refIn(page, 'Bold') })).toContain('checked');
  const modal = await t.call('click', { ref: refIn(page, 'Edit order') });
  expect(await t.call('click', { ref: refIn(modal, 'Close') })).toContain('- Editing');
});

test.each([
  [
    'Quill',
    `import Quill from 'quill'; const editor = new Quill('#root'); editor.setText('old'); window.text = () => editor.getText().trim()`,
  ],
  [
    'CodeMirror',
    `import { EditorView, minimalSetup } from 'codemirror'; const view = new EditorView({ doc: 'old', extensions: minimalSetup, parent: one('#root') }); window.text = () => view.state.doc.toString()`,
  ],
])('%s takes text at its end, and anew', async (_, source) => {
  await t.go(await t.site.app(source));
  await t.call('type', { selector: '#root', text: ' more' });
  expect(await t.value('text()')).toBe('old more');
  expect(await t.call('type', { selector: '#root', text: 'one\ntwo', clear: true })).not.toContain('differs');
  expect(await t.value('text()')).toBe('one\ntwo');
});

test('a masked field is filled, and the reply says how it reads', async () => {
  await t.go(
    await t.site.app(
      `import IMask from 'imask'; IMask(one('input'), { mask: '(000) 000-0000', lazy: false })`,
      '<input>',
    ),
  );
  expect(await t.call('type', { selector: 'input', text: '5551234567', clear: true })).toContain(
    'holds "(555) 123-4567"',
  );
});

test.each([true, false])('react-select opens and chooses (searchable: %s)', async (searchable) => {
  const source = react(`import Select from 'react-select';
    const App = () => <Select aria-label="Fruit" isSearchable={${searchable}} options={[{ value: 1, label: 'Pear' }]} onChange={({ value }) => note(value)} />`);
  const list = await t.call('click', { ref: refIn(await t.go(await t.site.app(source)), 'Fruit') });
  await t.call('click', { ref: refIn(list, 'Pear', 'option') });
  expect(await t.seen()).toEqual(['1']);
});

test.each([{}, { forceFallback: true }, { delay: 150 }])('Sortable reorders by dragging, with %j', async (options) => {
  const items = ['a', 'b', 'c', 'd'].map((id) => `<li id=${id} style="padding:12px">${id}</li>`).join('');
  await t.go(
    await t.site.app(
      `import Sortable from 'sortablejs'; new Sortable(one('ul'), { animation: 150, ...${JSON.stringify(options)} })`,
      `<ul>${items}</ul>`,
    ),
  );
  await t.call('drag', { selector: 'ul > #a', toSelector: 'ul > #c' });
  expect(await t.value(`one('ul').textContent`)).toBe('bcad');
});

test('a virtual list is searched by scrolling, and a recycled row is not mistaken', async () => {
  const source = react(`import { useVirtualizer } from '@tanstack/react-virtual';
    function App() { const pane = React.useRef(); const list = useVirtualizer({ count: 1000, getScrollElement: () => pane.current, estimateSize: () => 30 });
      return <div ref={pane} style={{ height: 400, overflow: 'auto' }}><div style={{ height: list.getTotalSize(), position: 'relative' }}>
        {list.getVirtualItems().map((row, slot) => <button key={slot} style={{ position: 'absolute', top: row.start }} onClick={() => note(row.index)}>Row {row.index}.</button>)}</div></div> }`);
  const page = await t.go(await t.site.app(source));
  const found = await t.call('scroll', { untilText: 'Row 400.', show: 'nothing' });
  expect(await t.refused('click', { ref: refIn(page, 'Row 2.') })).toMatch(/is now/);
  await t.call('click', { ref: refIn(found, 'Row 400.') });
  expect(await t.seen()).toEqual(['400']);
});

test('Vue: a model and a transition', async () => {
  const source = `import { createApp } from 'vue/dist/vue.esm-bundler.js';
    createApp({ data: () => ({ name: '' }), template: '<input v-model="name"><Transition mode="out-in"><p :key="name">Hello {{ name }}</p></Transition>' }).mount('#root')`;
  await t.go(
    await t.site.app(
      source,
      '<style>.v-leave-active,.v-enter-active{transition:opacity .2s}.v-leave-to,.v-enter-from{opacity:0}</style><div id=root></div>',
    ),
  );
  expect(await t.call('type', { selector: 'input', text: 'Ann' })).toContain('+ Hello Ann');
});

test("an icon library's row of classes names a button only when it has no key", async () => {
  const icon = (classes) => `<svg width=16 height=16 class="${classes}"></svg>`;
  const row = icon('ui-icon ui-icon-root ui-icon-medium');
  await t.show(`<button id=undo>${row}</button><button data-testid=redo>${row}</button><button name=cut>${row}</button>
    <button>${row}</button><button id=add>${icon('fa fa-solid fa-plus')}</button>`);
  expect((await t.call('snapshot')).match(/button .*/g)).toEqual([
    'button #undo',
    'button ("redo")',
    'button ("cut")',
    'button .ui-icon-root.ui-icon-medium',
    'button ("#add .fa-solid.fa-plus")',
  ]);
});
