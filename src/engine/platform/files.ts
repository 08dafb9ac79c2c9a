/** A file system. Its errors have Node's `code`. */
export interface Files {
  /** `href` is a path or a file URL, and `file` the real path. */
  find(href: string, directory: string): { file: string; directory: string; size: number; isRegular: boolean };
  read(file: string): Uint8Array;
}
