// Eight agents at once. Every reply is checked against what only that agent, at that step, can have caused.
import assert from 'node:assert';
import { tabIdIn } from '../support/agent.ts';
import { untilBaseline } from '../support/baseline.ts';
import { figure, repeat, residentMb, timed } from '../support/measure.ts';
import { scratch } from '../support/processes.ts';
import { workerHeapMb } from './memory.js';

const AGENTS = 8;
const ROUNDS = 8;
const CALLS_A_ROUND = 125;
/** With the threads in which scripts run. */
const HOST_LIMIT_MB = 200;
/** Journals and the steps kept for `export_test` fill, and code is compiled in the first rounds. Growth counts from this one. */
const WARM_ROUND = 4;

const pageOf = (
  name,
) => `<link rel="stylesheet" href="/${name}.css"><h1>${name}</h1><input aria-label="Word"><button>Save</button><output></output>
  <select aria-label="Size"><option>S<option>M</select><input type="file"><script src="/${name}.js"></script>`;
const scriptOf = (name) => `var clicks = 0; one('button').onclick = async () => {
  const text = await (await fetch('/text?say=${name}-' + ++clicks)).text();
  console.log('saved', text); one('output').textContent = text }`;
const SAVE = `await page.getByRole('button', { name: 'Save' }).click(); return page.locator('output').innerText()`;
/** Its route and its listener must end with it, or the agent's next click would get this answer too. */
const mocked = (step) => `await page.route('**/text*', (route) => route.fulfill({ body: 'mock ${step}' }));
  page.on('response', (response) => console.log(response.status()));
  return page.evaluate(() => fetch('/text').then((answer) => answer.text()))`;
const failing = (step) => `await expect(page.getByText('absent ${step}')).toBeVisible({ timeout: 50 })`;
const CLICK = [{ tool: 'click', args: { selector: 'button' } }];

/** A function that makes the agent's next call. */
async function workerFor(agent, name, { user, site }, hasFolder) {
  const url = site.page(pageOf(name));
  site.file(`/${name}.js`, scriptOf(name));
  const restyle = (px) => site.file(`/${name}.css`, `h1 { padding-left: ${px}px }`);
  restyle(0);
  let tabId = tabIdIn(await agent.call('open_tab', { url, background: true }));
  let [step, clicks] = [0, 0];
  const expectReply = async (tool, args, wanted) => {
    const reply = await agent.call(tool, args);
    assert(reply.includes(wanted), `${name}: ${tool} lacks ${wanted}:\n${reply}`);
    assert(
      tool === 'list_tabs' || reply.startsWith(`tab ${tabId} `),
      `${name}: ${tool} is about another tab:\n${reply}`,
    );
    return reply;
  };
  const click = () => expectReply('click', { selector: 'button' }, `${name}-${++clicks}`);
  const evaluate = () =>
    expectReply('evaluate', { expression: `one('h1').textContent + ':' + ${step}` }, `"${name}:${step}"`);
  const usual = [
    click,
    evaluate,
    () => expectReply('snapshot', {}, `heading "${name}"`),
    () => expectReply('console_logs', { limit: 1 }, `${name}-${clicks}`),
    () => expectReply('type', { selector: '[aria-label=Word]', text: `${step}`, clear: true }, `"${step}"`),
    () => expectReply('network', { limit: 1 }, `${name}-${clicks}`),
    () => expectReply('read_page', {}, `${name}-${clicks}`),
    evaluate,
    () => expectReply('list_tabs', {}, `tab ${tabId} `),
    () => expectReply('select_option', { selector: 'select', values: ['M'] }, 'selected'),
  ];
  const script = (code, wanted) => expectReply('script', { code }, wanted);
  const rare = {
    // Before anything is typed, since a page with typed text is not resized.
    2: () => expectReply('audit', { kind: 'layout', widths: true }, 'widths from'),
    9: () => script(SAVE, `"${name}-${++clicks}"`),
    29: () => script(mocked(step), `"mock ${step}"`),
    49: () => expectReply('click', { selector: `getByRole('button', { name: 'Save' })` }, `${name}-${++clicks}`),
    69: async () => assert.match(await agent.refused('script', { code: failing(step) }), new RegExp(`absent ${step}`)),
    19: async () => assert.equal((await agent.raw('screenshot')).images.length, 1),
    39: () => expectReply('inspect', { selector: 'button' }, 'click'),
    59: async () => assert.match(await agent.refused('click', { ref: 'e99999999' }), /e99999999/),
    79: async () => {
      clicks = 0;
      await untilBaseline(user, await evaluate());
      restyle(step);
      await expectReply('navigate', { action: 'reload' }, `→ ${step}px`);
    },
    89: () => expectReply('storage', { action: 'set', kind: 'session', name, value: `${step}` }, name),
    99: () => expectReply('storage', { kind: 'session', name }, `"${step - 10}"`),
    109: () => expectReply('audit', { kind: 'layout' }, 'nothing overflows'),
    119: () => expectReply('logpoints', { set: [`${name}.js:3 text`] }, 'set at'),
    120: () => expectReply('click', { selector: 'button' }, `text: "${name}-${++clicks}"`),
    129: () => expectReply('logpoints', { clear: true }, 'cleared 1 logpoint'),
    139: () => expectReply('batch', { steps: CLICK }, `${name}-${++clicks}`),
    149: () => expectReply('profile', { steps: CLICK }, `${name}-${++clicks}`),
    159: () => expectReply('snapshot', { boxes: true }, `heading "${name}"`),
    ...(hasFolder && {
      169: () => expectReply('export_test', { path: `${step}.spec.ts`, last: 5 }, `${step}.spec.ts`),
      174: () => expectReply('network', { path: `${step}.har` }, `${step}.har`),
      179: () => expectReply('upload_file', { selector: '[type=file]', paths: [`${step - 10}.spec.ts`] }, 'gave'),
      189: () => expectReply('record', { steps: CLICK, path: `${step}.mp4` }, `${name}-${++clicks}`),
    }),
    198: () => agent.call('close_tab', { tabId }),
    199: async () => {
      clicks = 0;
      const identity = step % 400 === 199 ? name : undefined;
      tabId = tabIdIn(await agent.call('open_tab', { url, background: true, identity }));
    },
  };
  return async () => {
    await (rare[step % 200] ?? usual[step % usual.length])();
    step++;
  };
}

export async function mixedCalls(browser, site) {
  const workers = await repeat(AGENTS, async (index) =>
    workerFor(
      await (index % 2 ? browser.agent() : browser.agentIn(scratch())),
      `agent${index}`,
      { user: browser.user, site },
      index % 2 === 0,
    ),
  );
  const [{ pid }] = browser.hosts();
  const { ms, result: samples } = await timed(() =>
    repeat(ROUNDS, async () => {
      await Promise.all(workers.map((work) => repeat(CALLS_A_ROUND, work)));
      const sample = { host: residentMb(pid), heap: await workerHeapMb(browser.user) };
      console.error(`host ${figure(sample.host)} MB, worker heap ${figure(sample.heap)} MB`);
      return sample;
    }),
  );
  const [warm, last] = [samples[WARM_ROUND - 1], samples.at(-1)];
  const most = Math.max(...samples.map(({ host }) => host));
  const [calls, warmCalls] = [ROUNDS, WARM_ROUND].map((rounds) => figure(rounds * AGENTS * CALLS_A_ROUND));
  return [
    [`${calls} mixed calls from ${AGENTS} agents`, `every reply right, in ${figure(ms / 1000)} s`, true],
    [
      `Host memory after ${warmCalls} calls, at the end, and at most`,
      `${figure(warm.host)}, ${figure(last.host)}, ${figure(most)} MB`,
      most < HOST_LIMIT_MB && last.host < warm.host * 1.15,
    ],
    [
      `Worker heap after ${warmCalls} calls, and at the end`,
      `${figure(warm.heap)}, ${figure(last.heap)} MB`,
      last.heap < warm.heap * 1.15 + 0.5,
    ],
  ];
}
