import { describe, expect, test } from 'vitest';
import { chooseTab, TabSelection } from '../../extension/background/server/choose-tab.ts';
import { Turns } from '../../extension/background/server/turns.ts';

/** Tab 1 is the user's, 2 holds e2 and r2, 3 is empty, and 4 is a popup of 2. */
function browserWith(choice = {}) {
  const urls = { 1: 'https://mail.example/', 2: 'http://app.test/', 3: 'chrome://newtab/', 4: 'http://id.test/' };
  const state = { active: 1, taken: [], urls, selection: new TabSelection(choice) };
  const tab = async (id) => urls[id] && { id, url: urls[id] };
  const finder = {
    tab,
    defaultTab: () => tab(state.active),
    tabOfRef: (ref) => ({ e2: 2, e9: 9 })[ref],
    tabOfRequest: (id) => ({ r2: 2 })[id],
    openerOf: (id) => (id === 4 ? 2 : undefined),
    isTaken: (id) => state.taken.includes(id),
    noDefaultTab: () => 'No tab.',
  };
  state.choose = async (use, wish) => (await chooseTab(finder, state.selection, { use, ...wish })).info.id;
  return state;
}

test('the first call takes the active tab, and the agent keeps it when the user moves on', async () => {
  const browser = browserWith();
  await browser.choose('reads');
  browser.active = 2;
  expect([await browser.choose('reads'), await browser.choose('changes'), await browser.choose('replaces')]).toEqual([
    1, 1, 1,
  ]);
});

test.each([{ tabId: 2 }, { ref: 'e2' }, { requestId: 'r2' }])('%j names a tab, which is then kept', async (wish) => {
  const browser = browserWith({ current: 1 });
  expect([await browser.choose('reads', wish), await browser.choose('changes')]).toEqual([2, 2]);
});

test('a name that does not fit is refused, and moves the agent nowhere', async () => {
  const browser = browserWith({ current: 1 });
  await expect(browser.choose('reads', { tabId: 9 })).rejects.toThrow(/no tab 9/);
  await expect(browser.choose('reads', { tabId: 3, ref: 'e9' })).rejects.toThrow(/no element e9/);
  await expect(browser.choose('reads', { tabId: 3, ref: 'e2' })).rejects.toThrow(/not in tab 3/);
  expect(await browser.choose('changes')).toBe(1);
});

test("a page is replaced unseen only if its tab is empty and no other agent's", async () => {
  const browser = browserWith();
  await expect(browser.choose('replaces')).rejects.toThrow(/no current tab/);
  Object.assign(browser, { active: 3, taken: [3] });
  await expect(browser.choose('replaces')).rejects.toThrow(/no current tab/);
  browser.taken = [];
  expect(await browser.choose('replaces')).toBe(3);
});

test("input never falls to the user's tab because the agent's own has gone", async () => {
  const browser = browserWith({ current: 9 });
  await expect(browser.choose('changes')).rejects.toThrow(/has been closed/);
  await expect(browser.choose('changes')).rejects.toThrow(/no current tab/);
});

test('after its popup has closed the agent is in the opener, which gets no input that was meant for the popup', async () => {
  const [reader, typist] = [browserWith({ current: 4 }), browserWith({ current: 4 })];
  for (const { urls } of [reader, typist]) urls[4] = undefined;
  expect(await reader.choose('reads')).toBe(2);
  await expect(typist.choose('changes')).rejects.toThrow(/nothing was done.*back in tab 2/);
  expect(await typist.choose('changes')).toBe(2);
});

describe('turns', () => {
  const turnOf = (owner, signal = new AbortController().signal) => ({ owner, signal });

  test('come in order, and a cancelled one leaves the queue', async () => {
    const turns = new Turns();
    const cancel = new AbortController();
    const [first, second, third] = [turnOf({}), turnOf({}, cancel.signal), turnOf({})];
    const taken = [first, second, third].map((turn) => turns.take(1, turn));
    cancel.abort(new Error('cancelled'));
    await expect(taken[1]).rejects.toThrow('cancelled');
    expect(turns.holder(1)).toBe(first);
    turns.end(1, first);
    expect([await taken[0], await taken[2], turns.holder(1)]).toEqual([false, true, third]);
  });

  test('are served in order however long the queue is', async () => {
    const turns = new Turns();
    const served = [];
    const serve = async (_, index) => {
      const turn = turnOf({});
      await turns.take(1, turn);
      served.push(index);
      turns.end(1, turn);
    };
    await Promise.all(Array.from({ length: 5000 }, serve));
    expect(served).toEqual([...Array(5000).keys()]);
  });

  test('are refused where batches would wait for each other for ever', async () => {
    const turns = new Turns();
    const batches = [{}, {}, {}];
    for (const [tabId, batch] of batches.entries()) await turns.take(tabId, turnOf(batch));
    void turns.take(1, turnOf(batches[0]));
    void turns.take(2, turnOf(batches[1]));
    await expect(turns.take(0, turnOf(batches[2]))).rejects.toThrow(/Another batch has tab 0/);
  });
});
