// A compiler transform that runs the kernel's start function at build time, and stores the memory and the variables
// that it leaves. Every `const x = new X()` of a module then becomes a constant address, which costs no load and no
// register, and a new engine starts with a copy.
import { Transform } from "assemblyscript/transform";

const PAGE_BYTES = 65536;

export default class PreinitialiseKernel extends Transform {
  afterCompile(module) {
    const { binaryen } = this;
    const all = Array.from({ length: module.getNumGlobals() }, (_, index) => module.getGlobalByIndex(index));
    const variables = all.map(binaryen.getGlobalInfo).filter(({ mutable }) => mutable);

    for (const { name } of variables) module.addGlobalExport(name, `variable ${name}`);
    const fail = () => {
      throw new Error("the kernel called the host while it started");
    };
    const imports = { env: { abort: fail }, parts: { deliverPart: fail } };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module.emitBinary()), imports);

    const { i32, i64, f32, f64 } = module;
    const types = { [binaryen.i32]: i32, [binaryen.i64]: i64, [binaryen.f32]: f32, [binaryen.f64]: f64 };
    for (const { name, type } of variables) {
      module.removeExport(`variable ${name}`);
      module.removeGlobal(name);
      module.addGlobal(name, type, true, types[type].const(exports[`variable ${name}`].value));
    }
    const data = new Uint8Array(exports.memory.buffer);
    module.removeExport("memory");
    module.setMemory(data.length / PAGE_BYTES, -1, "memory", [{ name: "started", offset: i32.const(0), data }]);
    module.setStart(0);
  }
}
