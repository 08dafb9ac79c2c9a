import { InputError } from "./input-error.js";
import { LINE_BREAK, readText } from "./text.js";
import { readYamlFile, type YamlFile, type YamlFormat } from "./yaml-file.js";

/** For a file that may hold a password. A fault's message may quote its line, and goes into a log. */
export async function readYamlDiscreetly<Value>(file: string, format: YamlFormat<Value>): Promise<YamlFile<Value>> {
  try {
    return await readYamlFile(file, format);
  } catch (error) {
    const line = error instanceof InputError ? parseInt(error.message.slice(file.length + 1)) : NaN;
    if (Number.isNaN(line)) throw error;
    const text = (await readText(file, format.maxMiB)).split(LINE_BREAK)[line - 1] ?? "";
    const hasLogin = (word: string): boolean => word.includes("://") && word.includes("@", word.indexOf("://"));
    if (!/password(?!File)/i.test(text) && !text.split(/\s/).some(hasLogin)) throw error;
    const problem = "this line has a fault, which is not quoted since a password is there; put that in quotes";
    throw new InputError({ file, line }, `${problem}, or in a passwordFile`);
  }
}
