// What the host stores for each browser profile: its name, port and token.
import * as z from 'zod';
import { newSecret } from '../crypto.ts';
import { readEachState, readState, writeState } from './files.ts';
import { homePath, listHome } from './home.ts';

const profileSchema = z.object({
  id: z.string(),
  name: z.string(),
  token: z.string(),
  port: z.int().optional(),
  moved: z.boolean(),
});

/** What the host remembers for one browser profile. */
export type BrowserProfile = z.infer<typeof profileSchema>;

const fileOf = (id: string): string => homePath('profiles', `${id}.json`);

export function knownProfiles(): BrowserProfile[] {
  return readEachState(listHome('profiles', '.json'), profileSchema);
}

export function openProfile(id: string, browser: string): BrowserProfile {
  return readState(fileOf(id), profileSchema) ?? { id, name: freeName(browser), token: newSecret(), moved: false };
}

export function saveProfile(profile: BrowserProfile): void {
  writeState(fileOf(profile.id), profile);
}

/** This file exists while the last extension that connected was of another build than the host. */
export function mismatchFile(): string {
  return homePath('version-mismatch.json');
}

export function lastMismatch(): { extension: string; host: string } | undefined {
  return readEachState([mismatchFile()], z.object({ extension: z.string(), host: z.string() }))[0];
}

export function mcpUrl(port: number): string {
  return `http://127.0.0.1:${port}/mcp`;
}

function freeName(browser: string): string {
  const taken = new Set(knownProfiles().map((profile) => profile.name));
  let name = browser;
  for (let count = 2; taken.has(name); count++) name = `${browser}-${count}`;
  return name;
}
