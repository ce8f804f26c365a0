import fs from 'node:fs';
import { TabwireError } from '../../../protocol/errors.ts';
import { BUILD } from '../../../protocol/release.ts';
import { type Handlers, Peer } from '../../../protocol/rpc.ts';
import { extensionMethods, hostMethods } from '../../../protocol/wire.ts';
import { CONNECTION_BROKE } from '../agents.ts';
import { expandHome } from '../files/paths.ts';
import { readDownload } from '../script/download.ts';
import { Sandboxes } from '../script/sandboxes.ts';
import { mismatchFile, openProfile } from '../state/browser-profile.ts';
import { writeState } from '../state/files.ts';
import { log, logFault } from '../state/log.ts';
import { savePicture } from '../state/pictures.ts';
import { listeningPorts } from '../workspace/listening-ports.ts';
import { FolderWatchers } from '../workspace/reload-on-save.ts';
import { type ExtensionPeer, ProfileServices } from './services.ts';

/** What the extension may ask of the host. */
export class Bridge {
  readonly extension: ExtensionPeer;
  readonly #watchers = new FolderWatchers(
    (root) => this.extension.request('filesChanged', { root }),
    (file) => !!this.#started?.files.isOutput(file),
  );
  readonly #sandboxes = new Sandboxes((scriptId, message) =>
    this.extension.notify('scriptSent', { scriptId, message }),
  );
  #started: ProfileServices | undefined;

  readonly #handlers: Handlers<typeof hostMethods> = {
    hello({ version }) {
      // On a mismatch the extension disconnects, so this is stored for `doctor` to report.
      if (version !== BUILD && version !== 'doctor') writeState(mismatchFile(), { extension: version, host: BUILD });
      return { version: BUILD };
    },
    serve: async ({ profileId, browser }) => {
      fs.rmSync(mismatchFile(), { force: true });
      const services = new ProfileServices(this.extension, openProfile(profileId, browser));
      await services.start().catch((error: Error) => {
        log(`cannot serve: ${error.message}`);
        throw error;
      });
      this.#started = services;
      return services.endpoint.describe();
    },
    logFault: ({ fault }) => logFault(fault),
    newToken: () => this.#services.newToken(),
    readUploads: ({ agent, paths, folders }, signal) => this.#services.files.readUploads(agent, paths, folders, signal),
    checkOutput: ({ agent, output }, signal) => this.#services.files.checkOutput(agent, output, signal),
    writeOutput: ({ agent, output, base64 }, signal) => this.#services.files.writeOutput(agent, output, base64, signal),
    runScript: (start, signal) => this.#sandboxes.run(start, signal),
    tellScript: ({ scriptId, message }) => this.#sandboxes.tell(scriptId, message),
    readDownload: ({ path }) => readDownload(path),
    savePicture: ({ png }) => savePicture(png),
    listPorts: ({ root }) => listeningPorts(root),
    isFolder: ({ path }) =>
      fs.promises.stat(expandHome(path)).then(
        (stats) => stats.isDirectory(),
        () => false,
      ),
    watchFolders: ({ roots }) => this.#watchers.set(roots),
    createForward: (params) => this.#services.createForward(params),
    listForwards: ({ scopeId }) => this.#services.forwards.all.filter(({ scope }) => scope.id === scopeId),
    stopForwards: ({ ids, reason }) => this.#services.forwards.stop(({ id }) => ids.includes(id), reason),
    pair: ({ code }) => this.#services.remotes.pair(code),
    revoke: ({ id }) => this.#services.revoke(id),
  };

  constructor(send: (message: unknown) => void) {
    this.extension = new Peer({ local: hostMethods, remote: extensionMethods, handlers: this.#handlers, send });
  }

  get #services(): ProfileServices {
    if (!this.#started) throw new TabwireError('The host is still starting. Try again.');
    return this.#started;
  }

  close(): void {
    this.extension.close(new TabwireError(CONNECTION_BROKE));
    this.#started?.sessions.endEventStreams();
    this.#started?.forwards.stop(() => true, 'the browser has quit, or Tabwire was switched off');
  }
}
