// Scripts, pages and edits that pass each of their limits end soon, say why, and leave the host working.
import { catalogue } from '../../bench/tools/catalogue.ts';
import { MiB, RUNNING_SCRIPTS, SCRIPT_MEMORY_BYTES } from '../../protocol/limits.ts';
import { untilBaseline } from '../support/baseline.ts';
import { figure, repeat, residentMb, timed } from '../support/measure.ts';
import { scratch } from '../support/processes.ts';
import { workerHeapMb } from './memory.js';

/** The thread that waits for the next script holds the garbage of a huge value for some minutes. */
const CAP = { ms: 10_000, hostMb: 300 + SCRIPT_MEMORY_BYTES / MiB, hostAfterMb: 320, workerMb: 30 };
const SOON = { timeoutMs: 500 };

/** By name: the code, what its reply must say, and other inputs. */
const SCRIPTS = {
  'an endless loop': ['while (true) {}', /endless loop/, SOON],
  'an endless loop of promises': ['for (;;) await 0', /endless loop/, SOON],
  'a pattern that backtracks': [`/(a+)+$/.test('a'.repeat(60) + 'b')`, /still computing/, SOON],
  'an endless wait': ['await new Promise(() => {})', /still waiting/, SOON],
  'endless recursion': ['const deeper = () => deeper() + 1; deeper()', /stack/],
  'a hog of strings': [`for (const kept = []; ; ) kept.push('x'.repeat(1e7).toUpperCase())`, /of memory/],
  'a hog of buffers': ['for (const kept = []; ; ) kept.push(new Uint8Array(1e7).fill(1))', /of memory/],
  'a huge value': [`'x'.repeat(3e7)`, /return less/],
  'a huge value for a file': [`'x'.repeat(2e7)`, /not saved/, { path: 'huge.json' }],
  'a huge value from the page': [`(await page.evaluate(() => 'x'.repeat(1e8))).length`, /Return less/],
  'a huge value for the page': [`await page.evaluate((text) => text.length, 'x'.repeat(2e7))`, /too large/],
  'a huge error': [`throw new Error('x'.repeat(3e7))`, /more characters/],
  'too much code': [`'${'x'.repeat(2 * MiB)}'`, /code: Too big/],
  'as much code as may be': [`let n = 0;${'await n++;'.repeat(100_000)} n`, /^100000$/m],
  'deeply nested code': [`${'('.repeat(100_000)}1${')'.repeat(100_000)}`, /not valid JavaScript/],
  'too many steps at once': ['for (;;) page.title()', /too many steps/],
  'endless steps': ['for (;;) await page.title()', /still waiting/, SOON],
  'endless logs': [`for (;;) console.log('x'.repeat(1000))`, /endless loop|too many/, SOON],
  'endless timers': ['for (;;) setTimeout(() => {}, 1e6)', /endless loop|of memory/, SOON],
  'a huge selector': [`await page.locator('div >> '.repeat(1e5) + 'p').count()`, /^0$/m],
};

/** Gives a function that starts one script too many, each in a tab of its own, and gives the refusals. */
async function crowd(browser, site) {
  const agents = await repeat(RUNNING_SCRIPTS + 1, async () => {
    const agent = await browser.agent();
    await agent.call('open_tab', { url: site.page(''), background: true });
    return agent;
  });
  return async () => {
    const replies = await Promise.all(agents.map(({ raw }) => raw('script', { code: 'page.waitForTimeout(2000)' })));
    return replies.flatMap(({ text, isError }) => (isError ? text : [])).join('\n');
  };
}

/** Each sets its scene, and gives a function that makes the call, with what the reply must say. */
function otherCases(browser, site, agent) {
  const textOf = async (tool, args) => (await agent.raw(tool, args)).text;
  return {
    async 'an edit to a page of 26,000 elements'() {
      const { url, restyle } = catalogue(site, 50);
      await untilBaseline(browser.user, await agent.call('navigate', { url }));
      restyle();
      return [() => textOf('navigate', { action: 'reload' }), /looks different.*only the first/s];
    },
    async 'an audit of 2,000 breakpoints'() {
      const rules = Array.from({ length: 2000 }, (_, n) => `@media (min-width: ${300 + n}px) { p { order: ${n} } }`);
      await agent.call('navigate', { url: site.page(`<style>${rules.join('')}</style><p>Fine</p>`) });
      return [() => textOf('audit', { kind: 'layout', widths: true }), /nothing overflows/];
    },
    async 'saving a body of 60 MB'() {
      site.file('/huge.txt', 'x'.repeat(6e7));
      await agent.call('evaluate', { expression: `fetch('/huge.txt').then((answer) => answer.text()).then(() => 0)` });
      const [id] = /\br\d+/.exec(await agent.call('network', { filter: 'huge.txt' }));
      return [() => textOf('network', { id, path: 'huge.txt' }), /no response body/];
    },
    'too many scripts at once': async () => [await crowd(browser, site), /scripts are running already/],
  };
}

export async function scriptLimits(browser, site) {
  const agent = await browser.agentIn(scratch());
  await agent.call('open_tab', { url: site.page('<p>Still here</p>') });
  const [{ pid }] = browser.hosts();
  const scripts = Object.entries(SCRIPTS).map(([name, [code, says, args]]) => [
    name,
    () => [async () => (await agent.raw('script', { code, ...args })).text, says],
  ]);
  const cases = [...scripts, ...Object.entries(otherCases(browser, site, agent))];
  const [times, missed, hostMb] = [[], [], []];
  const sampling = setInterval(() => hostMb.push(residentMb(pid)), 200);
  for (const [name, prepare] of cases) {
    const [send, says] = await prepare();
    const { ms, result: text } = await timed(send);
    // The next script must run as if nothing had happened.
    const isAlive = /^2$/m.test((await agent.raw('script', { code: 'page.evaluate(() => 1 + 1)' })).text);
    const memory = `host ${figure(residentMb(pid))} MB, at most ${figure(Math.max(...hostMb))}`;
    console.error(`${name}, ${figure(ms)} ms, ${memory}: ${text.replace(/x{20,}/g, 'x…').slice(0, 300)}\n`);
    times.push(ms);
    if (!says.test(text) || !isAlive || ms > CAP.ms) missed.push(name);
  }
  clearInterval(sampling);
  const [most, after, heap] = [Math.max(...hostMb), residentMb(pid), await workerHeapMb(browser.user)];
  return [
    [
      `${cases.length} scripts, edits and files past a limit: slowest answer`,
      [`${figure(Math.max(...times))} ms`, ...missed].join('; '),
      missed.length === 0,
    ],
    [
      'Host memory at most and after them, and worker heap after them',
      `${figure(most)}, ${figure(after)}, ${figure(heap)} MB`,
      most < CAP.hostMb && after < CAP.hostAfterMb && heap < CAP.workerMb,
    ],
  ];
}
