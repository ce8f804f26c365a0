// What ends by itself after minutes, on real sockets and a fake clock.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startAgentEnd } from '../../host/src/forward/agent-end.ts';
import { Forwards } from '../../host/src/forward/forwards.ts';
import { dial as dialWebSocket } from '../../host/src/net/websocket.ts';
import { Relay } from '../../host/src/relay/relay.ts';
import { freePort } from '../support/site.ts';
import { dial, echoServer, exchange, isClosed, portOf } from '../support/tcp.ts';

const MINUTE = 60_000;
let [server, url] = [];

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${portOf(server)}`;
});
afterEach(() => {
  vi.useRealTimers();
  server.close().closeAllConnections();
});

describe('a pairing code', () => {
  function codeAged(ms) {
    const paired = vi.fn();
    const { secret } = new Relay(server, { id: 'r0123456789abcdef', name: 'devbox', agentToken: 'token', paired });
    vi.advanceTimersByTime(ms);
    return { paired, pair: () => dialWebSocket({ url: `${url}/pair` }, secret, 1024) };
  }

  test('works for ten minutes', async () => {
    const { paired, pair } = codeAged(10 * MINUTE);
    const socket = await pair();
    socket.resume();
    expect(JSON.parse((await once(socket, 'message'))[0])).toMatchObject({ name: 'devbox' });
    expect(paired).toHaveBeenCalledOnce();
  });

  test('is refused after that, with the way to a new one', async () => {
    const { paired, pair } = codeAged(10 * MINUTE + 1);
    await expect(pair()).rejects.toThrow(/code has expired.*--pair/);
    expect(paired).not.toHaveBeenCalled();
  });
});

describe('a forward', () => {
  async function startForward() {
    const [target, browserPort, spend] = [await echoServer(), await freePort(), vi.fn()];
    const forwards = new Forwards({ grant: () => spend }, () => {});
    const scope = { kind: 'all', id: 'all' };
    server.on('upgrade', (...upgrade) => forwards.upgrade(scope, ...upgrade));
    const { capability } = await forwards.create({ scope, browserPort, targetPort: target.port }, { url }, []);
    const { ended } = await startAgentEnd(JSON.parse(capability));
    onTestFinished(() => {
      forwards.stop(() => true, 'the test is over');
      target.close();
    });
    return { forwards, browserPort, ended };
  }

  async function echoed(socket) {
    socket.write('x');
    return `${await once(socket, 'data')}`;
  }

  test('ends after five minutes by default, which using it does not renew', async () => {
    const { forwards, browserPort, ended } = await startForward();
    vi.advanceTimersByTime(5 * MINUTE - 1);
    expect(`${await exchange(browserPort, 'x')}`).toBe('x');
    vi.advanceTimersByTime(1);
    expect(forwards.all).toMatchObject([{ state: 'ended', problem: 'its time ran out' }]);
    expect(await ended).toEqual({ reason: 'its time ran out', failed: false });
    expect(await isClosed(browserPort)).toBe(true);
  });

  test('closes a connection after two idle minutes, and keeps the others', async () => {
    const { forwards, browserPort } = await startForward();
    // No fake clock reaches a socket's idle timer, so the test reads its length and then cuts it short.
    const timed = vi.spyOn(net.Socket.prototype, 'setTimeout');
    onTestFinished(() => timed.mockRestore());
    const [idle, other] = [dial(browserPort), dial(browserPort)];
    expect([await echoed(idle), await echoed(other)]).toEqual(['x', 'x']);
    const accepted = timed.mock.contexts.find(({ remotePort }) => remotePort === idle.localPort);
    expect(accepted.timeout).toBe(2 * MINUTE);
    accepted.setTimeout(1);
    await once(idle, 'end');
    idle.destroy();
    expect(await echoed(other)).toBe('x');
    expect(forwards.all).toMatchObject([{ state: 'listener-ready', connections: 1 }]);
  });
});
