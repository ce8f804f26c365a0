// The messages between the worker and the extension's own pages.
import * as z from 'zod';
import { method } from '../../protocol/rpc.ts';
import { endpointSchema, forwardSchema, remoteSchema, scopeSchema } from '../../protocol/wire.ts';

export const UI_PORT = 'ui';

const problemSchema = z.object({ title: z.string(), fix: z.string() });
export type Problem = z.infer<typeof problemSchema>;

const stateSchema = z.object({
  /** With neither, the bridge is off or connecting. */
  host: z.object({ endpoint: endpointSchema.optional(), problem: problemSchema.optional() }),
  agents: z.array(
    z.object({ name: z.string(), scope: scopeSchema, doing: z.string().optional(), tabId: z.number().optional() }),
  ),
  recent: z.array(z.object({ agent: z.string(), text: z.string(), at: z.number(), failed: z.boolean() })),
  /** `lent` counts the tabs that are the user's own. */
  workspaces: z.array(z.object({ scope: scopeSchema, tabIds: z.array(z.number()), lent: z.int() })),
  /** `wanted` lists the sites that it tried and was refused. */
  remotes: z.array(remoteSchema.extend({ wanted: z.array(z.string()) })),
  forwards: z.array(forwardSchema),
});
export type UiState = z.infer<typeof stateSchema>;

const pageSchema = z.object({
  /** Why agents cannot see it, if so. */
  barred: z.string().optional(),
  /** False where nothing is kept until the console is opened. */
  recorded: z.boolean(),
  counts: z.object({ errors: z.number(), warnings: z.number(), logs: z.number() }),
  messages: z.array(z.object({ level: z.string(), text: z.string() })),
  draft: z.object({ note: z.string(), element: z.string().optional() }),
});
export type PageState = z.infer<typeof pageSchema>;

const tabId = z.number();

export const workerMethods = {
  retry: method({}),
  newToken: method({}),
  pair: method({ code: z.string() }),
  revoke: method({ id: z.string() }),
  stopForward: method({ id: z.string() }),
  share: method({ tabId, workspaceId: z.string() }),
  takeBack: method({ tabId }),
  closeTabs: method({ workspaceId: z.string() }),
  listPorts: method({ workspaceId: z.string() }, z.array(z.object({ port: z.int(), process: z.string() }))),
  openPort: method({ workspaceId: z.string(), port: z.int() }),
  page: method({ tabId, withMessages: z.boolean() }, pageSchema),
  clearConsole: method({ tabId }),
  pickElement: method({ tabId, note: z.string() }),
  /** Gives a prompt to paste. */
  sendReport: method({ tabId, scopeId: z.string(), note: z.string() }, z.string()),
};

export const pageMethods = { show: method({ state: stateSchema }) };
