// The tools for forwards. The host does the work, but calls pass through here so that a pause and the agent's scope
// apply.
import { forwardLine, forwardUrl } from '../../../protocol/forwards.ts';
import { own, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Tool } from './tool.ts';

export const createForward: Tool<'create_forward'> = {
  doing: 'opening a forward',
  needs: 'browser',
  async run({ agent, signal, services: { host } }, args) {
    const { forward, capability } = await host.connected.request(
      'createForward',
      { scope: agent.scope, ...args },
      signal,
    );
    return {
      sections: [
        own(forwardLine(forward)),
        say`On the machine of the target, start "tabwire forward --stdin", keep it running and write the next line to its standard input. Or save the line in a file of mode 0600 and run "tabwire forward FILE". It is a secret for one use: never put it in a command's arguments.`,
        own(capability),
        say`When list_forwards says that it is ready, open ${own(forwardUrl(forward))} in the browser.`,
      ],
      data: { forwards: [forward], capability },
    };
  },
};

export const listForwards: Tool<'list_forwards'> = {
  doing: 'listing forwards',
  needs: 'browser',
  async run({ agent, services: { host } }) {
    const forwards = await host.connected.request('listForwards', { scopeId: agent.scope.id });
    const lines = forwards.map((forward) => own(forwardLine(forward)));
    return {
      sections: lines.length > 0 ? lines : [say`You have no forwards. Make one with create_forward.`],
      data: { forwards },
    };
  },
};

export const stopForward: Tool<'stop_forward'> = {
  doing: 'ending a forward',
  needs: 'browser',
  async run({ agent, services: { host } }, { id }) {
    const forwards = await host.connected.request('listForwards', { scopeId: agent.scope.id });
    const running = forwards.find((forward) => forward.id === id && forward.state !== 'ended');
    if (!running) throw new Refusal(say`You have no running forward ${quoted(id, { max: 60 })}. See list_forwards.`);
    await host.connected.request('stopForwards', { ids: [id], reason: 'the agent stopped it' });
    return { sections: [say`stopped forward ${own(running.id)}`] };
  },
};
