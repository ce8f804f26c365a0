// What `mcp --remote` does for its agent: it reaches the host, reads and writes its files and runs forwards.

import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { forwardLine, forwardUrl } from '../../../protocol/forwards.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import { isToolName, takesSteps } from '../../../protocol/tools.ts';
import type { ForwardInfo, Reply } from '../../../protocol/wire.ts';
import { type HostConnection, handshake } from '../control/client.ts';
import { CONTROL_SERVICE, MAX_CONTROL_MESSAGE_BYTES } from '../control/methods.ts';
import { AgentFolder, type FindFolder } from '../files/agent-folder.ts';
import { parseCapability, startAgentEnd } from '../forward/agent-end.ts';
import { webSocketChannel } from '../net/channel.ts';
import { dial } from '../net/websocket.ts';
import { readCredential, serviceAt } from './credential.ts';
import { NamedFiles } from './named-files.ts';

type SendCall = (tool: string, args: unknown) => Promise<Reply>;

export class RemoteHost {
  readonly #file: string;
  readonly #files: NamedFiles;

  constructor(file: string, folder: FindFolder) {
    this.#file = file;
    this.#files = new NamedFiles(new AgentFolder(folder));
    readCredential(file);
  }

  /** The file is read each time, since pairing again replaces it. */
  async connect(): Promise<HostConnection> {
    const address = serviceAt(readCredential(this.#file), (id) => `/${CONTROL_SERVICE}/${id}`);
    const channel = webSocketChannel(await dial(address, address.token, MAX_CONTROL_MESSAGE_BYTES));
    return handshake(channel, undefined, this.#files.handlers);
  }

  async call(tool: string, args: unknown, send: SendCall): Promise<Reply> {
    if (tool === 'create_forward') return this.#createForward(args, send);
    const given = isToolName(tool) && takesSteps(tool) ? parseToolArgs(tool, args) : {};
    const steps = ('steps' in given && Array.isArray(given.steps) && given.steps) || [];
    if (steps.some((step) => step.tool === 'create_forward'))
      return { text: 'No step was run. Call create_forward by itself, not in a batch.', isError: true };
    return this.#files.during(tool, args, () => send(tool, args));
  }

  async #createForward(args: unknown, send: SendCall): Promise<Reply> {
    const { targetPort, targetHost = '127.0.0.1', browserPort } = parseToolArgs('create_forward', args);
    const reply = await send('create_forward', args);
    if (reply.isError) return reply;
    const { forwards: [created] = [], capability } = reply.data ?? {};
    if (!created || !capability) {
      throw new TabwireError(
        'The browser did not hand over the forward. Ask the user to run "tabwire setup" there and reload the extension.',
      );
    }
    const { id, token } = parseCapability(capability);
    try {
      // Where to connect comes from the agent and its credential, never from the other side.
      await startAgentEnd({
        ...serviceAt(readCredential(this.#file), () => `/forward/${id}`),
        id,
        token,
        targetHost,
        targetPort,
        browserPort,
      });
    } catch (error) {
      await send('stop_forward', { id });
      return { text: `The forward could not be started. ${messageOf(error)}`, isError: true };
    }
    const listed = (await send('list_forwards', {})).data?.forwards?.find((each) => each.id === id);
    const forward: ForwardInfo = listed ?? { ...created, state: 'listener-ready' };
    if (forward.state === 'ended') return { text: forwardLine(forward), isError: true };
    return { text: `${forwardLine(forward)}\nThis end is running. Open ${forwardUrl(forward)} in the browser.` };
  }
}
