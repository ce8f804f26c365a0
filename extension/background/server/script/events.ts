// Tells a script what happens in a tab: documents, messages, dialogs, downloads, popups.
import browser from 'webextension-polyfill';
import { within } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { CONSOLE_ENTRY_CHARS } from '../../../../protocol/limits.ts';
import type { PageEvent } from '../../../../protocol/script.ts';
import { say } from '../../../shared/phrase.ts';
import { awaitDownload } from '../../actions/downloads.ts';
import { untilTabShows } from '../../actions/side-effects.ts';
import type { EventOf, Protocol, Session } from '../../cdp/session.ts';
import type { ConsoleMessage } from '../../model/console.ts';
import { isFavicon } from '../../model/request.ts';
import { preview } from '../../observe/remote-objects.ts';
import { dialogPhrase } from '../../render/dialog.ts';
import { outputFile } from '../../tools/output-file.ts';
import type { ScriptTab, StepHandlers } from './script-tab.ts';
import { msLeft } from './step.ts';
import { followSockets, followTraffic } from './traffic.ts';

/** How long after `window.open` Chrome may take to announce the tab. */
const POPUP_MS = 1000;

function pageError(stack: string): PageEvent {
  const [, name = '', message = ''] = /^(?:(\w+): )?(.*?)(?:\n +at .*)?$/s.exec(stack) ?? [];
  return { name: 'pageerror', error: { name, message, stack } };
}

function eventOf({ kind, level, text, stack: [place] }: ConsoleMessage): PageEvent {
  if (kind === 'uncaught') return pageError(text.replace(/^Uncaught (?:\(in promise\) )?/, ''));
  const location = { url: place?.url ?? '', lineNumber: place?.line ?? 0, columnNumber: place?.column ?? 0 };
  return { name: 'console', type: level === 'info' ? 'log' : level, text, location };
}

export class Happenings {
  readonly downloads = new Map<string, EventOf<'Page.downloadWillBegin'>>();
  readonly startedAt = Date.now();
  /** The leave-page question was answered with "stay". */
  hasStayed = false;
  readonly #tab: ScriptTab;

  constructor(tab: ScriptTab) {
    this.#tab = tab;
    this.#followDocuments();
    this.#followPopups();
    this.#followDialogs();
    // A dev server's page has thousands of requests, which a script that never names them is spared.
    if (tab.script.mentions(/request|response|route/i)) followTraffic(tab);
    if (tab.script.mentions(/websocket/)) followSockets(tab);
    if (tab.script.mentions(/console|pageerror/)) this.#followConsole();
  }

  #followDocuments(): void {
    const tab = this.#tab;
    const { view } = tab;
    const navigated = (frameId: string) => {
      const frame = view.frameById(frameId);
      tab.tellState();
      if (frame && view.reachesFrame(frame)) tab.tell({ name: 'framenavigated', frameId });
    };
    const removed = (tabId: number) => tabId === view.id && setTimeout(() => tab.tellState());
    browser.tabs.onRemoved.addListener(removed);
    tab.undoings.push(
      () => browser.tabs.onRemoved.removeListener(removed),
      view.on('Page.frameNavigated', ({ frame }) => navigated(frame.id)),
      view.on('Runtime.executionContextCreated', () => tab.tellState()),
      view.on('Page.frameDetached', () => tab.tellState()),
      view.on('Page.navigatedWithinDocument', ({ frameId }) => navigated(frameId)),
      view.on('Page.domContentEventFired', (_, { kind }) => kind === 'page' && tab.tell({ name: 'domcontentloaded' })),
      view.on('Page.loadEventFired', (_, { kind }) => kind === 'page' && tab.tell({ name: 'load' })),
      view.on('Page.fileChooserOpened', ({ mode }) =>
        tab.tell({ name: 'filechooser', isMultiple: mode === 'selectMultiple' }),
      ),
      view.on('Page.downloadWillBegin', (event) => {
        const { guid: downloadId, url, suggestedFilename, frameId } = event;
        const frame = view.frameById(frameId);
        if (view.isBlocked(url) || (frame && !view.reachesFrame(frame))) return;
        this.downloads.set(downloadId, event);
        tab.tell({ name: 'download', downloadId, url: url.slice(0, CONSOLE_ENTRY_CHARS), suggestedFilename });
      }),
    );
  }

  #followPopups(): void {
    const tab = this.#tab;
    const { view, script } = tab;
    let expected: PromiseWithResolvers<void> | undefined;
    const owe = (work: Promise<unknown>) => {
      const owed = work.catch(tab.pages.logAndIgnore).finally(() => tab.owed.delete(owed));
      tab.owed.add(owed);
    };
    const adopt = async (tabId: number) => {
      await untilTabShows(view, tabId);
      const info = await script.call.browser.tab(tabId);
      if (info && !script.ended.aborted) await script.adopt(info, view.id);
    };
    tab.undoings.push(
      view.on('Page.windowOpen', () => {
        expected = Promise.withResolvers();
        owe(within(POPUP_MS, expected.promise));
      }),
      script.call.browser.screen.tabOpened.listen((openerId, tabId) => {
        if (openerId !== view.id) return;
        // What the user opens from this tab meanwhile is theirs.
        if (view.input.isAgentActing) owe(adopt(tabId));
        expected?.resolve();
      }),
    );
  }

  #followDialogs(): void {
    const tab = this.#tab;
    const { view } = tab;
    tab.undoings.push(
      view.dialogs.onOpen(() => {
        const { dialog } = view;
        // A sign-in needs handle_dialog, and a dialog that the user has caused is theirs to answer.
        if (!dialog || dialog.outOfReach || dialog.type === 'sign-in' || !(view.input.isAgentActing || tab.isActing))
          return;
        tab.awaitAnswer();
        tab.tell({
          name: 'dialog',
          type: dialog.type,
          message: dialog.message,
          defaultValue: dialog.defaultText ?? '',
        });
      }),
      view.on('Page.javascriptDialogClosed', () => tab.isActing || tab.noteAnswered()),
    );
  }

  #followConsole(): void {
    const tab = this.#tab;
    const { view } = tab;
    // On attaching, Chrome replays what came before. Other extensions' scripts log into the same console.
    const isSeen = (timestamp: number, session: Session, contextId?: number) =>
      timestamp >= this.startedAt &&
      view.frames.some(
        ({ main }) => session.kind === 'worker' || (main?.session === session && (contextId ?? main.id) === main.id),
      );
    const log = (type: string, text: string, place?: Partial<Protocol.Runtime.CallFrame>) => {
      const { url = '', lineNumber = 0, columnNumber = 0 } = place ?? {};
      tab.tell({
        name: 'console',
        type,
        text: text.slice(0, CONSOLE_ENTRY_CHARS),
        location: { url, lineNumber, columnNumber },
      });
    };
    tab.undoings.push(
      view.on('Runtime.consoleAPICalled', ({ type, args, timestamp, executionContextId, stackTrace }, session) => {
        const caller = stackTrace?.callFrames.find(({ url }) => !url.startsWith('chrome-extension:'));
        if (isSeen(timestamp, session, executionContextId))
          log(type, args.map((arg) => preview(arg).text).join(' '), caller);
      }),
      view.on('Log.entryAdded', ({ entry }, session) => {
        const { source, level, text, timestamp, url = '' } = entry;
        if (source !== 'worker' && isSeen(timestamp, session) && !view.isBlocked(url) && !isFavicon(url))
          log(level, text, entry);
      }),
      view.on('Runtime.exceptionThrown', ({ timestamp, exceptionDetails }, session) => {
        const { exception, text, executionContextId } = exceptionDetails;
        if (!isSeen(timestamp, session, executionContextId)) return;
        const stack = (exception ? preview(exception).text : text).slice(0, CONSOLE_ENTRY_CHARS);
        tab.tell(pageError(stack));
      }),
    );
  }
}

export const events: StepHandlers<'answerDialog' | 'download' | 'messages'> = {
  messages: async ({ view }) => view.journal.currentPage().messages.map(eventOf),

  async answerDialog(tab, step) {
    const { view, script, lastAction } = tab;
    const { dialog } = view;
    if (!dialog) throw new TabwireError('Cannot answer a dialog which is already handled!');
    // As in Playwright, a dialog with no handler is dismissed and a page is left, unless the user may have work in it.
    const mayLeave = dialog.type === 'beforeunload' && script.call.browser.isUntouchedByUser(view.info);
    const { accept = mayLeave, text } = step.args;
    if (step.args.accept === undefined) {
      const advice =
        !accept && dialog.type !== 'alert' && say`; to accept, first call page.once('dialog', (d) => d.accept())`;
      const cause = !!lastAction?.line && say`line ${lastAction.line}: `;
      script.note(say`${cause}with no handler, ${accept ? 'accepted' : 'dismissed'} ${dialogPhrase(dialog)}${advice}`);
    }
    tab.part(Happenings).hasStayed = dialog.type === 'beforeunload' && !accept;
    // The action that raised it goes on.
    const timing = { ...step, line: lastAction?.line, noWait: !!lastAction?.noWait };
    await tab
      .takeTurn(timing, () => tab.runTool(timing, 'handle_dialog', { accept, text }))
      .finally(() => tab.noteAnswered());
  },

  async download(tab, step) {
    const { view, script } = tab;
    const { call } = script;
    const { downloadId, give, saveAs } = step.args;
    const { downloads, startedAt } = tab.part(Happenings);
    const event = downloads.get(downloadId);
    const item = event && (await awaitDownload(view, event.url, startedAt, Math.min(msLeft(step), 2 ** 30)));
    if (!item || item.state === 'in_progress')
      throw new TabwireError('The download has not finished; the browser may be asking the user where to save it.');
    const failure = item.state === 'complete' ? null : `${item.error}`;
    // A remote agent learns nothing of this machine's folders.
    if (give === 'outcome')
      return { failure, path: call.agent.scope.kind === 'remote' ? event.suggestedFilename : item.filename };
    if (failure) throw new TabwireError(`The download failed: ${failure}.`);
    if (!/^(?:blob|data):/.test(item.finalUrl)) call.browser.mustReach(item.finalUrl);
    const base64 = await call.services.host.connected.request('readDownload', { path: item.filename }, script.ended);
    if (saveAs === undefined) return base64;
    const file = await outputFile(call, { path: saveAs, overwrite: script.overwrite }, ['']);
    script.note(await file.write(base64));
    return '';
  },
};
