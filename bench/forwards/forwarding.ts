// A forward beside `ssh -L`, everything on loopback.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { launch } from '../../test/support/browser.ts';
import { runningForward } from '../../test/support/forwards.ts';
import { startSshd } from '../../test/support/machines.ts';
import { figure, median, medianMs, repeat, residentMb, sum, table, timed } from '../../test/support/measure.ts';
import { ROOT, start } from '../../test/support/processes.ts';
import { freePort } from '../../test/support/site.ts';
import { dial } from '../../test/support/tcp.ts';
import type { Figures } from '../record.ts';
import { pairedRelay } from '../tools/relay.ts';
import { BLOCK_BYTES, blocks } from './blocks.ts';

type Pid = number | null | undefined;
interface Tunnel {
  port: number;
  pids: Pid[];
  close?: () => unknown;
}
type Open = (targetPort: number) => Promise<Tunnel>;
interface Target {
  echo: number;
  source: number;
}

const BLOCKS = 500;
const ROUNDS = 3;
const PINGS = 2000;
const SLOW_READING_S = 4;

async function download(port: number, take?: (chunk: Buffer) => void): Promise<void> {
  let bytes = 0;
  // One buffer for all reads, or the reader would take half a core from what is measured.
  const buffer = Buffer.alloc(BLOCK_BYTES);
  const callback = (length: number) => {
    bytes += length;
    take?.(buffer.subarray(0, length));
    return true;
  };
  const socket = net.connect({ port, host: '127.0.0.1', onread: { buffer, callback } });
  socket.write(`${BLOCKS}`);
  await once(socket, 'end');
  socket.destroy();
  if (bytes !== BLOCKS * BLOCK_BYTES) throw new Error(`Only ${bytes} bytes arrived.`);
}

async function arrivesIntact(port: number): Promise<boolean> {
  const [sent, received] = [createHash('sha256'), createHash('sha256')];
  for (const block of blocks(BLOCKS)) sent.update(block);
  await download(port, (chunk) => received.update(chunk));
  return sent.digest().equals(received.digest());
}

async function roundTripMs(port: number): Promise<number> {
  const socket = dial(port).setNoDelay(true);
  const ping = () => {
    socket.write('x');
    return once(socket, 'data');
  };
  return medianMs(PINGS, ping).finally(() => socket.destroy());
}

/** How far the memory of the processes rises while a reader takes a little every second. */
async function growthWithSlowReader(port: number, pids: Pid[]): Promise<number> {
  const memory = () => sum(pids.map((pid) => residentMb(Number(pid))));
  const socket = dial(port);
  socket.write(`${BLOCKS}`);
  const samples = await repeat(SLOW_READING_S, async () => {
    await delay(1000);
    socket.read();
    return memory();
  });
  socket.destroy();
  return Math.max(...samples) - (samples[0] ?? 0);
}

/** Each measurement gets a tunnel of its own, as a forward ends after 1 GiB. */
async function measure(open: Open, target: Target) {
  const through = async <Result>(targetPort: number, work: (port: number, pids: Pid[]) => Promise<Result>) => {
    const { port, pids, close } = await open(targetPort);
    return work(port, pids).finally(close);
  };
  const transfers = await repeat(ROUNDS, () => through(target.source, (port) => timed(() => download(port))));
  return {
    speed: BLOCKS / (median(transfers.map(({ ms }) => ms)) / 1000),
    roundTrip: await through(target.echo, roundTripMs),
    intact: await through(target.source, arrivesIntact),
    growth: await through(target.source, growthWithSlowReader),
  };
}

export async function forwarding(): Promise<Figures> {
  const sshd = await startSshd();
  const far = start(process.execPath, ['--import', 'tsx', path.join(ROOT, 'bench', 'forwards', 'tcp-target.ts')]);
  const target: Target = JSON.parse((await far.printed(/^\{.*\}$/m))[0]);
  const browser = await launch();
  const [agent, { relay, remote }] = [await browser.agent(), await pairedRelay(browser)];
  const host = browser.hosts()[0]?.pid;
  const routes: Record<string, Open> = {
    async '`ssh -L`'(targetPort) {
      const port = await freePort();
      const client = await sshd.tunnel(['-L', `127.0.0.1:${port}:127.0.0.1:${targetPort}`]);
      return { port, pids: [client.child.pid], close: client.stop };
    },
    async 'Forward, plain `ws:` on loopback'(targetPort) {
      const { browserPort, helper } = await runningForward(agent, targetPort);
      return { port: browserPort, pids: [host, helper.child.pid], close: helper.stop };
    },
    async 'Forward through a relay, TLS on both legs'(targetPort) {
      const port = await freePort();
      const [id] = (await remote.call('create_forward', { browserPort: port, targetPort })).split(' ');
      const close = () => remote.call('stop_forward', { id });
      return { port, pids: [host, relay.child.pid, remote.transport.pid], close };
    },
  };
  const directMs = await roundTripMs(target.echo);
  const results = [];
  try {
    for (const [name, open] of Object.entries(routes)) results.push({ name, ...(await measure(open, target)) });
  } finally {
    await Promise.all([remote.close(), relay.stop(), sshd.stop(), far.stop(), browser.stop()]);
  }
  const [ssh] = results;
  const rows = results.map(({ name, speed, roundTrip, intact, growth }) => [
    name,
    figure(speed),
    (speed / Number(ssh?.speed)).toFixed(2),
    figure(roundTrip - directMs),
    intact ? 'yes' : 'NO',
    figure(growth),
  ]);
  const head = [
    '',
    'MiB/s',
    '× ssh',
    'Added round trip (ms)',
    `${BLOCKS} MiB intact`,
    'Growth with a slow reader (MB)',
  ];
  return { forwards: table([head, ...rows]) };
}
