// cgroup v2 has no file for devices: it asks an eBPF program. The numbers are those of linux/bpf.h, little-endian.
import { closeSync, openSync } from "node:fs";
import { endianness } from "node:os";
import { addressOf, cFunction } from "../../../system/libc.js";

const syscall = cFunction("long syscall(long, long, void *, long)");
const BPF_SYSCALL: Partial<Record<string, number>> = { x64: 321, arm64: 280, riscv64: 280, loong64: 280, ppc64: 361 };
const LOAD_PROGRAM = 5;
const ATTACH_PROGRAM = 8;
const DEVICE_PROGRAM = 15;
const DEVICE_HOOK = 6;
/** The programs of the cgroups above and below apply as well. */
const ALLOW_MULTIPLE = 2;
const ATTRIBUTE_BYTES = 128;
const INSTRUCTION_BYTES = 8;

enum Opcode {
  Load = 0x61,
  And = 0x57,
  Move = 0xb7,
  JumpIfEqual = 0x15,
  JumpIfNotEqual = 0x55,
  Exit = 0x95,
}

/** Registers. */
const [VERDICT, REQUEST, VALUE] = [0, 1, 2];
/** Offsets in the request. The first has the kind of device in its low half. */
const [KIND, MAJOR, MINOR] = [0, 4, 8];
const CHARACTER_DEVICE = 2;

type Instruction = [opcode: Opcode, target: number, source: number, offset: number, immediate: number];

/** The filter stays until the cgroup is removed. */
export function denyCharacterDevices(cgroupPath: string, major: number, minors: readonly number[]): void {
  const program = load(assemble(filterFor(major, minors)));
  let cgroup: number | undefined;
  try {
    cgroup = openSync(cgroupPath, "r");
    const attributes = Buffer.alloc(ATTRIBUTE_BYTES);
    [cgroup, program, DEVICE_HOOK, ALLOW_MULTIPLE].forEach((word, index) => attributes.writeUInt32LE(word, 4 * index));
    bpf(ATTACH_PROGRAM, attributes);
  } finally {
    closeSync(program);
    if (cgroup !== undefined) closeSync(cgroup);
  }
}

/** A jump's offset is the number of instructions that it skips. */
function filterFor(major: number, minors: readonly number[]): Instruction[] {
  const count = minors.length;
  return [
    [Opcode.Load, VALUE, REQUEST, KIND, 0],
    [Opcode.And, VALUE, 0, 0, 0xffff],
    [Opcode.JumpIfNotEqual, VALUE, 0, count + 3, CHARACTER_DEVICE],
    [Opcode.Load, VALUE, REQUEST, MAJOR, 0],
    [Opcode.JumpIfNotEqual, VALUE, 0, count + 1, major],
    [Opcode.Load, VALUE, REQUEST, MINOR, 0],
    ...minors.map((minor, index): Instruction => [Opcode.JumpIfEqual, VALUE, 0, count - index + 1, minor]),
    ...[1, 0].flatMap((isAllowed): Instruction[] => [
      [Opcode.Move, VERDICT, 0, 0, isAllowed],
      [Opcode.Exit, 0, 0, 0, 0],
    ]),
  ];
}

function assemble(instructions: Instruction[]): Buffer {
  const code = Buffer.alloc(instructions.length * INSTRUCTION_BYTES);
  instructions.forEach(([opcode, target, source, offset, immediate], index) => {
    const at = index * INSTRUCTION_BYTES;
    code.set([opcode, (source << 4) | target], at);
    code.writeInt16LE(offset, at + 2);
    code.writeInt32LE(immediate, at + 4);
  });
  return code;
}

function load(code: Buffer): number {
  // All in one buffer, which the call keeps alive: the attributes, the code, and an empty name of a licence.
  const memory = Buffer.concat([Buffer.alloc(ATTRIBUTE_BYTES), code, Buffer.alloc(1)]);
  const codeAt = addressOf(memory) + BigInt(ATTRIBUTE_BYTES);
  memory.writeUInt32LE(DEVICE_PROGRAM, 0);
  memory.writeUInt32LE(code.length / INSTRUCTION_BYTES, 4);
  memory.writeBigUInt64LE(codeAt, 8);
  memory.writeBigUInt64LE(codeAt + BigInt(code.length), 16);
  return bpf(LOAD_PROGRAM, memory);
}

function bpf(command: number, attributes: Buffer): number {
  const number = endianness() === "LE" ? BPF_SYSCALL[process.arch] : undefined;
  if (number === undefined) throw new Error(`there is no device filter for ${process.arch}`);
  return syscall(number, command, attributes, ATTRIBUTE_BYTES);
}
