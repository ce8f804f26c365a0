import * as z from 'zod';
import { newSecret } from '../secrets.ts';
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
export type Profile = z.infer<typeof profileSchema>;

const fileOf = (id: string): string => homePath('profiles', `${id}.json`);

export function knownProfiles(): Profile[] {
  return readEachState(listHome('profiles', '.json'), profileSchema);
}

export function openProfile(id: string, browser: string): Profile {
  return readState(fileOf(id), profileSchema) ?? { id, name: freeName(browser), token: newSecret(), moved: false };
}

export function saveProfile(profile: Profile): void {
  writeState(fileOf(profile.id), profile);
}

/** There while the last extension that came was of another build than the host. */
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
