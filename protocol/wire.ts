// The messages between the host and the extension.
import * as z from 'zod';
import { method } from './rpc.ts';
import { scriptEnd, scriptStart } from './script.ts';
import { tools } from './tools.ts';

export const scopeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('all'), id: z.literal('all') }),
  z.object({ kind: z.literal('workspace'), id: z.string(), name: z.string(), root: z.string() }),
  z.object({ kind: z.literal('remote'), id: z.string(), name: z.string() }),
]);
export type Scope = z.infer<typeof scopeSchema>;
/** A scope with tabs of its own. */
export type Workspace = Exclude<Scope, { kind: 'all' }>;
export const ALL_TABS: Scope = { kind: 'all', id: 'all' };

export const agentSchema = z.object({
  id: z.string(),
  name: z.string(),
  scope: scopeSchema,
  /** The agent made calls before its connection broke, so it may believe that it still has a current tab. */
  returning: z.boolean().optional(),
  /** The project folder on this machine in which it was started. An agent that reaches all tabs may have one too. */
  folder: z.string().optional(),
});
export type AgentInfo = z.infer<typeof agentSchema>;

export const uploadSchema = z.object({
  name: z.string(),
  type: z.string(),
  base64: z.string(),
  lastModified: z.number().optional(),
  /** Set when a folder is uploaded: the file's path, beginning with that folder's name. */
  relativePath: z.string().optional(),
});
export type Upload = z.infer<typeof uploadSchema>;

/** A file that an agent has asked a tool to write. */
export const outputSchema = z.object({ path: z.string(), overwrite: z.boolean().optional() });
export type Output = z.infer<typeof outputSchema>;

export const endpointSchema = z.object({
  url: z.string(),
  token: z.string(),
  /** What `--browser` calls this profile. */
  name: z.string(),
  /** The usual port was taken, so both port and token are new. True until a client has used the new token. */
  moved: z.boolean(),
  /** The command that runs the installed command line, for stdio entries. */
  command: z.array(z.string()),
  env: z.record(z.string(), z.string()).optional(),
});
export type Endpoint = z.infer<typeof endpointSchema>;

export const remoteSchema = z.object({
  id: z.string(),
  name: z.string(),
  via: z.enum(['relay', 'tunnel']),
  /** Where the agent connects. */
  address: z.string(),
  /** Why a relay is not connected. */
  problem: z.string().optional(),
});
export type RemoteInfo = z.infer<typeof remoteSchema>;

export const forwardSchema = z.object({
  id: z.string(),
  scope: scopeSchema,
  /** The name under which the browser shows it, the same for all forwards of a scope. */
  hostname: z.string(),
  browserHost: z.string(),
  browserPort: z.int(),
  targetHost: z.string(),
  targetPort: z.int(),
  expiresAt: z.number(),
  state: z.enum(['waiting', 'listener-ready', 'ended']),
  bytes: z.number(),
  connections: z.int(),
  /** What last went wrong, or why it ended. */
  problem: z.string().optional(),
});
export type ForwardInfo = z.infer<typeof forwardSchema>;

export const replySchema = z.object({
  text: z.string(),
  /** In base64; see `pictureFormat`. */
  images: z.array(z.string()).optional(),
  isError: z.boolean().optional(),
  /** What the host needs of a result, so that it never reads the text. No client gets it. */
  data: z.object({ forwards: z.array(forwardSchema).optional(), capability: z.string().optional() }).optional(),
});
export type Reply = z.infer<typeof replySchema>;

/** A mistake in the extension's own code. Its message is left out, since that may quote a page. */
const faultSchema = z.object({ during: z.string(), name: z.string(), stack: z.array(z.string()) });
export type Fault = z.infer<typeof faultSchema>;

export const hostMethods = {
  /** Comes first, and keeps this shape in every version. */
  hello: method({ version: z.string() }, z.object({ version: z.string() })),
  /** Fails when no port is free. */
  serve: method({ profileId: z.uuid(), browser: z.string() }, endpointSchema),
  newToken: method({}),
  logFault: method({ fault: faultSchema }),
  readUploads: method(
    { agent: agentSchema, paths: z.array(z.string()), folders: z.array(z.string()) },
    z.array(uploadSchema),
  ),
  /** Fails if `writeOutput` would refuse the file. */
  checkOutput: method({ agent: agentSchema, output: outputSchema }),
  /** Gives the file's full path, on the agent's machine. */
  writeOutput: method({ agent: agentSchema, output: outputSchema, base64: z.string() }, z.string()),
  runScript: method(scriptStart, scriptEnd),
  tellScript: method({ scriptId: z.string(), message: z.string() }),
  /** Gives a file that the browser has just downloaded for a script, in base64. */
  readDownload: method({ path: z.string() }, z.string()),
  /** Gives the file's path. */
  savePicture: method({ png: z.string() }, z.string()),
  listPorts: method({ root: z.string() }, z.array(z.object({ port: z.int(), process: z.string() }))),
  isFolder: method({ path: z.string() }, z.boolean()),
  /** Replaces the set of folders whose changes are reported. */
  watchFolders: method({ roots: z.array(z.string()) }),
  createForward: method(
    { scope: scopeSchema, ...tools.create_forward.input.shape },
    z.object({ forward: forwardSchema, capability: z.string() }),
  ),
  /** Includes those that ended recently. */
  listForwards: method({ scopeId: z.string() }, z.array(forwardSchema)),
  stopForwards: method({ ids: z.array(z.string()), reason: z.string() }),
  pair: method({ code: z.string() }),
  revoke: method({ id: z.string() }),
};

export const extensionMethods = {
  call: method({ agent: agentSchema, tool: z.string(), args: z.unknown().optional() }, replySchema),
  scriptSent: method({ scriptId: z.string(), message: z.string() }),
  agentJoined: method({ agent: agentSchema }),
  agentLeft: method({ id: z.string() }),
  /** The agent holds no connection open, so it is unknown whether it still runs until it calls again. */
  agentQuiet: method({ id: z.string() }),
  /**
   * The first of an HTTP client's roots that the user has approved. If there is none, the popup asks the user about the
   * first root.
   */
  approvedFolder: method(
    { agentId: z.string(), folders: z.array(z.string()) },
    z.object({ root: z.string().optional(), declined: z.boolean() }),
  ),
  endpointChanged: method({ endpoint: endpointSchema }),
  /** False if the user's link policy leaves it to the system browser. */
  openLink: method({ agent: agentSchema, url: z.string() }, z.boolean()),
  isPaused: method({}, z.boolean()),
  /** Answers once the folder's pages have loaded again. */
  filesChanged: method({ root: z.string() }),
  remotesChanged: method({ remotes: z.array(remoteSchema), forwards: z.array(forwardSchema) }),
};

/** A reply's pictures are PNGs in base64, or JPEGs where those would be too large. */
export function pictureFormat(base64: string): 'png' | 'jpeg' {
  return base64.startsWith('/9j/') ? 'jpeg' : 'png';
}
