import { tokenFileIn } from "../../runtime/service/home.js";
import { printable } from "../terminal.js";

/** For the person who has started a server. It names the token's file and not the token, since it may go to a journal. */
export function welcomeTo({ url, socket }: { url: string; socket?: string | undefined }, workDir: string): string {
  const lines = [
    `Fairlot is serving at ${url}/`,
    `  Dashboard: open that address. Give any user name, and as the password the token in ${tokenFileIn(workDir)}`,
    `  Commands:  on this machine, ${socket === undefined ? "you need" : "users need"} no token: fairlot jobs --work-dir ${quoted(workDir)}`,
    `  Others:    fairlot token create USER ${process.getuid?.() === 0 ? "--account ACCOUNT" : "--read-only"}`,
  ];
  return lines.map((line) => `${printable(line)}\n`).join("");
}

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
