/** The build bundles such an entry point and gives its code as a string. */
declare module '*?source' {
  const source: string;
  export default source;
}

declare module '*.wasm' {
  const bytes: Uint8Array;
  export default bytes;
}

/** Node has it, and its types do not. */
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };
