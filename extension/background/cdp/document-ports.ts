// A port to each document of a tab. When it closes, for whatever reason, `content/document-port.ts` removes Tabwire's
// scripts from the document.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { DOCUMENT_PORT, type DocumentPortMessage } from '../../shared/page-protocol.ts';
import { Signal } from '../model/signal.ts';

export class DocumentPorts {
  /** A key or button was pressed, by the user or an agent. Unlike `UserInput`, this works while Chrome is detached. */
  readonly input = new Signal();
  readonly frameSetAside = new Signal();
  readonly #tabId: number;
  /** By document. */
  readonly #ports = new Map<string, chrome.runtime.Port>();
  readonly #withFramesAside = new Set<string>();
  #isOpen = false;

  constructor(tabId: number) {
    this.#tabId = tabId;
  }

  /** Whether some document is missing another extension's frame. */
  get hasFramesAside(): boolean {
    return this.#withFramesAside.size > 0;
  }

  open(): void {
    if (this.#isOpen) return;
    this.#isOpen = true;
    browser.webNavigation.onCommitted.addListener(this.#committed);
    browser.webNavigation.getAllFrames({ tabId: this.#tabId }).then((frames) => {
      for (const { documentId } of frames ?? []) void this.#connect(documentId);
    }, ignore);
  }

  /**
   * Call it after setting frames aside in order to attach. The document's message may come only after the agent's call.
   */
  noteFramesAside(documentId: string): void {
    if (this.#isOpen) this.#withFramesAside.add(documentId);
  }

  close(): void {
    this.#isOpen = false;
    browser.webNavigation.onCommitted.removeListener(this.#committed);
    for (const port of this.#ports.values()) port.disconnect();
    this.#ports.clear();
    this.#withFramesAside.clear();
  }

  readonly #committed = ({ tabId, documentId }: { tabId: number; documentId: string }): void => {
    if (tabId === this.#tabId) void this.#connect(documentId);
  };

  async #connect(documentId: string): Promise<void> {
    const target = { tabId: this.#tabId, documentIds: [documentId] };
    const injection = browser.scripting.executeScript({ target, files: ['document-port.js'], injectImmediately: true });
    if (!(await injection.catch(ignore)) || this.#ports.has(documentId)) return;
    const port = browser.tabs.connect(this.#tabId, { name: DOCUMENT_PORT, documentId });
    port.onDisconnect.addListener(() => {
      // Chrome would log the error if nobody read it.
      void chrome.runtime.lastError;
      if (this.#ports.get(documentId) !== port) return;
      this.#ports.delete(documentId);
      this.#withFramesAside.delete(documentId);
    });
    // The tab was released meanwhile. Closing the port tells the document so.
    if (!this.#isOpen) return port.disconnect();
    this.#ports.set(documentId, port);
    port.onMessage.addListener((message: DocumentPortMessage) => {
      if (message === 'input') return this.input.emit();
      this.noteFramesAside(documentId);
      this.frameSetAside.emit();
    });
  }
}
