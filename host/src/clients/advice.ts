// Notes on an entry that is valid but will not work well, for reasons that only the user can change.
import { type ClientName, clients, SERVER_NAME } from '../../../protocol/clients.ts';
import { runningHosts } from '../control/running-hosts.ts';
import { optionsOf } from './reach.ts';

/**
 * For an entry whose `--browser` is not running. That also happens after the extension is loaded again, which gives the
 * browser a new name.
 */
export function absentBrowser(entry: unknown, file: string): { detail: string; fix: string } | undefined {
  const options = optionsOf(entry).flatMap((option) => option.split(/(?<=^--browser)=/));
  const named = options.includes('--browser') && options[options.indexOf('--browser') + 1];
  const running = runningHosts().map(({ name }) => name);
  if (!named || running.length === 0 || running.includes(named)) return undefined;
  const choices = running.map((name) => `"${name}"`).join(' or ');
  return {
    detail: `The entry in ${file} names the browser "${named}", which is not running Tabwire.`,
    fix: `Start that browser. If you have loaded the extension again, it has a new name: change "${named}" to ${choices} after --browser in that entry.`,
  };
}

/** To let tools run unasked is the user's choice, so `setup` never writes this key. */
export function approvalNote(client: ClientName, entry: unknown): string | undefined {
  if (client !== 'codex' || 'default_tools_approval_mode' in Object(entry)) return undefined;
  return `Codex asks before each tool that can change something, and "codex exec" cancels it. To let them run unasked, add this under [${clients.codex.key}.${SERVER_NAME}]:
    default_tools_approval_mode = "approve"`;
}
