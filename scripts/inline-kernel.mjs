// A compiler transform that inlines more than the compiler's fixed limits allow. V8 in Node 20 inlines no
// WebAssembly itself, and saves every register at a call. But its time to optimise a function grows faster than the
// function does, above all with loops, and a first run waits for that. So rare paths are kept out of the hot ones.
import { CommonFlags, Node, NodeKind } from "assemblyscript";
import { Transform } from "assemblyscript/transform";

/** Else every command ends up inside the dispatch, which V8 must then optimise whole for the sake of any one. */
const COMMANDS = ["assembly/*/commands/*", "assembly/dispatch.generated/run*"];

/** TypeScript's tools cannot parse a decorator on a free function, so a tag ends the doc comment. */
function hasTag({ range }, tag) {
  return range.source.text.slice(0, range.start).trimEnd().endsWith(`${tag} */`);
}

export default class InlineKernel extends Transform {
  /** Patterns for the names of compiled functions. */
  #outOfLine = [...COMMANDS];

  afterParse({ sources }) {
    for (const { statements, internalPath } of sources.filter((source) => !source.isLibrary)) {
      for (const statement of statements) {
        if (statement.kind === NodeKind.FunctionDeclaration) this.#readFunction(statement, internalPath);
        if (statement.kind === NodeKind.ClassDeclaration) this.#readClass(statement, internalPath);
      }
    }
  }

  #readFunction(declaration, path) {
    const { range, name } = declaration;
    if (hasTag(declaration, "@noinline")) this.#outOfLine.push(`${path}/${name.text}`);
    if (!hasTag(declaration, "@inline")) return;
    declaration.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
  }

  #readClass({ name, members, isGeneric }, path) {
    for (const member of members.filter((each) => hasTag(each, "@noinline"))) {
      const separator = member.is(CommonFlags.Static) ? "." : "#";
      this.#outOfLine.push(`${path}/${name.text}${isGeneric ? "<*>" : ""}${separator}${member.name.text}`);
    }
  }

  afterCompile(module) {
    this.binaryen.setOptimizeLevel(3);
    this.binaryen.setShrinkLevel(0);
    this.binaryen.setAlwaysInlineMaxSize(40);
    this.binaryen.setFlexibleInlineMaxSize(240);
    this.binaryen.setAllowInliningFunctionsWithLoops(true);
    for (const pattern of this.#outOfLine) {
      this.binaryen.setPassArgument("no-inline", pattern);
      module.runPasses(["no-inline"]);
    }
    module.optimize();
  }
}
