// Turns the addresses under which files are served, or named in maps, into their paths in the project.
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { DEV_LIBRARIES, DEV_PREFIX, ofDevServers } from '../../shared/dev-servers.ts';
import { clip } from '../../shared/text.ts';

const FOLDERS = ['node_modules', ...ofDevServers('folder')].map((name) => `/${name}/`);
const MODULES = ofDevServers('modules');
/** Vite serves what lies outside its root under `/@fs/`, and React wraps a server's file in an address of its own. */
const ON_DISK = /(?:\/@fs|file:\/\/)(\/[^?#]*)/;
const MAX_KEPT = 5000;

export const LIBRARY = new RegExp(`node_modules/|${DEV_LIBRARIES.source}`);

export function isLibrary(address: string): boolean {
  return LIBRARY.test(address);
}

/** Unlike `decodeURIComponent`, this leaves a lone `%` as it is. */
function decodePath(path: string): string {
  return new URLSearchParams(`path=${path.replace(/[+&]/g, encodeURIComponent)}`).get('path') ?? path;
}

/** For a path that a dev server gives from its own root. */
export function projectPath(served: string): string {
  const path = decodePath(served).replace(DEV_PREFIX, '');
  return path.startsWith('/@fs/') ? path.slice('/@fs'.length) : path.replace(/^\/?(?:\.\/)*/, '');
}

/** What a page's scripts give away of where its project lies on the disk. */
export class Project {
  readonly #roots = new Set<string>();
  readonly #paths = new Set<string>();

  learnFromAddress(address: string): void {
    if (this.#paths.size + this.#roots.size > MAX_KEPT) return;
    const onDisk = ON_DISK.exec(address)?.[1];
    const url = onDisk ? undefined : parseUrl(address);
    const ends = FOLDERS.map((folder) => onDisk?.indexOf(folder) ?? -1).filter((index) => index > 0);
    if (onDisk && ends.length > 0) this.#roots.add(decodePath(onDisk.slice(0, Math.min(...ends) + 1)));
    else if (url && isWebUrl(url) && !isLibrary(address)) this.#paths.add(projectPath(url.pathname));
  }

  learnFromBundle(text: string): void {
    for (const pattern of MODULES) for (const [, path = ''] of text.matchAll(pattern).take(50)) this.#paths.add(path);
  }

  /** For a file's path on the disk. It stays as it is if the project's place is not known. */
  relative(given: string): string {
    const file = given.replaceAll('\\', '/').replace(/^(?=[a-z]:\/)/i, '/');
    if (!file.startsWith('/')) return file;
    const [root] = [...this.#roots].filter((each) => file.startsWith(each)).sort((a, b) => b.length - a.length);
    if (root) return file.slice(root.length);
    const endings = [...file.matchAll(/\//g)].map(({ index }) => file.slice(index + 1));
    return endings.find((ending) => this.#paths.has(ending)) ?? file;
  }

  pathOf(address: string, pageUrl: string | undefined): string {
    const onDisk = ON_DISK.exec(address)?.[1];
    if (onDisk) return this.relative(decodePath(onDisk));
    const url = parseUrl(address);
    if (!url || url.protocol === 'data:') return clip(address, 120);
    if (!isWebUrl(url)) return projectPath(url.pathname);
    const isOwn = url.origin === parseUrl(pageUrl ?? '')?.origin;
    return isOwn ? projectPath(url.pathname) || '(page)' : url.host + url.pathname;
  }
}
