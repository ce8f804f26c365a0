// The messages between the worker and the extension's own pages.
import * as z from 'zod';
import { method } from '../../protocol/rpc.ts';
import { endpointSchema, forwardSchema, remoteSchema, scopeSchema } from '../../protocol/wire.ts';

export const UI_PORT = 'ui';
export const MAX_PICKS = 10;
export const NOTE_CHARS = 4000;

const problemSchema = z.object({ title: z.string(), fix: z.string(), more: z.string().optional() });
export type Problem = z.infer<typeof problemSchema>;

const namedTab = z.object({ id: z.number(), title: z.string() }).optional();

const stateSchema = z.object({
  /** With neither, the bridge is off or connecting. */
  host: z.object({ endpoint: endpointSchema.optional(), problem: problemSchema.optional() }),
  agents: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      scope: scopeSchema,
      /** The project of one that reaches all tabs. */
      folder: z.string().optional(),
      /** Where its reports go. */
      inboxId: z.string(),
      /** Set while it holds no connection open, and so may have quit. */
      quietSince: z.number().optional(),
      doing: z.string().optional(),
      tab: namedTab,
    }),
  ),
  recent: z.array(
    z.object({ agent: z.string(), text: z.string(), at: z.number(), failed: z.boolean(), tab: namedTab }),
  ),
  /** `lent` counts the user's own tabs that they have shared with it. */
  workspaces: z.array(z.object({ scope: scopeSchema, tabIds: z.array(z.number()), lent: z.int() })),
  /** `wanted` lists the sites that it tried and was refused. */
  remotes: z.array(remoteSchema.extend({ wanted: z.array(z.string()) })),
  forwards: z.array(forwardSchema),
  wantedFolders: z.array(z.object({ agent: z.string(), folder: z.string() })),
});
export type UiState = z.infer<typeof stateSchema>;

const tabStateSchema = z.object({
  /** Why agents cannot see it, if so. */
  barred: z.string().optional(),
  identity: z.string().optional(),
  /** False where nothing is kept until the console is opened. */
  recorded: z.boolean(),
  counts: z.object({ errors: z.number(), warnings: z.number(), logs: z.number() }),
  messages: z.array(z.object({ level: z.string(), text: z.string() })),
  /** The remote agents that cannot use it until its site is approved. */
  unapproved: z.array(z.object({ id: z.string(), name: z.string(), site: z.string() })),
});
export type UiTabState = z.infer<typeof tabStateSchema>;

const pickSchema = z.object({
  key: z.string(),
  label: z.string(),
  selector: z.string(),
  url: z.string(),
  sites: z.array(z.string()),
  note: z.string(),
});
export const draftSchema = z.object({
  note: z.string(),
  picks: z.array(pickSchema).max(MAX_PICKS),
  /** The recipient's inbox, once the user has chosen one or begun to write. */
  scopeId: z.string().optional(),
  /** What went wrong while the popup was closed. */
  problem: z.string().optional(),
});
export type Draft = z.infer<typeof draftSchema>;

const sentSchema = z.object({
  /** For the user to paste. */
  prompt: z.string(),
  /** The agents that are there to read it. */
  receivers: z.array(z.string()),
  /** The agents that may have quit, and get it if they have not. */
  quiet: z.array(z.string()),
  unread: z.int(),
  /** The oldest unread report had to go. */
  dropped: z.boolean(),
});
export type Sent = z.infer<typeof sentSchema>;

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
  listPorts: method({ root: z.string() }, z.array(z.object({ port: z.int(), process: z.string() }))),
  /** With no workspace, the tab is the user's. */
  openPort: method({ workspaceId: z.string().optional(), port: z.int() }),
  declineFolder: method({ folder: z.string() }),
  /** True also where no host can be asked. */
  isFolder: method({ path: z.string() }, z.boolean()),
  page: method({ tabId, withMessages: z.boolean() }, tabStateSchema),
  clearConsole: method({ tabId }),
  draft: method({ tabId }, draftSchema),
  saveDraft: method({ tabId, draft: draftSchema }),
  pickElement: method({ tabId, byKeyboard: z.boolean() }),
  sendReport: method({ tabId, scopeId: z.string() }, sentSchema),
};

export const pageMethods = { show: method({ state: stateSchema }) };
