// The AssemblyScript that reads commands and writes results.
import { SourceFile, capital, each, fill, nameOf } from "./source-file.mjs";

const IMPORTS = {
  "../../src/engine/kernel/constants": ["Tag"],
  "../collections/sort-key": ["SortKey"],
  "../resources/bundle": ["Bundle"],
  "../resources/frozen-bundle": ["FrozenBundle"],
  "../resources/quantities": ["Quantities"],
  "../wire/codec": ["readBundle", "readKey", "readQuantities", "writeBundle", "writeQuantities"],
  "../wire/parts": ["countRow"],
  "../wire/words": ["input", "output"],
};

const KEPT_LENGTHS = 32;

const isNumber = (type) =>
  type.kind === "optional"
    ? isNumber(type.of)
    : type.kind === "choice" || type.isStreamed || ["f64", "i32", "bool"].includes(type.kernel?.type);
const isFlagged = (type) => type.kind === "optional" && type.absent === undefined;
/** A record with paths is written from the kernel's own objects, and needs no class for that. */
const hasPaths = (record) => Object.values(record.fields).some((field) => field.path);

class KernelFile extends SourceFile {
  /** The records that some command contains. Their classes have the types that reading gives. */
  #read = new Set();

  typeOf(type, isRead) {
    switch (type.kind) {
      case "value":
        return isRead ? type.kernel.type : (type.kernel.shown ?? type.kernel.type);
      case "choice":
        return this.need(type.name, () => `export enum ${type.name} { ${Object.keys(type.members)} }`);
      case "list":
        return type.isStreamed ? "i32" : `Array<${this.typeOf(type.of, isRead)}>`;
      case "map":
        return `Map<i32, ${this.typeOf(type.of, isRead)}>`;
      case "optional":
        return this.typeOf(type.of, isRead) + (isFlagged(type) && !isNumber(type) ? " | null" : "");
      case "record":
        return this.need(type.name, () => `export class ${type.name} { ${this.#members(type.name, type.fields)} }`);
      case "union":
        return this.need(type.name, () => this.#union(type));
    }
  }

  #members(name, fields) {
    const isRead = this.#read.has(name);
    const declarations = each(fields, (field, type) => {
      const kernelType = this.typeOf(type, isRead);
      const blank = kernelType === "bool" ? "false" : isNumber(type) ? "0" : `changetype<${kernelType}>(0)`;
      const has = isFlagged(type) && isNumber(type) ? `has${capital(field)}: bool = false;` : "";
      return `${has} ${field}: ${kernelType} = ${blank};`;
    });
    if (!isRead) return declarations;
    const reads = each(fields, (field, type) => {
      if (!isFlagged(type) || !isNumber(type)) return `this.${field} = ${this.read(type)};`;
      const blank = this.typeOf(type, true) === "bool" ? "false" : "0";
      return `this.${field} = (this.has${capital(field)} = input.flag()) ? ${this.read(type.of)} : ${blank};`;
    });
    return `${declarations}\n\nread(): ${name} { ${reads} return this; }`;
  }

  #union({ name, variants }) {
    const classes = each(variants, (variant, fields, index) => {
      const parameters = each(fields, (field, type) => `readonly ${field}: ${this.typeOf(type, false)}`, ", ");
      return `export class ${variant} extends ${name} {
        constructor(${parameters}) { super(); }
        write(): void { output.int(${index}); ${this.#writeFields(fields, "this")} }
      }`;
    });
    return `export abstract class ${name} { abstract write(): void; }\n\n${classes}`;
  }

  /** Call for every command before any code is made. */
  noteRead(name, fields) {
    this.#read.add(name);
    for (let type of Object.values(fields)) {
      while (type.of) type = type.of;
      if (type.kind === "record") this.noteRead(type.name, type.fields);
    }
  }

  read(type) {
    const kernelType = this.typeOf(type, true);
    const reader = (body) =>
      `${this.need(`read${nameOf(type)}`, () => `function read${nameOf(type)}(): ${kernelType} { ${body()} return all; }`)}()`;
    switch (type.kind) {
      case "value":
        if (!type.isTransient) return type.kernel.read;
        return fill(
          type.kernel.reread,
          this.need(`kept${type.name}`, () => `const kept${type.name} = new ${kernelType}();`),
        );
      case "choice":
        return "input.int()";
      case "list":
        if (type.isStreamed) return "input.int()";
        if (type.isTransient) return reader(() => this.#readTransient(type, kernelType));
        return reader(
          () => `const all = new ${kernelType}(input.int());
          for (let i = 0; i < all.length; i++) unchecked(all[i] = ${this.read(type.of)});`,
        );
      case "map":
        return reader(
          () => `const all = new ${kernelType}();
          for (let left = input.int(); left > 0; left--) all.set(input.int(), ${this.read(type.of)});`,
        );
      case "optional":
        return isFlagged(type) ? `input.flag() ? ${this.read(type.of)} : null` : this.read(type.of);
      case "record":
        return `new ${kernelType}().read()`;
    }
  }

  /** One short list of each length is kept. Allocating would cost as much as a small command does. */
  #readTransient(type, kernelType) {
    const name = `kept${nameOf(type)}s`;
    const kept = this.need(name, () => `const ${name} = new StaticArray<${kernelType} | null>(${KEPT_LENGTHS});`);
    const isRecord = type.of.kind === "record";
    return `const length = input.int();
      let all = length < kept.length ? unchecked(kept[length]) : null;
      if (all === null) {
        all = new ${kernelType}(length);
        ${isRecord ? `for (let i = 0; i < length; i++) all[i] = new ${type.of.name}();` : ""}
        if (length < kept.length) kept[length] = all;
      }
      for (let i = 0; i < length; i++) unchecked(${isRecord ? "all[i].read()" : `all[i] = ${this.read(type.of)}`});`.replaceAll(
      /\bkept\b/g,
      kept,
    );
  }

  write(type, value) {
    const writer = (body) =>
      `${this.need(`write${nameOf(type)}`, () => `function write${nameOf(type)}<T>(it: T): void { ${body()} }`)}(${value});`;
    switch (type.kind) {
      case "value":
        return `${fill(type.kernel.write, value)};`;
      case "choice":
        this.typeOf(type);
        return `output.int(${value});`;
      case "list":
        return writer(
          () => `output.int(it.length); for (let i = 0; i < it.length; i++) ${this.write(type.of, "it.at(i)")}`,
        );
      case "map":
        return writer(
          () => `const keys = it.keys(); output.int(keys.length);
          for (let i = 0; i < keys.length; i++) { output.int(keys[i]); ${this.write(type.of, "it.get(keys[i])")} }`,
        );
      case "optional":
        if (!isFlagged(type)) return this.write(type.of, value);
        return writer(
          () => `output.flag(it !== null); if (it !== null) ${this.write(type.of, "changetype<nonnull<T>>(it)")}`,
        );
      case "record":
        if (!hasPaths(type)) this.typeOf(type);
        return writer(() => this.#writeFields(type.fields, "it"));
      case "union":
        this.typeOf(type);
        return `${value}.write();`;
    }
  }

  #writeFields(fields, owner) {
    return each(fields, (field, type) => this.write(type, `${owner}.${type.path ?? field}`));
  }

  command(name, { fields, result, emits }) {
    const className = `${capital(name)}Command`;
    const transients = Object.values(fields)
      .filter((type) => type.isTransient)
      .map(nameOf);
    if (new Set(transients).size < transients.length) throw new Error(`${name} has two transient fields of one type`);
    const references = Object.entries(fields).filter(([, type]) => !isNumber(type));
    const methods = [
      `/** So that what it referred to can be collected. */
      clear(): void { ${references.map(([field, type]) => `this.${field} = changetype<${this.typeOf(type, true)}>(0);`).join("")} }`,
      result ? this.#reply(result) : "",
    ];
    const last = Object.values(fields).at(-1);
    if (last?.isStreamed) methods.push(this.#next(last.of));
    if (emits) {
      const emit = `emit${emits.name}`;
      const body = () => `countRow(); ${this.write(emits, "row")}`;
      this.need(emit, () => `export function ${emit}<T>(row: T): void { ${body()} }`);
    }
    return `export class ${className} { ${this.#members(className, fields)}\n\n${methods.join("\n\n")} }`;
  }

  #next(record) {
    const [name, kernelType] = [`streamed${record.name}`, this.typeOf(record, true)];
    return `next(): ${kernelType} { return ${this.need(name, () => `const ${name} = new ${kernelType}();`)}.read(); }`;
  }

  #reply(result) {
    const generics = Object.keys(result).filter((field) => !isNumber(result[field]));
    const typeOf = (field) =>
      generics.includes(field) ? `${capital(field)}Source` : this.typeOf(result[field], false);
    return `reply${generics.length > 0 ? `<${generics.map(typeOf)}>` : ""}(
      ${each(result, (field) => `${field}: ${typeOf(field)}`, ", ")}
    ): void { output.int(Tag.Ok); ${each(result, (field, type) => this.write(type, field))} }`;
  }
}

export function kernelSide({ commands, rejection }) {
  const file = new KernelFile();
  for (const [name, { fields }] of Object.entries(commands)) file.noteRead(`${capital(name)}Command`, fields);
  const classes = Object.entries(commands).map(([name, command]) => file.command(name, command));
  if (rejection) {
    const body = `output.int(Tag.Rejected); rejection.write();`;
    classes.push(`export function reject(rejection: ${file.typeOf(rejection)}): void { ${body} }`);
  }
  return file.toText(IMPORTS, classes);
}

function runnerOf({ protocol, name, emits, id }) {
  const run = `${protocol}.${name}(${id}.read());`;
  return `function run${capital(id)}(): void { ${emits ? `beginRows(); ${run} endRows();` : run} ${id}.clear(); }`;
}

/** Each command goes to the function of its name among its protocol's handlers. */
export function kernelDispatch(protocols) {
  const imports = protocols.map(
    ({ name, handlers }) =>
      `import * as ${name} from "./${handlers}"; import * as ${name}Wire from "./generated/${name}";`,
  );
  const all = protocols.flatMap(({ name: protocol, commands }) =>
    Object.entries(commands).map(([name, { opcode, emits }]) => ({
      protocol,
      name,
      opcode,
      emits,
      id: protocol + capital(name),
    })),
  );
  return `${imports.join("\n")}
    import { beginRows, endRows } from "./wire/parts";
    import { input } from "./wire/words";

    // Commands are read into these, since they come by the million.
    ${all.map(({ protocol, name, id }) => `const ${id} = new ${protocol}Wire.${capital(name)}Command();`).join("\n")}

    ${all.map(runnerOf).join("\n\n")}

    export function dispatch(): void {
      switch (input.int()) {
        ${all.map(({ opcode, id }) => `case ${opcode}: return run${capital(id)}();`).join("\n")}
        default: unreachable();
      }
    }`;
}
