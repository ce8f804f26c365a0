// Which tabs a client's entry reaches. An entry is widened to all tabs only when the user asks for that.
import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import type { ClientEdit } from '../install/install-record.ts';

export type TabReach = 'all-tabs' | 'workspace';

const ALL_TABS_FLAG = '--all-tabs';

const entrySchema = z.object({
  command: z.unknown().optional(),
  args: z.array(z.string()).catch([]),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
});

/** An entry counts as confined unless it plainly reaches all tabs. Undefined if it names no server. */
function reachOf(entry: unknown): TabReach | undefined {
  const { command, args = [], url, serverUrl, httpUrl } = entrySchema.safeParse(entry).data ?? {};
  if (command) return args.includes(ALL_TABS_FLAG) ? 'all-tabs' : 'workspace';
  const address = url ?? serverUrl ?? httpUrl;
  // The addresses of remotes and of `tabwire run` have a further part after /mcp.
  return address === undefined ? undefined : /\/mcp\/?$/.test(address) ? 'all-tabs' : 'workspace';
}

/** What follows `mcp` in an entry, such as `--browser edge`. */
export function optionsOf(entry: unknown): string[] {
  const args = entrySchema.safeParse(entry).data?.args ?? [];
  return args.includes('mcp') ? args.slice(args.indexOf('mcp') + 1) : [];
}

/** The reach for a client's file that has no entry, as when the client has lost it or moved to another folder. */
export function reachForNewEntry(entries: unknown[], edits: ClientEdit[]): TabReach {
  const isConfined =
    entries.some((entry) => reachOf(entry) === 'workspace') ||
    edits.some(({ added }) => !added.includes(ALL_TABS_FLAG));
  return isConfined ? 'workspace' : 'all-tabs';
}

/** The options for `tabwire mcp`: those that the entry has, with the reach that was asked for or else its own. */
export function mcpOptionsFor(
  entry: unknown,
  asked: TabReach | undefined,
  ifNew: TabReach,
): { options: string[]; reach: TabReach } {
  const reach = asked ?? reachOf(entry) ?? ifNew;
  const options = optionsOf(entry);
  if (reach === 'workspace') return { options: options.filter((option) => option !== ALL_TABS_FLAG), reach };
  if (options.includes(ALL_TABS_FLAG)) return { options, reach };
  if (options.some((option) => /^--remote(?:=|$)/.test(option))) {
    throw new TabwireError(
      "An entry with --remote cannot reach all tabs: the browser's user approves its sites. It was left untouched; remove it to use this machine's browser.",
    );
  }
  const namesFolder = (option: string, index: number) =>
    /^--workspace(?:=|$)/.test(option) || options[index - 1] === '--workspace';
  return { options: [ALL_TABS_FLAG, ...options.filter((option, index) => !namesFolder(option, index))], reach };
}
