// How to reach etcd, as a section of a file.
import type { z } from "zod";
import { checkWithLibrary, InputError, type Place } from "../../files/input-error.js";
import { depending, fields, isMapping, listOf, optional, text } from "../../files/schemas.js";
import type { Path } from "../../files/yaml-file.js";
import { checkEtcdOptions, ETCD_SCHEMA } from "../cluster/store/etcd/options.js";
import type { EtcdOptions } from "../cluster/types.js";
import { isTextIn, readersOf } from "./section.js";

/** The URLs may come from a flag instead. */
export interface FileEtcdOptions extends Omit<EtcdOptions, "urls"> {
  urls?: string | undefined;
  passwordFile?: string | undefined;
}

const SCHEMA = { ...ETCD_SCHEMA, passwordFile: { syntax: "path" } } as const;
const urls = listOf(text).transform((each) => each.join());
const onlyUrls = urls.transform((each): FileEtcdOptions => ({ urls: each }));

/** Pass what it parses to `checkEtcdSection`. */
export function etcdSection(file: string): z.ZodType<FileEtcdOptions> {
  const options = fields({ ...readersOf(SCHEMA, file), urls: optional(urls) }) as z.ZodType<FileEtcdOptions>;
  return depending((input) => (isMapping(input) ? options : onlyUrls));
}

/** For a format's `isText`. Here and below, paths start within the section. */
export function isEtcdText(path: Path): boolean {
  return typeof path[0] !== "string" || isTextIn(SCHEMA, path);
}

/** All that needs no other file, flag or variable. */
export function checkEtcdSection(section: FileEtcdOptions, placeOf: (path: Path) => Place): void {
  const { urls = "localhost", prefix, leaseSeconds, historySeconds, user, password, passwordFile } = section;
  checkWithLibrary({ urls, prefix, leaseSeconds, historySeconds }, checkEtcdOptions, placeOf);
  if (password !== undefined && passwordFile !== undefined) {
    throw new InputError(placeOf(["passwordFile"]), "there is a password too; keep one of them");
  }
  if (user === undefined && (password ?? passwordFile) !== undefined) {
    throw new InputError(placeOf(["user"]), "is missing; a password needs its user");
  }
}
