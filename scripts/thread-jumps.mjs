// A compiler transform that makes conditions jump straight to where they lead. `a && b`, and any inlined function that
// returns a bool, compile to code that makes a 0 or a 1 and then tests it, and V8 keeps both steps.
import { Transform } from "assemblyscript/transform";

/** The fields in which Binaryen's description of an expression may have others. */
const CHILD_FIELDS = [
  "condition",
  "ifTrue",
  "ifFalse",
  "body",
  "value",
  "left",
  "right",
  "ptr",
  "vec",
  "a",
  "b",
  "c",
  "shift",
  "dest",
  "source",
  "size",
  "delta",
  "target",
  "children",
  "operands",
];

class Threader {
  #labelsMade = 0;

  constructor(binaryen, module) {
    this.binaryen = binaryen;
    this.module = module;
  }

  /** Binaryen has no way to replace an expression, so each is changed into a shell that the optimiser drops. */
  thread(expression) {
    const { binaryen, module } = this;
    for (const child of this.#childrenOf(expression)) this.thread(child);
    const { id, type, name, condition, ifTrue, ifFalse, value } = this.#describe(expression);
    if (id === binaryen.IfId && this.#hasJumps(condition)) {
      const [yes, no, done] = [this.#label(), this.#label(), this.#label()];
      const hasValue = type !== binaryen.none && type !== binaryen.unreachable;
      const whenTrue = hasValue ? [module.br(done, 0, ifTrue)] : [ifTrue, module.br(done)];
      const head = module.block(no, [module.block(yes, [this.#jump(condition, yes, no)]), ...whenTrue]);
      const whole = module.block(done, [head, ifFalse || module.nop()], hasValue ? type : binaryen.none);
      const body = type === binaryen.unreachable ? module.block(null, [whole, module.unreachable()], type) : whole;
      binaryen.If.setCondition(expression, module.i32.const(1));
      binaryen.If.setIfTrue(expression, body);
      binaryen.If.setIfFalse(expression, module.unreachable());
    } else if (id === binaryen.BreakId && condition && !value && this.#hasJumps(condition)) {
      const no = this.#label();
      const jump = module.block(no, [this.#jump(condition, name, no)]);
      binaryen.Break.setCondition(expression, module.block(null, [jump, module.i32.const(0)], binaryen.i32));
    }
  }

  /** Whether the condition's value comes by more than one way. */
  #hasJumps(condition) {
    const { binaryen } = this;
    const { id, type, op, name, value, children } = this.#describe(condition);
    if (type !== binaryen.i32) return false;
    if (id === binaryen.UnaryId) return op === binaryen.EqZInt32 && this.#hasJumps(value);
    if (id === binaryen.BlockId) return Boolean(name) || this.#hasJumps(children.at(-1));
    return id === binaryen.IfId;
  }

  /** Code that goes to the label `yes` if the condition holds, and else to `no`. */
  #jump(condition, yes, no) {
    const { binaryen, module } = this;
    const info = this.#describe(condition);
    if (info.type === binaryen.unreachable) return condition;
    if (info.id === binaryen.ConstId) return module.br(info.value === 0 ? no : yes);
    if (info.id === binaryen.UnaryId && info.op === binaryen.EqZInt32) return this.#jump(info.value, no, yes);
    if (info.id === binaryen.IfId) {
      return module.if(info.condition, this.#jump(info.ifTrue, yes, no), this.#jump(info.ifFalse, yes, no));
    }
    const exits = info.id === binaryen.BlockId ? this.#exitsOf(condition, info.name) : undefined;
    if (!exits?.every((exit) => this.#isPlainBreak(exit))) {
      return module.block(null, [module.br(yes, condition), module.br(no)], binaryen.unreachable);
    }
    for (const exit of exits) binaryen.Break.setValue(exit, this.#jump(binaryen.Break.getValue(exit), yes, no));
    const steps = [...info.children.slice(0, -1), this.#jump(info.children.at(-1), yes, no)];
    return module.block(null, [module.drop(module.block(info.name, steps, binaryen.i32)), module.unreachable()]);
  }

  #isPlainBreak(exit) {
    const { id, condition } = this.#describe(exit);
    return id === this.binaryen.BreakId && !condition;
  }

  /** The expressions within that jump to the label. */
  #exitsOf(expression, label) {
    const { id, name, names, defaultName } = this.#describe(expression);
    const targets =
      id === this.binaryen.SwitchId ? [...names, defaultName] : id === this.binaryen.BreakId ? [name] : [];
    const within = this.#childrenOf(expression).flatMap((child) => this.#exitsOf(child, label));
    return targets.includes(label) ? [...within, expression] : within;
  }

  #childrenOf(expression) {
    const info = this.#describe(expression);
    if (info.id === this.binaryen.ConstId) return [];
    const found = CHILD_FIELDS.flatMap((field) => info[field] ?? []);
    // A direct call's target is a name.
    return found.filter((child) => typeof child === "number" && child !== 0);
  }

  #describe(expression) {
    const { binaryen } = this;
    const id = binaryen.getExpressionId(expression);
    // Binaryen fails to describe those that have no fields.
    const isBare = id === binaryen.NopId || id === binaryen.UnreachableId;
    return isBare ? { id, type: binaryen.getExpressionType(expression) } : binaryen.getExpressionInfo(expression);
  }

  #label() {
    return `threaded ${this.#labelsMade++}`;
  }
}

export default class ThreadJumps extends Transform {
  afterCompile(module) {
    const { binaryen } = this;
    const threader = new Threader(binaryen, module);
    for (let index = 0; index < module.getNumFunctions(); index++) {
      const { body } = binaryen.getFunctionInfo(module.getFunctionByIndex(index));
      if (body) threader.thread(body);
    }
    module.runPasses(["dce"]);
  }
}
