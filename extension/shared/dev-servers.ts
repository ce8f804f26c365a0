// All that is particular to one dev server or to the framework that it serves. To support another, add a row.
// The tracker and the page script read this too, so it holds only patterns.

/**
 * - `building`, then `built` or `failed`: the server is compiling, whether or not the page will change.
 * - `coming`: the page is about to fetch an update, which may turn out not to concern it.
 * - `updated`: an update does concern this page.
 * - `reloading`: the page is about to load again.
 */
export type DevServerEvent = 'building' | 'built' | 'failed' | 'coming' | 'updated' | 'reloading';

export interface EventPattern {
  match: RegExp;
  means: DevServerEvent;
  /** Finds each changed file, as its first group. */
  files?: RegExp;
}

/** A page that was rendered on the server ignores clicks for as long as all the conditions that are given hold. */
export interface Hydration {
  /** The window has a global whose name begins so. */
  global?: string;
  /** Selectors that some element matches, and that none does. */
  has?: string;
  lacks?: string;
  /** The element with this selector lacks an own property whose name begins so. */
  lacksKey?: [selector: string, prefix: string];
  /** This path of properties, from the element with this selector, leads to `true`. */
  flag?: [selector: string, ...keys: string[]];
}

export interface DevServer {
  name: string;
  /** Its socket's address or protocol. */
  socket?: RegExp;
  /** A message that only it sends, for a socket that cannot be known by those. */
  greeting?: RegExp;
  /** What its socket's messages, its client's logs and its client's requests mean. The first match counts. */
  messages?: EventPattern[];
  logs?: EventPattern[];
  fetches?: EventPattern[];
  /** Its client's requests, which are neither waited for nor listed. */
  traffic?: RegExp;
  /** Scripts and sources that hold none of the app's code. */
  libraries?: RegExp;
  /** What it puts in front of a file's path in the project. */
  prefix?: RegExp;
  /** What it puts in front of the path on the disk of a file outside its root. */
  diskPrefix?: string;
  /** Addresses that have a source file's name, but hold its compiled code. */
  compiled?: RegExp;
  /** Empty scripts that borrow the map of a real one, to give stacks their places. */
  standIns?: RegExp;
  /** Variables that it adds to the app's code. */
  variables?: RegExp;
  /** The folder that it keeps in the project's root, by which that root can be found. */
  folder?: string;
  /** Finds the paths in the project that a bundle names, as its first group. */
  modules?: RegExp;
  /** Scripts whose inline map names their file on the disk, which tells what folder is served. */
  mapNamesFile?: RegExp;
  /** Style sheets that it has bundled, whose line numbers are not those of a source file. */
  bundledStyles?: RegExp;
  /** The attribute by which a style element names its file. */
  styleAttribute?: string;
  /** The element in whose shadow root it shows errors. */
  overlayHost?: string;
  /** The frame in which it shows errors, with positions in generated code. */
  overlayFrame?: string;
  /** Its own badges and toolbars, which are no part of the app. */
  toolbars?: string;
  hydration?: Hydration;
}

const DEV_SERVERS: DevServer[] = [
  {
    name: 'Vite',
    socket: /^vite-(?:hmr|ping)$/,
    messages: [
      { match: /^\{"type":"update","updates":/, means: 'coming' },
      { match: /^\{"type":"full-reload"/, means: 'reloading' },
      { match: /^\{"type":"error","err":/, means: 'failed' },
    ],
    logs: [{ match: /^\[vite\] (?:css )?hot updated: /, means: 'updated', files: /updated: ([^\s?]+)/g }],
    traffic: /\/__(?:vite_ping|open-in-editor)\b/,
    libraries: /\/@(?:vite|react-refresh|solid-refresh|id\/)|\/vite\/deps\//,
    diskPrefix: '/@fs',
    overlayHost: 'vite-error-overlay',
    styleAttribute: 'data-vite-dev-id',
  },
  {
    name: 'Angular',
    messages: [
      { match: /^\{"type":"custom","event":"angular:component-update"/, means: 'updated', files: /"id":"(.+?)%40/g },
    ],
    // The map of a component's update leads to no file.
    libraries: /\/@ng\//,
    folder: '.angular',
    hydration: { has: '[ng-server-context][ngh]' },
  },
  {
    name: 'SvelteKit',
    libraries: /\.svelte-kit\//,
    folder: '.svelte-kit',
    hydration: { global: '__sveltekit_', lacks: '#svelte-announcer' },
  },
  {
    name: 'Nuxt',
    traffic: /\/__nuxt_dev(?:tools)?__\/|\/_nuxt\/builds\//,
    libraries: /\/\.nuxt\/|virtual:nuxt/,
    prefix: /^\/_nuxt(?=\/)/,
    folder: '.nuxt',
    mapNamesFile: /\.vue$/,
    toolbars: '#nuxt-devtools-container',
    hydration: { global: '__NUXT__', has: '#__nuxt', lacksKey: ['#__nuxt', '__vue_app__'] },
  },
  {
    name: 'Nuxt, once mounted',
    hydration: { flag: ['#__nuxt', '_vnode', 'component', 'subTree', 'suspense', 'isHydrating'] },
  },
  {
    name: 'Astro',
    messages: [{ match: /^\{"__isEnhancedAstroErrorPayload":true/, means: 'failed' }],
    toolbars: 'astro-dev-toolbar',
    hydration: { has: 'astro-island[ssr]:is([client=load],[client=idle],[client=only])' },
  },
  { name: 'React Server Components', compiled: /^(?:about|rsc)[\w-]*:/, standIns: /^(?:about|rsc):\/\/React\// },
  { name: 'React Router', hydration: { global: '__reactRouterContext', lacksKey: ['body', '__reactFiber$'] } },
  { name: 'Remix', hydration: { global: '__remixContext', lacksKey: ['body', '__reactFiber$'] } },
  {
    name: 'Next.js',
    socket: /\/_next\/(?:webpack-)?hmr\b/,
    messages: [
      { match: /^\{"(?:type|action)":"building"(?:\}|,"name")/, means: 'building' },
      { match: /^\{"(?:type|action)":"built",.*?"errors":\[[^\]]/, means: 'failed' },
      { match: /^\{"(?:type|action)":"built",.*?"hash":/, means: 'built' },
      { match: /^\{"(?:type|action)":"serverComponentChanges"/, means: 'updated' },
      { match: /^\{"(?:type|action)":"reloadPage"/, means: 'reloading' },
      {
        match: /^\{"(?:type|action)":"turbopack-message".*?"type":"partial"/,
        means: 'updated',
        files: /[{,]"\[project\]\/([^"]+?) \[[^"]*":\{/g,
      },
    ],
    // It says this also of compiling a route, so all that it tells is that scripts may have changed.
    logs: [{ match: /^\[Fast Refresh\] done/, means: 'built' }],
    traffic: /\/__nextjs_|\/_next\/static\/development\/_dev/,
    libraries: /\/_next\/static\/chunks\/[^/?]*(?:node_modules_|_next_dist_|turbopack)[^/?]*$|\[turbopack\]/,
    prefix: /^\/(?:\([\w-]+\)|\[project\])(?=\/)/,
    folder: '.next',
    bundledStyles: /\/_next\/static\//,
    modules: /\[project\]\/([^"\n]+?) \[/g,
    toolbars: '[data-nextjs-toast]',
    hydration: { global: '__next_f', lacks: 'next-route-announcer,#__next_error__' },
  },
  { name: 'Next.js with pages', hydration: { has: '#__NEXT_DATA__', lacks: 'next-route-announcer' } },
  {
    name: 'webpack and Rspack',
    greeting: /^\{"type":"(?:hot|liveReload)"\}$/,
    messages: [
      { match: /^\{"type":"invalid"/, means: 'building' },
      { match: /^\{"type":"(?:ok|still-ok|warnings)"(?:\}|,"data")/, means: 'built' },
      { match: /^\{"type":"errors","data"/, means: 'failed' },
      { match: /^\{"type":"static-changed"/, means: 'reloading' },
    ],
    logs: [{ match: /^\[HMR\] +- \.\/(?!node_modules)/, means: 'updated', files: /- (\S+)/g }],
    // The runtime's own chunk is updated with every build.
    fetches: [{ match: /\/(?!webpack\.|runtime\.)[^/]+\.hot-update\.m?js$/, means: 'updated' }],
    traffic: /\.hot-update\.(?:json|m?js)$|\/__webpack_hmr\b|\/webpack-dev-server\//,
    libraries: /\/webpack\/(?:runtime|bootstrap|startup)/,
    modules: /^(?:\/\*{3}\/ )?"\.\/([^"\n!]+)"[:(]/gm,
    compiled: /^(?:webpack|rspack)[\w-]*:/,
    variables: /__WEBPACK_/,
    overlayFrame: '#webpack-dev-server-client-overlay,#rspack-dev-server-client-overlay,#react-refresh-overlay',
  },
  {
    name: 'Rsbuild',
    socket: /\/rsbuild-hmr\b/,
    messages: [{ match: /^\{"type":"early-update"/, means: 'coming' }],
    bundledStyles: /\/static\/css\//,
  },
];

/** One column of the table, without its gaps. */
export function ofDevServers<Key extends keyof DevServer>(key: Key): NonNullable<DevServer[Key]>[] {
  return DEV_SERVERS.map((server) => server[key]).filter((value) => value !== undefined);
}

type PatternColumn = 'socket' | 'greeting' | 'traffic' | 'libraries' | 'prefix' | 'compiled' | 'standIns' | 'variables';

/** Matches what any pattern in the column does. */
function anyOf(key: PatternColumn): RegExp {
  const patterns = ofDevServers(key).map(({ source }) => source);
  return new RegExp(patterns.join('|'));
}

export const DEV_SOCKET = anyOf('socket');
export const DEV_GREETING = anyOf('greeting');
export const DEV_TRAFFIC = anyOf('traffic');
export const DEV_LIBRARIES = anyOf('libraries');
export const DEV_PREFIX = anyOf('prefix');
export const DEV_COMPILED = anyOf('compiled');
export const DEV_STAND_INS = anyOf('standIns');
export const DEV_VARIABLES = anyOf('variables');
