// A compiler transform that exports every mutable global. Module variables and the state of AssemblyScript's allocator
// are globals, so a copy of a kernel needs them as well as its memory.
import { Transform } from "assemblyscript/transform";

export default class ExportGlobals extends Transform {
  afterCompile(module) {
    for (let index = 0; index < module.getNumGlobals(); index++) {
      const { name, type, mutable } = this.binaryen.getGlobalInfo(module.getGlobalByIndex(index));
      if (!mutable) continue;
      if (type === this.binaryen.v128) throw new Error(`${name} is a v128 variable, which the host cannot copy`);
      module.addGlobalExport(name, `g${index}`);
    }
  }
}
