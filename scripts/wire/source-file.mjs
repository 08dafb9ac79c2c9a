export const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** Puts a value into a snippet of protocol/values.js. */
export const fill = (snippet, value) => snippet.replaceAll("$", value);

/** Maps the fields of a record to code, and joins that. */
export const each = (fields, toCode, separator = "\n") =>
  Object.entries(fields)
    .map(([name, type], index) => toCode(name, type, index))
    .join(separator);

/** A name for the functions of a type. */
export function nameOf(type) {
  if (type.kind === "list") return `${nameOf(type.of)}${type.isTransient ? "Transient" : ""}List`;
  if (type.kind === "map") return `${nameOf(type.of)}By${nameOf(type.key)}`;
  return type.kind === "optional" ? `Optional${nameOf(type.of)}` : capital(type.name);
}

/** A file that gets only the declarations that its commands need. */
export class SourceFile {
  #declarations = new Map();

  /** Returns the name. `declare` may itself need that name. */
  need(name, declare) {
    if (!this.#declarations.has(name)) this.#declarations.set(name, "").set(name, declare());
    return name;
  }

  /** `imports` has for each module the names that it could be needed for. */
  toText(imports, commands) {
    const body = [...this.#declarations.values(), ...commands].join("\n\n");
    const lines = Object.entries(imports).flatMap(([module, names]) => {
      const used = names.filter((name) => new RegExp(`\\b${name.split(" ").at(-1)}\\b`).test(body));
      return used.length === 0 ? [] : `import { ${used.join(", ")} } from "${module}";`;
    });
    return `// Generated from protocol/ by \`npm run generate\`. Change that, and not this.\n${lines.join("\n")}\n\n${body}`;
  }
}
