// The little of the WebAssembly API that is used here. Node's types leave it to the DOM library, which is not Node's.
declare namespace WebAssembly {
  interface Module {
    readonly [Symbol.toStringTag]: "WebAssembly.Module";
  }
  interface Memory {
    readonly buffer: ArrayBuffer;
    grow(pages: number): number;
  }
  const Global: new () => { value: number | bigint };
  const RuntimeError: new () => Error;
  const Module: new (bytes: Uint8Array) => Module;
  const Instance: new (module: Module, imports: object) => { exports: object };
}
