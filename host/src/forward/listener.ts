// The port that a forward takes on the browser's machine.
import { once } from 'node:events';
import net from 'node:net';
import { TabwireError } from '../../../protocol/errors.ts';
import { listen } from '../net/listen.ts';
import { errorCode } from '../processes.ts';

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
  // Elsewhere a loopback address can be bound over another program's wildcard listener.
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

/** `localhost` means both addresses, so a port that is taken on either would be shadowed or would shadow. */
export async function openListener(host: string, port: number): Promise<net.Server> {
  const busy = new TabwireError(
    `Port ${port} is in use on the browser's machine, and was left alone. Choose another browserPort.`,
  );
  for (const loopback of LOOPBACKS) if (await isBusy(loopback, port)) throw busy;
  const server = net.createServer({ allowHalfOpen: true });
  await listen(server, port, host).catch((error: unknown) => {
    if (errorCode(error) === 'EADDRINUSE') throw busy;
    throw new TabwireError(
      `The browser's machine cannot listen on ${host} port ${port} (${errorCode(error)}). Choose a browserPort above 1023, on 127.0.0.1.`,
    );
  });
  return server;
}
