declare module '@joplin/turndown-plugin-gfm' {
  export const gfm: import('turndown').Plugin;
}

/** The build bundles such an entry point and gives its code as a string, to be evaluated in pages. */
declare module '*?source' {
  const source: string;
  export default source;
}

declare module '*.css';

/** The standard extension APIs. What only Chromium has is left out, so that it shows as `chrome.*` in the code. */
declare module 'webextension-polyfill' {
  const browser: Omit<typeof chrome, 'debugger' | 'dom' | 'tabGroups'>;
  export default browser;
}
