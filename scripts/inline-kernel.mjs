// A compiler transform that inlines more than the compiler's fixed limits allow. V8 in Node 20 inlines no
// WebAssembly itself and saves every register at a call, and `@inline` cannot stand on a free function here.
import { Transform } from "assemblyscript/transform";

export default class InlineKernel extends Transform {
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
