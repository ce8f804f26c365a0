// The forward tools. The host does the work; passing through here subjects them to pause and scope like any other.
import { TabwireError } from '../../../protocol/errors.ts';
import type { ForwardInfo } from '../../../protocol/wire.ts';
import { clip, counted, quote } from '../../shared/text.ts';
import type { Handler } from '../call.ts';
import { host } from '../host.ts';

const hostAndPort = (name: string, port: number): string => `${name.includes(':') ? `[${name}]` : name}:${port}`;

function forwardLine({
  id,
  browserHost,
  browserPort,
  targetHost,
  targetPort,
  state,
  expiresAt,
  bytes,
  connections,
  problem,
}: ForwardInfo): string {
  const route = `${id} browser ${hostAndPort(browserHost, browserPort)} -> target ${hostAndPort(targetHost, targetPort)}`;
  const life =
    state === 'ended'
      ? []
      : [`${Math.max(0, Math.ceil((expiresAt - Date.now()) / 1000))} s left`, counted(connections, 'connection')];
  return `${route} ${[state, ...life, `${bytes} bytes`].join(', ')}${problem ? `; ${problem}` : ''}`;
}

export const createForward: Handler<'create_forward'> = {
  on: 'browser',
  async run({ agent, signal }, args) {
    const { forward, capability } = await host().request('createForward', { scope: agent.scope, ...args }, signal);
    return {
      sections: [
        forwardLine(forward),
        'On the machine of the target, start "tabwire forward --stdin", keep it running and write the next line to its standard input. Or save the line in a file of mode 0600 and run "tabwire forward FILE". It is a secret for one use: never put it in a command\'s arguments.',
        { verbatim: capability },
        `When list_forwards says that it is ready, open http://${hostAndPort(forward.browserHost, forward.browserPort)}/ in the browser.`,
      ],
    };
  },
};

export const listForwards: Handler<'list_forwards'> = {
  on: 'browser',
  async run({ agent }) {
    const forwards = await host().request('listForwards', { scopeId: agent.scope.id });
    return {
      sections:
        forwards.length > 0 ? forwards.map(forwardLine) : ['You have no forwards. Make one with create_forward.'],
    };
  },
};

export const stopForward: Handler<'stop_forward'> = {
  on: 'browser',
  async run({ agent }, { id }) {
    const forwards = await host().request('listForwards', { scopeId: agent.scope.id });
    if (!forwards.some((forward) => forward.id === id && forward.state !== 'ended')) {
      throw new TabwireError(`You have no running forward ${quote(clip(id, 60))}. See list_forwards.`);
    }
    await host().request('stopForwards', { ids: [id], reason: 'the agent stopped it' });
    return { sections: [`stopped forward ${id}`] };
  },
};
