// Notices when a dev server changes the page, from what Vite and webpack send over their sockets.
import * as z from 'zod';
import type { TabCommands } from '../cdp/commands.ts';
import type { Tab } from '../cdp/tab.ts';
import type { Journal } from './journal.ts';

const APPLY_MS = 3000;
/** React's refresh renders a moment after the module has loaded. */
const RENDER_MS = 120;
const APPLIED = /^\[vite\] (?:css )?hot updated: (\S+)|^\[HMR\] Updated modules|^\[Fast Refresh\] done/;

const viteMessage = z.object({
  type: z.enum(['update', 'full-reload', 'error']),
  updates: z.array(z.object({ acceptedPath: z.string() })).optional(),
  err: z.object({ stack: z.string() }).optional(),
});

/** For a console message from either source. */
export function noteIfHotUpdate(journal: Journal, text: string): void {
  const applied = APPLIED.exec(text);
  if (!applied) return;
  // Vite also says "hot updated" of a module that failed to build.
  if (!journal.buildFailed) journal.noteUpdate('hot update', applied[1]);
  journal.hotUpdates++;
  journal.hot = { awaited: Math.max(0, journal.hot.awaited - 1), at: Date.now() };
}

export function followHotUpdates({ connection }: Tab, journal: Journal): void {
  connection.on('Runtime.consoleAPICalled', ({ args: [first, second], timestamp }) => {
    const text =
      typeof first?.value === 'string' && first.value.startsWith('[') ? `${first.value} ${second?.value}` : '';
    if (timestamp > journal.detachedAt) noteIfHotUpdate(journal, text);
  });
  connection.on('Network.webSocketFrameReceived', ({ response: { payloadData } }) => {
    if (!/^\{"type":"(?:update|full-reload|error)"/.test(payloadData)) return;
    let message: z.infer<typeof viteMessage> | undefined;
    try {
      message = viteMessage.parse(JSON.parse(payloadData));
    } catch {
      return;
    }
    journal.buildFailed = !!message.err;
    if (message.err) journal.noteUpdate('build error');
    if (message.err || message.updates || message.type === 'full-reload') {
      journal.hot = { awaited: message.err ? 0 : (message.updates?.length ?? 1), at: Date.now() };
    }
  });
}

/** An agent often calls straight after saving a file, while the update is still on its way into the page. */
export async function awaitHotUpdate(tab: TabCommands, journal: Journal): Promise<void> {
  const { loading } = tab;
  const age = () => Date.now() - journal.hot.at;
  if (age() > APPLY_MS) return;
  await tab.until(
    () => journal.hot.awaited === 0 && !loading.fetching && loading.stage !== 'parsing',
    APPLY_MS - age(),
  );
  journal.hot.awaited = 0;
  if (age() < RENDER_MS) await tab.until(() => false, RENDER_MS - age());
}
