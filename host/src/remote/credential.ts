// The file with which an agent on another machine reaches the browser.
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import { pinnedAddressSchema } from '../net/websocket.ts';
import { readPrivateFile, writeState } from '../state/files.ts';

const MCP_PATH = /\/mcp\/(\w+)$/;
const credentialSchema = pinnedAddressSchema.extend({
  url: z.string().regex(MCP_PATH),
  token: z.string().regex(/^[\w-]+$/),
});

/** `url` and `token` also serve any MCP client as they are. */
export type RemoteCredential = z.infer<typeof credentialSchema>;

export function writeCredential(file: string, credential: RemoteCredential): void {
  writeState(file, credential);
}

export function readCredential(file: string): RemoteCredential {
  const text = readPrivateFile(file);
  try {
    return credentialSchema.parse(JSON.parse(text));
  } catch {
    throw new TabwireError(`${file} is not a remote credential. "tabwire relay" and "tabwire remote add" write one.`);
  }
}

/** The address of another of the host's services, reached the same way. */
export function serviceAt(credential: RemoteCredential, path: (id: string) => string): RemoteCredential {
  return { ...credential, url: credential.url.replace(MCP_PATH, (_, id: string) => path(id)) };
}
