// Rewrites a WebAssembly module with scalar instructions alone, so that SIMD can be measured against no scalar twin.
// It works on flat code as nested arrays of text: each operation sets a local of its own from locals and constants.
import binaryen from "assemblyscript/binaryen";

/** How a vector is kept: one scalar local for each lane. */
const SHAPES = {
  f64x2: { type: "f64", count: 2 },
  f32x4: { type: "f32", count: 4 },
  i64x2: { type: "i64", count: 2 },
  i32x4: { type: "i32", count: 4 },
};
/** The shape of bit sets, parameters, results and globals, and the way from any shape to another. */
const BITS = "i64x2";
const RETURNED = "$returned";
const COMPARISON = /^(eq|ne|lt|gt|le|ge)$/;

const isVectorOp = (op) => /^(v128|[if]\d+x\d+)\./.test(op);
const isList = (node, ...heads) => Array.isArray(node) && heads.includes(node[0]);
const eachLane = (shape, make) => Array.from({ length: SHAPES[shape].count }, (_, lane) => make(lane));
const fold = (op, values) => values.reduce((left, right) => [op, left, right]);

function parse(text) {
  const open = [[]];
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|;;.*|[()]|[^\s()]+/g)) {
    if (token === "(") open.push([]);
    else if (token === ")") open.at(-2).push(open.pop());
    else if (!token.startsWith(";;")) open.at(-1).push(token);
  }
  return open[0][0];
}

const print = (node) => (Array.isArray(node) ? `(${node.map(print).join(" ")})` : node);

function toBits(shape, lanes) {
  if (shape === BITS) return lanes;
  if (shape === "f64x2") return lanes.map((lane) => ["i64.reinterpret_f64", lane]);
  const wide = lanes.map((lane) => ["i64.extend_i32_u", shape === "f32x4" ? ["i32.reinterpret_f32", lane] : lane]);
  return [0, 2].map((at) => ["i64.or", wide[at], ["i64.shl", wide[at + 1], ["i64.const", 32]]]);
}

function fromBits(shape, halves) {
  if (shape === BITS) return halves;
  if (shape === "f64x2") return halves.map((half) => ["f64.reinterpret_i64", half]);
  const words = halves
    .flatMap((half) => [half, ["i64.shr_u", half, ["i64.const", 32]]])
    .map((each) => ["i32.wrap_i64", each]);
  return shape === "f32x4" ? words.map((word) => ["f32.reinterpret_i32", word]) : words;
}

const reshape = (lanes, from, to) => (from === to ? lanes : fromBits(to, toBits(from, lanes)));

/** The shape in which an operation reads its vectors, and that in which it makes one. Moves have neither. */
function shapesOf(op) {
  const [prefix, name] = op.split(".");
  if (!isVectorOp(op) || ["load", "store", "const"].includes(name)) return {};
  if (name === "demote_f64x2_zero") return { reads: "f64x2", makes: prefix };
  if (name === "narrow_i32x4_s") return { reads: BITS, makes: "i32x4" };
  if (name === "shuffle") return { reads: "f32x4", makes: "f32x4" };
  const reads = prefix === "v128" ? BITS : prefix;
  if (!(reads in SHAPES)) throw new Error(`no scalar form is known for ${op}`);
  if (COMPARISON.test(name)) return { reads, makes: reads.replace("f", "i") };
  // Other integer lanes hold bit sets here, which are quickest in two registers.
  return { reads, makes: reads, isBitSet: prefix === "i32x4" };
}

/** Gives locals that are copied to each other one shape, and a float shape if any of them takes part in float work. */
function chooseShapes(func, vectors) {
  const leaders = new Map();
  const leaderOf = (name) => (leaders.has(name) ? leaderOf(leaders.get(name)) : name);
  const claims = [];
  const visit = (node) => {
    if (!Array.isArray(node)) return;
    if (node[0] === "local.set" && vectors.has(node[1])) {
      const [, target, [op, source]] = node;
      const { makes, isBitSet } = shapesOf(op);
      if (op === "local.get" && leaderOf(target) !== leaderOf(source)) leaders.set(leaderOf(target), leaderOf(source));
      if (makes && makes !== BITS && !isBitSet) claims.push([target, makes]);
    }
    const { reads } = shapesOf(node[0]);
    if (reads?.startsWith("f")) for (const each of node) if (isList(each, "local.get")) claims.push([each[1], reads]);
    node.forEach(visit);
  };
  visit(func);
  const shapes = new Map(claims.map(([name, shape]) => [leaderOf(name), shape]));
  return (name) => shapes.get(leaderOf(name)) ?? BITS;
}

/** A load or store of each lane. */
function accesses([op, ...rest], shape) {
  const { type, count } = SHAPES[shape];
  const offset = Number(rest.find((each) => /^offset=/.test(each))?.slice("offset=".length) ?? 0);
  const address = rest.find(Array.isArray);
  return eachLane(shape, (lane) => [op.replace("v128", type), `offset=${offset + (16 / count) * lane}`, address]);
}

/** The lanes of an operation that makes a vector, or the value of one that makes a scalar. */
function compute([op, ...rest], lanesOf) {
  const name = op.split(".")[1];
  const { reads, makes } = shapesOf(op);
  const { type } = SHAPES[reads];
  const operands = rest.filter(Array.isArray);
  const immediates = rest.filter((each) => !Array.isArray(each)).map(Number);
  const [a, b] = [0, 1].map((which) => () => lanesOf(operands[which], reads));
  const pairwise = (make) => a().map((lane, at) => make(lane, b()[at]));
  if (COMPARISON.test(name)) {
    const mask = SHAPES[makes].type;
    const widen = (bit) => (mask === "i64" ? ["i64.extend_i32_u", bit] : bit);
    return pairwise((x, y) => [`${mask}.sub`, [`${mask}.const`, 0], widen([`${type}.${name}`, x, y])]);
  }
  if (/^(add|sub|mul|div|min|max|and|or|xor)$/.test(name)) return pairwise((x, y) => [`${type}.${name}`, x, y]);
  if (/^(neg|floor|ceil|trunc|nearest|sqrt)$/.test(name)) return a().map((x) => [`${type}.${name}`, x]);
  const startsWord = (byte, at) => byte === immediates[at & ~3] + (at % 4) && byte % 4 === at % 4;
  if (name === "shuffle" && immediates.every(startsWord))
    return eachLane(reads, (at) => [...a(), ...b()][immediates[4 * at] / 4]);
  switch (name) {
    case "andnot":
      return pairwise((x, y) => ["i64.and", x, ["i64.xor", y, ["i64.const", -1]]]);
    case "pmin":
      return pairwise((x, y) => ["select", y, x, [`${type}.lt`, y, x]]);
    case "pmax":
      return pairwise((x, y) => ["select", y, x, [`${type}.lt`, x, y]]);
    case "splat":
      return eachLane(reads, () => operands[0]);
    case "replace_lane":
      return a().with(immediates[0], operands[1]);
    case "demote_f64x2_zero":
      return [...a().map((x) => ["f32.demote_f64", x]), ["f32.const", 0], ["f32.const", 0]];
    case "narrow_i32x4_s":
      // The kernel narrows only the masks of 64-bit comparisons, whose bits are all alike.
      return [...a(), ...b()].map((x) => ["i32.wrap_i64", x]);
    case "extract_lane":
      return a()[immediates[0]];
    case "any_true":
      return ["i64.ne", fold("i64.or", a()), ["i64.const", 0]];
    case "all_true":
      return fold(
        "i32.and",
        a().map((x) => [`${type}.ne`, x, [`${type}.const`, 0]]),
      );
    case "bitmask":
      return fold(
        "i32.or",
        a().map((x, at) => ["i32.shl", [`${type}.lt_s`, x, [`${type}.const`, 0]], ["i32.const", at]]),
      );
    default:
      throw new Error(`no scalar form is known for ${op}`);
  }
}

/** Rewrites one item of a module, such as a function or a type, as a list of items. */
function lowerItem(item, vectorGlobals) {
  const declared = item.filter((node) => isList(node, "param", "local") && node[2] === "v128");
  const vectors = new Set(declared.map(([, name]) => name));
  const parameters = new Set(declared.filter(([kind]) => kind === "param").map(([, name]) => name));
  const chosen = chooseShapes(item, vectors);
  const shapeOf = (name) => (parameters.has(name) ? BITS : chosen(name));
  const returnsVector = item.some((node) => isList(node, "result") && node[1] === "v128");
  const isVector = (node) => isList(node, "v128.const") || (isList(node, "local.get") && vectors.has(node[1]));
  const read = (op, name, shape) => eachLane(shape, (lane) => [op, `${name}.${lane}`]);
  const write = (op, name, lanes) => lanes.map((value, lane) => [op, `${name}.${lane}`, value]);

  function lanesOf(node, shape) {
    const [op, first, ...rest] = node;
    switch (op) {
      case "local.get":
        return reshape(read(op, first, shapeOf(first)), shapeOf(first), shape);
      case "global.get":
        return fromBits(shape, read(op, first, BITS));
      case "v128.const":
        return fromBits(
          shape,
          [0, 2].map((at) => ["i64.const", rest[at + 1] + rest[at].slice("0x".length)]),
        );
      case "v128.load":
        return accesses(node, shape);
      case "select":
        return eachLane(shape, (lane) => [
          op,
          ...node.slice(-3, -1).map((arm) => lanesOf(arm, shape)[lane]),
          node.at(-1),
        ]);
      default:
        if (!isVectorOp(op)) throw new Error(`no scalar form is known for ${op}`);
        return reshape(compute(node, lanesOf), shapesOf(op).makes, shape);
    }
  }

  function lower(node) {
    if (!Array.isArray(node)) return [node];
    const [op, name] = node;
    const last = node.at(-1);
    if (op === "result" && name === "v128") return [];
    if (op === "param" && !name.startsWith("$"))
      return [node.flatMap((type) => (type === "v128" ? ["i64", "i64"] : type))];
    if (declared.includes(node))
      return eachLane(shapeOf(name), (lane) => [op, `${name}.${lane}`, SHAPES[shapeOf(name)].type]);
    if (op === "local.set" && vectors.has(name)) {
      const isCall = isList(last, "call", "call_indirect");
      return [
        ...(isCall ? lower(last) : []),
        ...write(op, name, lanesOf(isCall ? ["global.get", RETURNED] : last, shapeOf(name))),
      ];
    }
    if (op === "global.set" && vectorGlobals.has(name)) return write(op, name, lanesOf(last, BITS));
    if (op === "global" && vectorGlobals.has(name))
      return lanesOf(last, BITS).map((half, lane) => [op, `${name}.${lane}`, ["mut", "i64"], half]);
    if (op === "return" && returnsVector) return [...write("global.set", RETURNED, lanesOf(last, BITS)), [op]];
    if (op === "drop" && isVector(last)) return [];
    if (op === "v128.store") {
      const shape = last[0] === "local.get" ? shapeOf(last[1]) : BITS;
      return accesses(node, shape).map((store, lane) => [...store, lanesOf(last, shape)[lane]]);
    }
    // All that is left of vectors is the arguments of calls, and the operations that make scalars of them.
    if (isVector(node)) return lanesOf(node, BITS);
    return [isVectorOp(op) ? compute(node, lanesOf) : node.flatMap(lower)];
  }

  return lower(item);
}

function lowerModule(items) {
  const all = [...items, ["global", RETURNED, "v128", ["v128.const", "i32x4", ...Array(4).fill("0x00000000")]]];
  const globals = all.filter((item) => isList(item, "global") && isList(item.at(-1), "v128.const"));
  const names = new Set(globals.map(([, name]) => name));
  return all.flatMap((item) => (Array.isArray(item) ? lowerItem(item, names) : item));
}

/** The module flattened and optimised again, with or without SIMD, so that the two differ in nothing else. */
export function rebuild(bytes, { simd }) {
  const { Features } = binaryen;
  const scalar =
    Features.MutableGlobals |
    Features.NontrappingFPToInt |
    Features.SignExt |
    Features.BulkMemory |
    Features.BulkMemoryOpt;
  const original = binaryen.readBinary(bytes);
  original.setFeatures(scalar | Features.SIMD128);
  // The compiler reuses one local for floats and for bits, which "ssa" undoes.
  original.runPasses(["ssa", "flatten"]);
  const flat = original.emitText();
  original.dispose();
  const module = binaryen.parseText(simd ? flat : print(lowerModule(parse(flat))));
  module.setFeatures(simd ? scalar | Features.SIMD128 : scalar);
  if (!module.validate()) throw new Error("the rebuilt module is not valid");
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  // The build has chosen what to inline.
  binaryen.setPassArgument("no-inline", "*");
  module.runPasses(["no-inline"]);
  module.optimize();
  const rebuilt = module.emitBinary();
  module.dispose();
  return rebuilt;
}
