// Modules that scripts/build-host.mjs writes.

declare module "#built/kernel" {
  const base64: string;
  export default base64;
}

/** A thread's program with all that it imports, for `startThread`. */
declare module "#programs/*" {
  const source: string;
  export default source;
}
