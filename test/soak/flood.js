// One page floods its journals while an agent works in another.
import { setTimeout as delay } from 'node:timers/promises';
import { figure, median, repeat, timed } from '../support/measure.ts';
import { workerHeapMb } from './memory.js';

const [MESSAGES, REQUESTS, WAVES] = [50_000, 10_000, 4];
const PATIENCE_MS = 1000;

const WAVE = `async function wave() {
  for (let batch = 0; batch < ${REQUESTS / WAVES / 50}; batch++) {
    for (let i = 0; i < ${(MESSAGES / REQUESTS) * 50}; i++) console.log('message', { batch, i });
    await Promise.all(Array.from({ length: 50 }, (_, i) => fetch('/text?say=' + i).then((response) => response.text())));
  }
  document.title = 'calm';
}`;

export async function flood(browser, site) {
  const [noisy, bystander] = [await browser.agent(), await browser.agent()];
  await noisy.call('open_tab', { url: site.page(`<script>${WAVE}</script>`, { host: 'noisy.test' }) });
  await bystander.call('open_tab', { url: site.page(''), background: true });
  const waits = [];
  const heaps = await repeat(WAVES, async () => {
    await noisy.call('evaluate', { expression: `document.title = 'flooding'; void wave()` });
    while ((await bystander.call('list_tabs')).includes('"flooding"')) {
      waits.push((await timed(() => bystander.value('1'))).ms);
      await delay(100);
    }
    await noisy.call('console_logs');
    return workerHeapMb(browser.user);
  });
  const [first, last, longest] = [heaps[0], heaps.at(-1), Math.max(...waits)];
  return [
    [
      `Worker heap after a quarter and after all of ${figure(MESSAGES)} messages and ${figure(REQUESTS)} requests`,
      `${figure(first)}, ${figure(last)} MB`,
      last < first * 1.15 + 0.5,
    ],
    [
      '`evaluate` in another tab meanwhile, median and longest',
      `${figure(median(waits))}, ${figure(longest)} ms`,
      longest < PATIENCE_MS,
    ],
  ];
}
