// An instruction in words: its opcode, each modifier and type, its guard and its special registers.
import type { EditorState } from "@codemirror/state";
import type { Card, Described } from "../editor/card";
import { MODIFIERS, OPCODES, SPECIAL_REGISTERS } from "./glossary";

const INSTRUCTION = /^(\s*)(?:@(!?)(%?\w+)\s+)?([a-z]\w*)((?:\.\w+)*)(?![\w:])((?:(?!\/\/).)*)/;
const KINDS: Record<string, string> = { u: "unsigned integer", s: "signed integer", f: "float" };

/** What the two types of an instruction that has two are for. */
const ROLES: Record<string, string[]> = {
  cvt: ["d", "a"],
  set: ["d", "a and b"],
  slct: ["d, a and b", "c"],
  dp4a: ["the parts of a", "the parts of b"],
  dp2a: ["the parts of a", "the parts of b"],
};

const NAMED_TYPES: Record<string, string> = {
  pred: "a predicate, which is true or false",
  f16x2: "two 16-bit floats in one register",
  bf16: "16-bit float with the range of a 32-bit one",
  bf16x2: "two bf16 floats in one register",
  tf32: "32-bit float of which a product uses 10 bits of fraction",
  e4m3: "8-bit float with 4 bits of exponent",
  e5m2: "8-bit float with 5 bits of exponent",
  e4m3x2: "two 8-bit floats with 4 bits of exponent",
  e5m2x2: "two 8-bit floats with 5 bits of exponent",
  b1: "single bits",
};

const lookUp = <T>(table: Record<string, T>, key: string) =>
  Object.hasOwn(table, key) ? table[key] : undefined;

function typeInWords(word: string): string | undefined {
  const [, kind = "", bits] = word.match(/^([busf])(4|8|16|32|64|128)$/) ?? [];
  if (!bits) return lookUp(NAMED_TYPES, word);
  return kind === "b" ? `${bits} bits, with no type` : `${bits}-bit ${KINDS[kind]}`;
}

function shapeInWords(word: string): string | undefined {
  const [, m, n, k] = word.match(/^m(\d+)n(\d+)k(\d+)$/) ?? [];
  return m && `a is ${m} × ${k}, and b is ${k} × ${n}`;
}

export function explain(line: string): Card | undefined {
  const [, , negated, guard, opcode = "", suffix = "", operands = ""] = line.match(INSTRUCTION) ?? [];
  const [usual, meaning] = lookUp(OPCODES, opcode) ?? [];
  if (!meaning) return undefined;

  const roles = [...(lookUp(ROLES, opcode) ?? [])];
  const words = suffix.split(".").slice(1);
  const notes = words.flatMap((word) => {
    const type = typeInWords(word);
    const role = type && roles.shift();
    const text =
      type ?? shapeInWords(word) ?? lookUp(MODIFIERS, `${opcode}.${word}`) ?? lookUp(MODIFIERS, word);
    return text ? `.${word}: ${text}${role ? `, for ${role}` : ""}` : [];
  });
  for (const [register, name = ""] of operands.matchAll(/%(\w+)(\.[xyz])?/g)) {
    const text = lookUp(SPECIAL_REGISTERS, name);
    if (text) notes.push(`${register}: ${text}`);
  }
  if (guard)
    notes.push(
      `@${negated}${guard}: only the lanes in which ${guard} is ${negated ? "false" : "true"} do this`,
    );
  return { signature: `${opcode}${suffix} ${usual}`.trim(), help: [meaning, ...notes].join("\n") };
}

/** Explains the instruction at a position, which may be in its indent but not in its comment. */
export function explainAt({ doc }: EditorState, at: number): Described | undefined {
  const { text, from } = doc.lineAt(at);
  const [code = "", indent = ""] = text.match(INSTRUCTION) ?? [];
  const card = explain(text);
  return card && at <= from + code.length
    ? { ...card, from: from + indent.length, to: from + code.length }
    : undefined;
}
