import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const IDLE_S = 30;
/** V8 collects the garbage of a start some time after it. */
const CALM_DOWN_MS = 60_000;
const TICK_MS = 10;

function cpuMs(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

/** With an agent connected that has driven a tab. It reads /proc, and so measures on Linux only. */
export async function idle(browser, site) {
  if (process.platform !== 'linux') return [];
  await (await browser.agent()).call('open_tab', { url: site.page('<h1>Still</h1>') });
  const { processInfo } = await browser.user.send('SystemInfo.getProcessInfo');
  const isExtension = ({ id }) => fs.readFileSync(`/proc/${id}/cmdline`, 'utf8').includes('--extension-process');
  const groups = [[browser.hosts()[0].pid], processInfo.filter(isExtension).map(({ id }) => id)];
  const used = () => groups.map((pids) => pids.reduce((sum, pid) => sum + cpuMs(pid), 0));
  await delay(CALM_DOWN_MS);
  const before = used();
  await delay(IDLE_S * 1000);
  const [host, worker] = used().map((ms, index) => ms - before[index]);
  const isWithinNoise = groups[1].length > 0 && host + worker <= IDLE_S * 5;
  return [[`CPU time of host and extension in ${IDLE_S} idle seconds`, `${host}, ${worker} ms`, isWithinNoise]];
}
