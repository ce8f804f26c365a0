// Input past each stated limit is refused at once, by processes whose heap is too small to take it in.
import fs from 'node:fs';
import path from 'node:path';
import { MAX_BATCH_STEPS, MAX_RAISED_CHARS, MAX_REQUEST_BYTES, MiB } from '../../protocol/limits.ts';
import { tabwireMcp } from '../support/agent.ts';
import { figure, residentMb, timed } from '../support/measure.ts';
import { scratch } from '../support/processes.ts';

const CAP = { heapMb: 128, hostMb: 200, ms: 2000 };
const many = (count, item) => Array.from({ length: count }, () => item);

function pastLimits(folder) {
  // A file of holes takes no room on the disk.
  fs.writeFileSync(path.join(folder, 'huge.bin'), '');
  fs.truncateSync(path.join(folder, 'huge.bin'), 4096 * MiB);
  fs.mkdirSync(path.join(folder, 'crowded'));
  for (let index = 0; index < 5000; index++) fs.writeFileSync(path.join(folder, 'crowded', `${index}.txt`), '');
  const field = { selector: '[type=file]' };
  return [
    ['type', { selector: 'textarea', text: 'x'.repeat(2 * MiB) }],
    ['storage', { action: 'set', kind: 'local', name: 'a', value: 'x'.repeat(2 * MiB) }],
    ['evaluate', { expression: `'${'x'.repeat(10 * MAX_REQUEST_BYTES)}'` }],
    ['batch', { steps: many(1000 * MAX_BATCH_STEPS, { tool: 'snapshot' }) }],
    ['drag', { path: many(50_000, { x: 1, y: 1 }) }],
    ['press_key', { key: 'a', count: 1e6 }],
    ['logpoints', { set: many(10_000, 'a.js:1') }],
    ['snapshot', { maxChars: 100 * MAX_RAISED_CHARS }],
    ['wait_for', { text: 'never', timeoutMs: 1e9 }],
    ['upload_file', { ...field, paths: many(10_000, 'huge.bin') }],
    ['upload_file', { ...field, paths: ['huge.bin'] }],
    ['upload_file', { ...field, paths: ['crowded'] }],
  ];
}

export async function limits(browser, site) {
  const cwd = scratch();
  const env = { ...browser.env, NODE_OPTIONS: `--max-old-space-size=${CAP.heapMb}` };
  const agents = [await tabwireMcp([], { cwd, env }), await browser.agent()];
  const [{ pid }] = browser.hosts();
  const [refusals, cases] = [[], pastLimits(cwd)];
  for (const agent of agents) {
    await agent.call('open_tab', { url: site.page('<textarea></textarea><input type="file">') });
    for (const [tool, args] of cases) {
      const asking = () => agent.raw(tool, args, { timeout: 5 * CAP.ms });
      const { ms, result } = await timed(() => asking().catch(({ message }) => ({ isError: true, text: message })));
      console.error(`${tool}, ${figure(ms)} ms: ${result.text.slice(0, 300)}`);
      // It must still answer afterwards.
      refusals.push({ ms, hostMb: residentMb(pid), isRefused: result.isError && (await agent.value('1 + 1')) === 2 });
    }
    await agent.close();
  }
  const [ms, hostMb] = ['ms', 'hostMb'].map((key) => Math.max(...refusals.map((each) => each[key])));
  return [
    [
      `${cases.length} inputs past a limit, on stdio and HTTP: slowest refusal, and host memory at most`,
      `${figure(ms)} ms, ${figure(hostMb)} MB`,
      refusals.every(({ isRefused }) => isRefused) && ms < CAP.ms && hostMb < CAP.hostMb,
    ],
  ];
}
