// What a page gets from an emulated phone.
import { beforeAll, describe, expect, test } from 'vitest';
import { refIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const VIEWPORT = '<meta name=viewport content="width=device-width">';

test("client hints are a phone's only on a phone, and keep the browser's brands", async () => {
  const url = t.site.route('/hints', ({ headers }, response) =>
    response.end(`${headers['sec-ch-ua-mobile']} ${headers['accept-language']}`),
  );
  const hints = async (conditions) => {
    await t.call('emulate', { reset: true, ...conditions });
    await t.go(url);
    return t.value(
      '[document.body.innerText, navigator.language, navigator.userAgentData.mobile, navigator.userAgentData.brands.length > 0]',
    );
  };
  expect(await hints({ locale: 'de-DE' })).toEqual(['?0 de-DE', 'de-DE', false, true]);
  expect(await hints({ locale: 'fr-FR', mobile: true })).toEqual(['?1 fr-FR', 'fr-FR', true, true]);
});

describe('a click', () => {
  const noting = (types) =>
    `<script>for (const type of '${types}'.split(' ')) addEventListener(type, (e) => note(type, e.pointerType ?? '', e.target.id))</script>`;
  beforeAll(() => t.call('emulate', { reset: true, mobile: true }));

  test.each([
    ['for phones', VIEWPORT],
    ['for desktops, where Chrome waits for a second tap', ''],
  ])('is a tap on a page laid out %s', async (_, head) => {
    await t.show(
      `${head}<button id=go onclick="say('Went')">Go</button>${noting('mouseover touchstart touchend click')}`,
    );
    for (const _time of [1, 2]) expect(await t.call('click', { selector: 'button' })).toContain('+ Went');
    const tap = ['touchstart  go', 'touchend  go', 'click touch go'];
    expect(await t.seen()).toEqual([...tap.toSpliced(2, 0, 'mouseover  go'), ...tap]);
  });

  test('reaches a page that takes the touch itself, a field, and a frame of another site', async () => {
    const frame = t.site.page(`<button ontouchend="say('Framed')">Inner</button>`, { host: 'localhost' });
    const page = await t.show(
      `${VIEWPORT}<button ontouchend="say('Touched'); return false" onclick="say('Clicked')">Own</button><input aria-label=Name><iframe src="${frame}"></iframe>`,
    );
    expect(await t.call('click', { ref: refIn(page, 'Own') })).toMatch(/\+ Touched$/);
    expect(await t.call('type', { ref: refIn(page, 'Name'), text: 'Ann' })).toContain('= "Ann"');
    expect(await t.call('click', { ref: refIn(page, 'Inner') })).toContain('+ Framed');
  });

  test('with a key held comes from the mouse, and Mod is the key of shortcuts', async () => {
    await t.show(`${VIEWPORT}<button onclick="note(event.pointerType, event.ctrlKey || event.metaKey)">Go</button>`);
    await t.call('click', { selector: 'button', modifiers: ['Mod'] });
    expect(await t.seen()).toEqual(['mouse true']);
  });
});

describe('a drag', () => {
  beforeAll(() => t.call('emulate', { reset: true, mobile: true }));
  const swipe = (from, to) =>
    t.call('drag', {
      selector: 'div',
      path: [
        { x: from, y: 50 },
        { x: to, y: 50 },
      ],
    });

  test('is a swipe, which does not leave the page', async () => {
    await t.show(`${VIEWPORT}<div style="height:100px" ontouchstart="from = event.touches[0].clientX"
      ontouchend="say('Swiped ' + Math.round(event.changedTouches[0].clientX - from))">Slide</div>`);
    expect(await swipe(340, 20)).toContain('+ Swiped -320');
    expect(await swipe(20, 340)).toContain('+ Swiped 320');
    expect(await t.value('document.body.innerText')).toContain('Swiped 320');
  });

  test('of an HTML draggable still drops it', async () => {
    await t.show(
      `${VIEWPORT}<div draggable=true>Card</div><h1 ondragover="return false" ondrop="say('Dropped')">Done</h1>`,
    );
    expect(await t.call('drag', { selector: 'div', toSelector: 'h1' })).toContain('+ Dropped');
  });
});
