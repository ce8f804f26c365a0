import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readCode, writeCode } from '../../host/src/remote/pairing.ts';
import { overHttp, overStdio, tabwireMcp } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { createForward, startHelper } from '../support/forwards.ts';
import { otherMachine, SSHD, startSshd } from '../support/machines.ts';
import { agree, openPopup } from '../support/popup.ts';
import { CLI, freshUser, scratch, start } from '../support/processes.ts';
import { freePort } from '../support/site.ts';
import { echoServer, exchange, isClosed } from '../support/tcp.ts';
import { EXTENSION } from '../support/user.ts';
import { startViteApp } from '../support/vite-app.ts';
import { until } from '../support/wait.ts';

const names = [
  { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
  { name: 'basicConstraints', cA: true },
];
const trusted = await generate([{ name: 'commonName', value: 'proxy' }], {
  keyType: 'ec',
  algorithm: 'sha256',
  extensions: names,
});
const NODE_EXTRA_CA_CERTS = path.join(scratch(), 'authority.pem');
fs.writeFileSync(NODE_EXTRA_CA_CERTS, trusted.cert);

const t = useBrowser({ env: freshUser({ NODE_EXTRA_CA_CERTS }) });
let [context, options, echo] = [];

beforeAll(async () => {
  context = await t.user.playwright();
  options = await context.newPage();
  await options.goto(`${EXTENSION}/options.html`);
  echo = await echoServer();
});
afterAll(() => echo.close());

async function startRelay(args, env, prefix = []) {
  const [program, ...rest] = [...prefix, process.execPath, CLI, 'relay', '--json', ...args];
  const running = start(program, rest, { env });
  return { ...running, ...JSON.parse((await running.printed(/^\{.*\}$/m))[0]) };
}

async function paste(code) {
  await options.getByLabel('Pairing code').fill(code);
  await options.getByRole('button', { name: 'Pair' }).click();
  await agree(options);
}
const refusedWith = (text) => options.locator('#pair-error', { hasText: text }).waitFor();

describe('through a relay on another machine', () => {
  const env = freshUser();
  let [machine, relay, relayArgs, app, agent] = [];

  beforeAll(async () => {
    machine = otherMachine();
    relayArgs = ['--host', machine.address, '--port', `${await freePort()}`, '--name', 'devbox'];
    [relay, app] = await Promise.all([
      startRelay(relayArgs, env, machine.prefix),
      freePort().then((port) => startViteApp(port, { prefix: machine.prefix })),
    ]);
    const [command, ...args] = [...machine.prefix, process.execPath, CLI, 'mcp', '--remote', relay.credential];
    agent = await overStdio({ command, args, env, cwd: app.folder });
  });
  afterAll(async () => {
    await Promise.all([agent?.close(), relay?.stop(), app?.stop()]);
    machine.remove();
  });

  test('pairing takes the right code once, and checks the certificate first', async () => {
    expect(fs.statSync(relay.credential).mode & 0o777).toBe(0o600);
    expect(await agent.refused('list_tabs')).toMatch(/not paired with a browser yet/);
    const code = readCode(relay.code);
    await paste(relay.code.slice(0, 60));
    await refusedWith('not a whole pairing code');
    await paste(writeCode({ ...code, pin: code.pin.replace(/\w/g, '0') }));
    await refusedWith('does not match the pinned one');
    await paste(writeCode({ ...code, secret: 'x'.repeat(43) }));
    await refusedWith('is wrong');
    await paste(relay.code);
    await relay.printed(/browser is connected/);
    await paste(relay.code);
    await refusedWith('has been used');
  });

  test('the agent opens its own Vite server through a forward, edits a file and sees the hot update', async () => {
    const browserPort = await freePort();
    const reply = await agent.call('create_forward', { browserPort, targetPort: Number(new URL(app.url).port) });
    expect(reply).toContain('listener-ready');
    expect(reply).toMatch(new RegExp(`Open http://fwd-\\w+\\.localhost:${browserPort}/`));
    expect(reply).not.toContain('token');
    expect(Object.keys(await agent.client.callTool({ name: 'list_forwards' }))).toEqual(['content']);
    expect(await agent.call('open_tab', { url: `:${browserPort}` })).toContain('Version one');
    app.edit('src/App.tsx', 'Version one', 'Version two');
    expect(await agent.call('wait_for', { text: 'Version two' })).toContain('hot update');
  });

  test("it reaches no other site until the user approves, and uploads only its own machine's files", async () => {
    const url = t.site.page(`<input type=file onchange="this.files[0].text().then(say)">`, { host: 'docs.example' });
    for (const refused of [url, t.site.page('')])
      expect(await agent.refused('navigate', { url: refused })).toMatch(/not approved for you.*Tabwire popup/);
    const popup = await openPopup(t.user, context);
    await popup.getByRole('button', { name: /Approve docs\.example/ }).click();
    await agree(popup);
    await popup.getByText('May use docs.example').waitFor();
    await popup.close();
    await agent.call('navigate', { url });
    fs.writeFileSync(path.join(app.folder, 'note.txt'), 'from afar');
    expect(await agent.call('upload_file', { selector: 'input', paths: ['note.txt'] })).toContain('+ from afar');
    const shot = path.join(fs.realpathSync(app.folder), 'shot.png');
    expect(await agent.call('batch', { steps: [{ tool: 'screenshot', args: { path: 'shot.png' } }] })).toContain(shot);
    expect(fs.readFileSync(shot, 'latin1')).toMatch(/^.PNG/);
    const code = `await page.reload(); await page.setInputFiles('input', 'note.txt'); await page.screenshot({ path: 'scripted.png' });
      const computed = page.setInputFiles('input', 'index' + '.html').catch(({ message }) => message);
      return [await computed, await page.request.get('${t.site.at('/text')}').catch(({ message }) => message), await page.innerText('p')]`;
    expect(await agent.call('script', { code })).toMatch(
      /did not name this file.*not approved.*"from afar"]\nsaved .*scripted\.png/,
    );
    const onBrowsersMachine = path.join(scratch(), 'private.txt');
    fs.writeFileSync(onBrowsersMachine, 'private');
    await t.user.sets({ uploadFolders: [path.dirname(onBrowsersMachine)] });
    expect(await agent.refused('upload_file', { selector: 'input', paths: [onBrowsersMachine] })).toMatch(
      /outside the allowed folders/,
    );
    await agent.call('evaluate', {
      expression: `fetch('${t.site.at('/text?say=private')}', { mode: 'no-cors' }).then(() => 0)`,
    });
    expect(
      await agent.call('network', {
        id: /(r\d+) GET http\S+ fetch \(out of reach\)/.exec(await agent.call('network'))[1],
      }),
    ).not.toContain('private');
  });

  test("a file of several of the relay's messages arrives whole", async () => {
    await agent.call('script', { code: `'a crate, '.repeat(300_000)`, path: 'crates.json' });
    expect(
      JSON.parse(fs.readFileSync(path.join(app.folder, 'crates.json'), 'utf8')) === 'a crate, '.repeat(300_000),
    ).toBe(true);
  });

  test('a killed relay ends forwards and cuts a call off, and the link comes back without replaying it', async () => {
    const [, port] = /browser 127\.0\.0\.1:(\d+)/.exec(await agent.call('list_forwards'));
    const cutOff = agent.refused('evaluate', { expression: `note('ran'); fetch('/hang')` });
    await until('the call to run', () => t.site.hits.includes('docs.example/hang'));
    await relay.stop('SIGKILL');
    expect(await cutOff).toMatch(/unknown whether it took effect/);
    await until('the forward to close', () => isClosed(Number(port)));
    relay = await startRelay(relayArgs, env, machine.prefix);
    expect(relay.code).toBeUndefined();
    await relay.printed(/browser is connected/);
    expect(await agent.value('seen')).toEqual(['ran']);
  });

  test('Stop and Revoke act at once', async () => {
    const browserPort = await freePort();
    await agent.call('create_forward', { browserPort, targetPort: 1 });
    const popup = await openPopup(t.user, context);
    await popup.getByRole('button', { name: `Stop forward on port ${browserPort}` }).click();
    await until('the forward to close', () => isClosed(browserPort));
    const waiting = agent.refused('wait_for', { text: 'never' });
    await popup.locator('#agents').getByText('waiting for the page').waitFor();
    await popup.getByRole('button', { name: 'Revoke devbox' }).click();
    expect(await waiting).toMatch(/revoked/);
    await relay.printed(/revoked this pairing/);
    expect(await agent.refused('list_tabs')).toMatch(/revoked this credential/);
    await expect.poll(() => t.user.sets({})).toMatchObject({ holdings: [] });
    await popup.close();
  });
});

test('behind a TLS proxy with a trusted certificate, plain HTTPS MCP and `forward` work, and the main token does not', async () => {
  const [inner, outer] = [await freePort(), await freePort()];
  const proxy = https.createServer({ cert: trusted.cert, key: trusted.private }, (request, response) => {
    const { method, url, headers } = request;
    const onward = http.request({ host: '127.0.0.1', port: inner, method, path: url, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  proxy.on('upgrade', (request, socket) => {
    const onward = net.connect(inner, '127.0.0.1');
    onward.write(
      `GET ${request.url} HTTP/1.1\r\n${Object.entries(request.headers)
        .map((header) => `${header.join(': ')}\r\n`)
        .join('')}\r\n`,
    );
    socket
      .on('error', () => {})
      .pipe(onward.on('error', () => {}))
      .pipe(socket);
  });
  proxy.listen(outer, '127.0.0.1');
  const env = freshUser({ NODE_EXTRA_CA_CERTS });
  const relay = await startRelay(['--port', `${inner}`, '--behind-proxy', `https://127.0.0.1:${outer}`], env);
  try {
    await paste(relay.code);
    await relay.printed(/browser is connected/);
    const { url, token } = JSON.parse(fs.readFileSync(relay.credential, 'utf8'));
    // This process was started without the authority, so it goes to the relay as the proxy does.
    const direct = url.replace(`https://127.0.0.1:${outer}`, `http://127.0.0.1:${inner}`);
    await expect(overHttp({ url: direct.replace(/\/r\w+$/, ''), token: t.browser.token })).rejects.toMatchObject({
      code: 401,
    });
    const agent = await overHttp({ url: direct, token });
    const forward = await createForward(agent, echo.port);
    expect((await startHelper(forward.line).ended).stderr).toMatch(/certificate .* is not trusted/);
    const helper = startHelper(forward.line, env);
    await helper.printed(/now reaches it/);
    expect(`${await exchange(forward.browserPort, 'through')}`).toBe('through');
    const overStdioToo = await tabwireMcp(['--remote', relay.credential], { env, cwd: scratch() });
    expect(await overStdioToo.call('list_forwards')).toContain(forward.id);
    await Promise.all([agent.close(), overStdioToo.close(), helper.stop()]);
  } finally {
    await relay.stop();
    proxy.close().closeAllConnections();
  }
});

test.skipIf(!SSHD)("through `ssh -R` on another port, with a credential of the remote's own", async () => {
  const [sshd, port] = [await startSshd(), await freePort()];
  const credential = path.join(scratch(), 'remote.json');
  const { stdout } = await t.browser.cli([
    'remote',
    'add',
    'buildbox',
    '--port',
    `${port}`,
    '--credential',
    credential,
  ]);
  const tunnel = await sshd.tunnel(['-R', /-R (\S+)/.exec(stdout)[1]]);
  const agent = await tabwireMcp(['--remote', credential], { env: freshUser(), cwd: scratch() });
  try {
    expect(fs.readFileSync(credential, 'utf8')).not.toContain(t.browser.token);
    const browserPort = await freePort();
    await agent.call('create_forward', { browserPort, targetPort: t.site.port });
    t.site.page('<h1>Over SSH</h1>', { pathname: '/ssh' });
    expect(await agent.call('open_tab', { url: `:${browserPort}/ssh` })).toContain('Over SSH');
    await t.show('', { host: 'localhost', headers: { 'set-cookie': 'theme=dark' } });
    const alias = `http://localhost:${browserPort}`;
    t.site.page(`<a href="${alias}/ssh">Here</a><a href="${alias}/ssh" target=_blank>New</a>`, { pathname: '/links' });
    await agent.call('navigate', { url: `127.0.0.1:${browserPort}/links` });
    expect(await agent.call('click', { selector: '[target]' })).toMatch(/opened tab \d+/);
    expect(await agent.call('click', { selector: 'a:first-of-type' })).toContain('Over SSH');
    await agent.value(`fetch('${alias}/text', { mode: 'no-cors', credentials: 'include' }).then(() => 0)`);
    for (const [id] of (await agent.call('network')).matchAll(/\br\d+/g))
      expect((await agent.raw('network', { id })).text).not.toContain('theme');
    await expect(overHttp({ url: `http://127.0.0.1:${port}/mcp`, headers: {} })).rejects.toMatchObject({ code: 401 });
    await t.browser.cli(['remote', 'revoke', 'buildbox']);
    expect(await isClosed(browserPort)).toBe(true);
    expect(await agent.refused('list_tabs')).toMatch(/revoked/);
  } finally {
    await Promise.all([agent.close(), tunnel.stop(), sshd.stop()]);
  }
});
