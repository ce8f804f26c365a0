// Input reaches a page once, whatever the page does with it, and the user's own input is kept.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { until } from '../support/wait.ts';

const t = useBrowser();
const EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'click', 'keydown', 'input', 'keyup'];
const PRESS = ['pointerdown', 'mousedown', 'pointerup', 'click'];

/** It hears each event before any listener of Tabwire's, and then does what `habits` says for the nth one. */
const unrulyScript = (habits, throwsEveryMs) => `
const heard = [], habits = ${JSON.stringify(habits)};
function prefs() { try { return JSON.parse(localStorage.prefs); } catch { return {}; } }
for (const type of ${JSON.stringify(EVENTS)}) addEventListener(type, (event) => {
  const habit = habits[heard.push(type + (event.key ?? event.data ?? '')) % habits.length];
  if (habit === 'stops') event.stopImmediatePropagation();
  if (habit === 'stalls') for (const end = performance.now() + 110; performance.now() < end; );
  if (habit === 'catches') prefs();
  if (habit === 'throws') throw new Error('unruly');
  if (habit === 'throws later') setTimeout(prefs);
}, true);
${throwsEveryMs ? `setInterval(prefs, ${throwsEveryMs});` : ''}`;

/** The user types one key after another until `work` is done. Gives how many that were. */
async function besideTypingUser(address, work) {
  let [sent, isDone] = [0, false];
  const working = work().finally(() => {
    isDone = true;
  });
  working.catch(() => {});
  for (; !isDone; sent++) await t.user.types(address, 'u');
  await working;
  return sent;
}

describe.each([false, true])('with errors %s', (errors) => {
  test('no event comes twice, and none is lost unsaid', async () => {
    const habit = fc.constantFrom(
      'nothing',
      'nothing',
      'stops',
      'stops',
      'catches',
      'throws',
      'throws later',
      'stalls',
    );
    const round = fc.record({
      habits: fc.array(habit, { minLength: 5, maxLength: 11 }),
      throwsEveryMs: fc.constantFrom(0, 5, 40),
      keys: fc.shuffledSubarray([...'abcdef'], { minLength: 3 }),
      userTypes: fc.boolean(),
    });
    for (const [index, { habits, throwsEveryMs, keys, userTypes }] of fc.sample(round, 4).entries()) {
      // The user's tab has opened the agent's, so a pause of one holds up both.
      const name = `/once-${errors}-${index}`;
      const script = t.site.file(`${name}.js`, unrulyScript(habits, throwsEveryMs));
      const url = t.site.page(`<script src="${script}"></script><button>Order</button><input>`, { pathname: name });
      const own = t.site.page('<textarea autofocus></textarea>', { pathname: `/own-${errors}-${index}` });
      const ownId = await t.user.opens(own);
      await t.user.evaluate(own, `void open(${JSON.stringify(url)})`);
      const listed = await until('the tab', async () =>
        (await t.call('list_tabs')).split('\n').find((line) => line.includes(url)),
      );
      const tabId = Number(/\d{3,}/.exec(listed)[0]);
      await t.call('wait_for', { tabId, selector: 'input' });
      const isBeside = userTypes || index === 0;
      if (isBeside) {
        await t.user.inWorker((id) => chrome.tabs.update(id, { active: true }), ownId);
        await t.user.clicks(own, 'textarea');
      }
      await t.call('logpoints', { tabId, errors });

      const replies = [];
      const act = async () => {
        replies.push((await t.raw('click', { tabId, selector: 'button' })).text);
        replies.push((await t.raw('type', { tabId, selector: 'input', text: keys.join('') })).text);
        replies.push((await t.raw('press_key', { tabId, key: 'Escape' })).text);
      };
      const typed = isBeside ? await besideTypingUser(own, act) : ((await act()) ?? 0);
      await t.call('logpoints', { tabId, clear: true });

      const heard = await t.value('heard', { tabId });
      const sent = [
        ...PRESS,
        ...keys.flatMap((key) => [`keydown${key}`, `input${key}`, `keyup${key}`]),
        'keydownEscape',
        'keyupEscape',
      ];
      const story = JSON.stringify({ habits, throwsEveryMs, replies }, null, 1);
      const mayHaveLost = errors && replies.some((reply) => reply.includes('may have dropped'));
      expect(heard, story).toEqual(mayHaveLost ? sent.filter((event) => heard.includes(event)) : sent);
      expect(await t.user.evaluate(own, `one('textarea').value.length`), story).toBe(typed);
      await t.user.inWorker((ids) => chrome.tabs.remove(ids), [ownId, tabId]);
    }
  });
});

describe('one click is one press', () => {
  const COUNT = `<script>addEventListener('pointerdown', () => note('press'), true)</script>`;
  const clicked = async (html) => {
    const tabId = tabIdIn(await t.call('open_tab', { url: t.site.page(COUNT + html) }));
    await t.call('evaluate', { expression: `one('input')?.focus()` });
    return { reply: (await t.raw('click', { tabId, selector: 'button' })).text, seen: await t.seen() };
  };

  test.each([
    ['its own press', `<p></p><button onmousedown="one('p').style.height='90px'" onclick="note('click')">Go</button>`],
    [
      'leaving a field',
      `<input onblur="one('p').style.height='90px'"><p></p><button onclick="note('click')">Go</button>`,
    ],
    ['the pointer', `<p></p><button onmouseover="one('p').style.height='90px'" onclick="note('click')">Go</button>`],
  ])('where %s moves the button away', async (_, html) => {
    expect((await clicked(html)).seen).toEqual(['press', 'click']);
  });

  test('nothing is pressed if moving the pointer there brings up a cover', async () => {
    const { reply, seen } = await clicked(
      `<button onmouseover="one('p').hidden=false">Go</button><p hidden style="position:fixed;inset:0;margin:0">Offer</p>`,
    );
    expect([reply, seen]).toEqual([expect.stringContaining('is covered by'), []]);
  });
});
