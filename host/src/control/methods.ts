// The messages of a control connection, between the command line and a host, on this machine or another.

import * as z from 'zod';
import { MiB } from '../../../protocol/limits.ts';
import { method } from '../../../protocol/rpc.ts';
import { TOOL_NAMES } from '../../../protocol/tools.ts';
import {
  agentSchema,
  outputSchema,
  remoteSchema,
  replySchema,
  scopeSchema,
  uploadSchema,
} from '../../../protocol/wire.ts';

/** The first part of the path at which a remote agent opens a control connection. It is the same in every version. */
export const CONTROL_SERVICE = 'link';
/** A control connection carries whole files, in base64. */
export const MAX_CONTROL_MESSAGE_BYTES = 72 * MiB;

/** What a host serves. A remote agent may only say hello, join and call. */
export const controlMethods = {
  /** Comes first, and keeps this shape in every version. */
  hello: method({ secret: z.string().optional() }, z.object({ version: z.string(), build: z.string().optional() })),
  /**
   * `folder` is where the agent's files are, whichever tabs it reaches. An agent joins again when it moves to another
   * project.
   */
  join: method({ agent: agentSchema, folder: z.string().optional() }),
  call: method({ tool: z.string(), args: z.unknown().optional() }, replySchema),
  /**
   * Joins and calls in one request, for `tabwire call`. Its agent outlives the connection for a while, so that the next
   * call has the same tab. The request fails only if nothing was done.
   */
  shellCall: method(
    {
      location: z.object({ folder: z.string(), runId: z.string().optional() }),
      tool: z.enum(TOOL_NAMES),
      args: z.unknown().optional(),
    },
    z.object({ output: z.string(), isError: z.boolean().optional() }),
  ),
  openLink: method({ agent: agentSchema, url: z.string() }, z.boolean()),
  /** Lasts as long as the connection. Gives the URL that the token opens. */
  grant: method({ scope: scopeSchema, tokenDigest: z.hash('sha256') }, z.string()),
  /** Gives the agent's URL and token. */
  addTunnel: method({ name: z.string(), port: z.int().optional() }, z.object({ url: z.string(), token: z.string() })),
  isPaused: method({}, z.boolean()),
  listRemotes: method({}, z.array(remoteSchema)),
  revoke: method({ id: z.string() }),
};

/** What the agent's side serves. */
export const agentMethods = {
  /** `added` are the user's upload folders, for an agent on the browser's machine. */
  readUploads: method({ paths: z.array(z.string()), added: z.array(z.string()).optional() }, z.array(uploadSchema)),
  checkOutput: method({ output: outputSchema }),
  writeOutput: method({ output: outputSchema, base64: z.string() }, z.string()),
};
