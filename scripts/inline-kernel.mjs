// A compiler transform that inlines more than the compiler's fixed limits allow. V8 in Node 20 inlines no
// WebAssembly itself, and saves every register at a call.
import { Node, NodeKind } from "assemblyscript";
import { Transform } from "assemblyscript/transform";

/** TypeScript's tools cannot parse a decorator on a free function, so there the tag ends its doc comment. */
const TAG_AT_END = /@inline\s*\*\/\s*$/;

export default class InlineKernel extends Transform {
  afterParse({ sources }) {
    for (const { statements, text } of sources.filter((source) => !source.isLibrary)) {
      for (const statement of statements.filter(({ kind }) => kind === NodeKind.FunctionDeclaration)) {
        const { range } = statement;
        if (!TAG_AT_END.test(text.slice(0, range.start))) continue;
        statement.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
      }
    }
  }

  afterCompile(module) {
    this.binaryen.setOptimizeLevel(3);
    this.binaryen.setShrinkLevel(0);
    this.binaryen.setAlwaysInlineMaxSize(40);
    this.binaryen.setFlexibleInlineMaxSize(240);
    this.binaryen.setAllowInliningFunctionsWithLoops(true);
    // Else every command ends up inside the dispatch, which V8 must then optimise whole for the sake of any one.
    this.binaryen.setPassArgument("no-inline", "assembly/*/commands/*");
    module.runPasses(["no-inline"]);
    module.optimize();
  }
}
