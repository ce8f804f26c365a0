import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { launch } from '../support/browser.ts';
import { useBrowser } from '../support/fixture.js';
import { createForward, runningForward, startHelper } from '../support/forwards.ts';
import { cli, scratch, startCli } from '../support/processes.ts';
import { freePort } from '../support/site.ts';
import { dial, echoServer, exchange, isClosed, tcpServer } from '../support/tcp.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
let echo;

beforeAll(async () => {
  echo = await echoServer();
});
afterAll(() => echo.close());
afterEach(async () => {
  for (const [, id] of (await t.call('list_forwards')).matchAll(/^(f\w+) .* s left/gm))
    await t.call('stop_forward', { id });
});

test('carries a page with its WebSocket, and removes its service worker at the end', async () => {
  t.site.file('/sw.js', '');
  t.site.page(
    `<script>navigator.serviceWorker.register('/sw.js');const s=new WebSocket('ws://'+location.host);s.onopen=()=>s.send('hi');s.onmessage=(e)=>say(e.data)</script>`,
    { pathname: '/live' },
  );
  const { id, browserPort, helper } = await runningForward(t.agent, t.site.port);
  await t.go(`:${browserPort}/live`);
  await t.call('wait_for', { text: 'echo hi' });
  const workers = () => t.value('navigator.serviceWorker.getRegistrations().then((all) => all.length)');
  await expect.poll(workers).toBe(1);
  await t.call('stop_forward', { id });
  expect(await helper.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^The target is 127\.0\.0\.1:\d+[\s\S]*the agent stopped it/),
  });
  expect(await isClosed(browserPort)).toBe(true);
  await expect.poll(workers, { timeout: 10_000 }).toBe(0);
});

test('keeps bytes intact through a half-close, while a slow reader holds back only its own sender', async () => {
  let written = 0;
  const chunk = Buffer.alloc(2 ** 16);
  const server = await tcpServer((socket) =>
    socket.once('data', (first) => {
      const flood = () => {
        do written += chunk.length;
        while (socket.write(chunk));
      };
      if (first.toString() === 'flood') return flood(socket.on('drain', flood));
      socket.write(first);
      socket.pipe(socket);
    }),
  );
  const { browserPort } = await runningForward(t.agent, server.port);
  const idle = dial(browserPort).pause();
  idle.write('flood');
  const bytes = randomBytes(30 * 2 ** 20);
  expect((await exchange(browserPort, bytes)).equals(bytes)).toBe(true);
  expect(written).toBeLessThan(40 * 2 ** 20);
  idle.destroy();
  server.close();
});

test('says when the target is unreachable, and ends with its time', async () => {
  const { browserPort, status, helper } = await runningForward(t.agent, await freePort(), { ttlMs: 2500 });
  await exchange(browserPort, 'x').catch(() => {});
  expect(await status()).toMatch(/listener-ready.*target was unreachable.*ECONNREFUSED/);
  expect((await helper.ended).stdout).toContain('its time ran out');
});

describe('refuses', () => {
  test("a port that is busy on either address or is the host's, and a ninth forward", async () => {
    const onIpv6 = await tcpServer(() => {}, '::1').catch(() => undefined);
    for (const { port } of [echo, onIpv6 ?? echo])
      expect(await t.refused('create_forward', { browserPort: port, targetPort: 1 })).toMatch(/in use/);
    onIpv6?.close();
    expect(await t.refused('create_forward', { browserPort: 7395, targetPort: 1 })).toMatch(/Tabwire's own/);
    for (let count = 0; count < 8; count++) await createForward(t.agent, echo.port);
    expect(await t.refused('create_forward', { browserPort: await freePort(), targetPort: 1 })).toMatch(
      /8 forwards, which is the limit/,
    );
  });

  test('a capability that is used, wrong, not private, or leads elsewhere', async () => {
    const { line, browserPort } = await createForward(t.agent, echo.port);
    const file = path.join(scratch(), 'capability.json');
    fs.writeFileSync(file, `\uFEFF${line}\r\n`, { mode: 0o644 });
    const changed = (change) => startHelper(JSON.stringify({ ...JSON.parse(line), ...change })).ended;
    expect((await cli(['forward', file])).stderr).toMatch(/must be 0600/);
    expect((await changed({ token: 'wrong' })).stderr).toMatch(/wrong, already used/);
    expect((await changed({ url: `ws://0.0.0.0:${echo.port}/forward/x` })).stderr).toMatch(
      /only to a loopback address/,
    );
    expect((await changed({ targetHost: 'db.invalid' })).stderr).toMatch(/must be 127\.0\.0\.1 or ::1/);
    fs.chmodSync(file, 0o600);
    await startCli(['forward', file]).printed(/now reaches it/);
    expect(await changed({})).toMatchObject({ code: 1, stderr: expect.stringMatching(/already used/) });
    expect(`${await exchange(browserPort, 'still fine')}`).toBe('still fine');
  });

  test.each([
    ['malformed', Buffer.from([9, 9])],
    ['oversized', Buffer.alloc(2 ** 20, 1)],
  ])('a packet that is %s, and disturbs no other forward', async (fault, packet) => {
    const other = await runningForward(t.agent, echo.port);
    const { url, token, id } = await createForward(t.agent, echo.port);
    const socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } }).on('error', () => {});
    await once(socket, 'open');
    socket.send(packet);
    await expect.poll(() => t.call('list_forwards')).toMatch(new RegExp(`${id} .*ended.*a packet was ${fault}`));
    expect(`${await exchange(other.browserPort, 'fine')}`).toBe('fine');
  });

  test('the 33rd connection', async () => {
    const { browserPort, status } = await runningForward(t.agent, echo.port);
    const sockets = Array.from({ length: 32 }, () => dial(browserPort));
    await Promise.all(sockets.map((socket) => socket.write('x') && once(socket, 'data')));
    await expect(exchange(browserPort, 'x')).rejects.toThrow();
    expect(await status()).toMatch(/32 connections.*which is the limit/);
    for (const socket of sockets) socket.destroy();
  });

  test('more than 1 GiB', async () => {
    const chunk = Buffer.alloc(2 ** 20);
    const endless = await tcpServer((socket) =>
      new Readable({
        read() {
          this.push(chunk);
        },
      }).pipe(socket),
    );
    const { browserPort, helper } = await runningForward(t.agent, endless.port);
    dial(browserPort).resume();
    expect(await helper.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/limit of 1 GiB/) });
    endless.close();
  });
});

describe('in mid-transfer, the listener goes and the other side is told when', () => {
  async function interrupted(agent, fault) {
    const forward = await runningForward(agent, echo.port);
    const socket = dial(forward.browserPort);
    socket.write('x');
    await once(socket, 'data');
    await fault(forward);
    await until('the port to close', () => isClosed(forward.browserPort));
    const { stdout, stderr } = await forward.helper.ended;
    return { ...forward, said: stdout + stderr };
  }

  test('the helper is killed', async () => {
    const { status } = await interrupted(t.agent, ({ helper }) => helper.stop('SIGKILL'));
    expect(await status()).toMatch(/ended.*the agent's end stopped/);
  });

  test('the user pauses', async () => {
    expect((await interrupted(t.agent, () => t.user.sets({ paused: true }))).said).toMatch(/the user paused/);
    await t.user.sets({ paused: false });
  });

  test.each(['host', 'browser'])('the %s is killed', async (victim) => {
    const browser = await launch();
    const [host] = browser.hosts();
    const { processInfo } = await browser.user.send('SystemInfo.getProcessInfo');
    const pid = victim === 'host' ? host.pid : processInfo.find(({ type }) => type === 'browser').id;
    const { said } = await interrupted(await browser.agent(), () => process.kill(pid, 'SIGKILL'));
    expect(said).toMatch(/The forward has ended: the (?:connection broke|browser has quit)/);
    await browser.stop();
    await until('the host to end', () => isClosed(Number(new URL(browser.url).port)));
  });
});

test('connections that show no credential are bounded, and keep no client out', async () => {
  const port = Number(new URL(t.browser.url).port);
  const idlers = Array.from({ length: 200 }, () => dial(port).resume());
  await until(
    'the oldest to be dropped',
    () => idlers.filter((socket) => socket.readableEnded || socket.destroyed).length >= 72,
  );
  await (await t.browser.agent()).call('list_tabs');
  for (const socket of idlers) socket.destroy();
});
