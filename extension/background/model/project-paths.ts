// Turns the addresses under which files are served, or named in maps, into their paths in the project.
import { isWebUrl, parseUrl } from '../../../protocol/address.ts';
import { DEV_LIBRARIES, DEV_PREFIX, ofDevServers } from '../../shared/dev-servers.ts';
import { clip } from '../../shared/text.ts';

const FOLDERS = ['node_modules', ...ofDevServers('folder')].map((name) => `/${name}/`);
const MODULES = ofDevServers('modules');
const NAMING_FILE = ofDevServers('mapNamesFile');
const DISK_PREFIXES = ofDevServers('diskPrefix');
/** It may stand anywhere in an address, since React wraps a server's `file://` address in another. */
const ON_DISK = new RegExp(`(?:${[...DISK_PREFIXES, 'file://'].join('|')})(/[^?#]*)`);
const MAX_KEPT = 5000;
const MAX_SEARCHED = 200;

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
  const diskPrefix = DISK_PREFIXES.find((prefix) => path.startsWith(`${prefix}/`));
  return diskPrefix ? path.slice(diskPrefix.length) : path.replace(/^\/?(?:\.\/)*/, '');
}

/** Each way to leave out the first folders of a path, the longest first. */
const endingsOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));

/** The file on the disk that an inline map says it is of. */
function fileOfMap(mapUrl: string): string | undefined {
  try {
    return /"file":"(\/[^"]+)"/.exec(atob(/^data:.*?base64,(.*)/.exec(mapUrl)?.[1] ?? ''))?.[1];
  } catch {
    return undefined;
  }
}

/** Learns from a page's scripts where its project is on the disk, and writes paths relative to that. */
export class ProjectPaths {
  readonly #roots = new Set<string>();
  /** The paths of the page's scripts, relative to the folder that is served. */
  readonly #paths = new Set<string>();
  /** That folder on the disk, which need not be the project's root. Empty if it could not be found. */
  #served: string | undefined;

  learnFromAddress(address: string, mapUrl = ''): void {
    if (this.#paths.size + this.#roots.size > MAX_KEPT) return;
    const onDisk = ON_DISK.exec(address)?.[1];
    const ends = FOLDERS.map((folder) => onDisk?.indexOf(folder) ?? -1).filter((index) => index > 0);
    if (onDisk && ends.length > 0) this.#roots.add(decodePath(onDisk.slice(0, Math.min(...ends) + 1)));
    const url = onDisk ? undefined : parseUrl(address);
    if (!url || !isWebUrl(url) || isLibrary(address)) return;
    const path = projectPath(url.pathname);
    this.#paths.add(path);
    if (this.#served !== undefined || url.search.includes('&') || !NAMING_FILE.some((kind) => kind.test(path))) return;
    const file = fileOfMap(mapUrl);
    this.#served = file?.endsWith(`/${path}`) ? file.slice(0, -path.length) : '';
  }

  /**
   * A bundler names a module by its path in the project in its code or address, and by its whole path in its map. The
   * difference is the project's root.
   */
  learnFromBundle(address: string, sources: string[], text = ''): void {
    const named = MODULES.flatMap((pattern) => [...text.matchAll(pattern)].map(([, path]) => path));
    const url = parseUrl(address);
    const modules = new Set(url && !isWebUrl(url) ? [projectPath(url.pathname)] : named);
    for (const source of sources.slice(0, MAX_SEARCHED)) {
      const file = decodePath(parseUrl(source)?.pathname ?? '');
      const path = endingsOf(file).find((ending) => modules.has(ending));
      if (path && path !== projectPath(file)) this.#roots.add(file.slice(0, -path.length));
      else if (source.startsWith('file:')) this.learnFromAddress(source);
    }
  }

  /** For a file's path on the disk. It stays as it is if the project's place is not known. */
  relative(given: string): string {
    const file = given.replaceAll('\\', '/').replace(/^(?=[a-z]:\/)/i, '/');
    if (!file.startsWith('/')) return file;
    return this.#fromRoot(file) ?? endingsOf(file).find((ending) => this.#paths.has(ending)) ?? file;
  }

  pathOf(address: string, pageUrl: string | undefined): string {
    const onDisk = ON_DISK.exec(address)?.[1];
    if (onDisk) return this.relative(decodePath(onDisk));
    const url = parseUrl(address);
    if (!url || url.protocol === 'data:') return clip(address, 120);
    const isSameOrigin = !isWebUrl(url) || url.origin === parseUrl(pageUrl ?? '')?.origin;
    const path = projectPath(url.pathname);
    const isScript = this.#paths.has(path);
    // A path on the disk in a map has been resolved like an address.
    const inProject = this.#fromRoot(isScript ? (this.#served ?? '') + path : decodePath(url.pathname));
    return inProject ?? (isSameOrigin ? path || '(page)' : url.host + url.pathname);
  }

  #fromRoot(file: string): string | undefined {
    const [root] = [...this.#roots].filter((each) => file.startsWith(each)).sort((a, b) => b.length - a.length);
    return root && file.slice(root.length);
  }
}
