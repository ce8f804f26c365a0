declare module '@joplin/turndown-plugin-gfm' {
  export const gfm: import('turndown').Plugin;
}

/** The build bundles such an entry point and gives its code as a string, to be evaluated in pages. */
declare module '*?source' {
  const source: string;
  export default source;
}

declare module '*.css';
