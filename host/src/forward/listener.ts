// The port that a forward takes on the browser's machine.
import { once } from 'node:events';
import net from 'node:net';
import { TabwireError } from '../../../protocol/errors.ts';
import { listen } from '../net/listen.ts';
import { errorCode } from '../system-errors.ts';

const LOOPBACKS = ['127.0.0.1', '::1'];

async function answers(host: string, port: number): Promise<boolean> {
  const probe = net.connect(port, host);
  return once(probe, 'connect', { signal: AbortSignal.timeout(300) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => probe.destroy());
}

async function isBusy(host: string, port: number): Promise<boolean> {
  // Outside Linux, a loopback address can be bound over another program's wildcard listener.
  if (process.platform !== 'linux' && (await answers(host, port))) return true;
  const trial = net.createServer();
  try {
    await listen(trial, port, host);
  } catch (error) {
    return errorCode(error) === 'EADDRINUSE';
  }
  await once(trial.close(), 'close');
  return false;
}

/**
 * `localhost` and the forward's own name mean both addresses, so this listens on both. Otherwise another program could
 * answer under that name.
 */
export async function openListeners(host: string, port: number): Promise<net.Server[]> {
  const busy = new TabwireError(
    `Port ${port} is in use on the browser's machine, and was left alone. Choose another browserPort.`,
  );
  for (const loopback of LOOPBACKS) if (await isBusy(loopback, port)) throw busy;
  const servers: net.Server[] = [];
  for (const loopback of LOOPBACKS) {
    const server = net.createServer({ allowHalfOpen: true });
    try {
      await listen(server, port, loopback);
      servers.push(server);
    } catch (error) {
      const code = errorCode(error);
      // A machine may lack the address that was not asked for.
      if (loopback !== host && code !== 'EADDRINUSE') continue;
      for (const opened of servers) opened.close();
      if (code === 'EADDRINUSE') throw busy;
      throw new TabwireError(
        `The browser's machine cannot listen on ${host} port ${port} (${code}). Choose a browserPort above 1023, on 127.0.0.1.`,
      );
    }
  }
  return servers;
}
