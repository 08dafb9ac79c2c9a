// How to reach etcd, as a section of a file. The library has the rules.
import { z } from "zod";
import { checkEtcdOptions } from "../cluster/store/etcd/options.js";
import type { EtcdOptions } from "../cluster/types.js";
import { checkWithLibrary, InputError, type Place } from "../../files/input-error.js";
import { depending, fields, isMapping, listOf, name, option, optional, text } from "../../files/schemas.js";
import type { Path } from "../../files/yaml-file.js";

/** The URLs may come from a flag instead. */
export interface FileEtcdOptions extends Omit<EtcdOptions, "urls"> {
  urls?: string | undefined;
  passwordFile?: string | undefined;
}

const urls = listOf(text).transform((each) => each.join());

const options = fields({
  urls: optional(urls),
  prefix: optional(text),
  user: optional(text),
  password: optional(text),
  passwordFile: optional(name),
  caFile: optional(name),
  certFile: optional(name),
  keyFile: optional(name),
  leaseSeconds: option,
  historySeconds: option,
} satisfies Record<keyof FileEtcdOptions, z.ZodType>) as z.ZodType<FileEtcdOptions>;

const onlyUrls = urls.transform((each): FileEtcdOptions => ({ urls: each }));

/** Pass what it parses to `checkEtcdSection`. */
export const etcdSection = depending((input) => (isMapping(input) ? options : onlyUrls));

/** For a format's `isText`. Here and below, paths start within the section. */
export function isEtcdText(path: Path): boolean {
  return path[0] !== "leaseSeconds" && path[0] !== "historySeconds";
}

/** All that needs no other file, flag or variable. */
export function checkEtcdSection(section: FileEtcdOptions, placeOf: (path: Path) => Place): void {
  const { urls, prefix, leaseSeconds, historySeconds, user, password, passwordFile } = section;
  const check = (part: typeof section): unknown => checkEtcdOptions({ ...part, urls: part.urls ?? "localhost" });
  checkWithLibrary({ urls, prefix, leaseSeconds, historySeconds }, check, placeOf);
  if (password !== undefined && passwordFile !== undefined) {
    throw new InputError(placeOf(["passwordFile"]), "there is a password too; keep one of them");
  }
  if (user === undefined && (password ?? passwordFile) !== undefined) {
    throw new InputError(placeOf(["user"]), "is missing; a password needs its user");
  }
}
