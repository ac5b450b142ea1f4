// Which of the reference's names may stand at a place in a file.

import { SETTINGS } from "../files/cuda";
import { baseName, MANIFEST } from "../files/names";
import type { Reference, ReferenceItem } from "../protocol";
import { receiverType } from "./receiver";

export type Dialect = keyof Reference;

/** `cuda` says that the file is part of a CUDA program. */
export function dialectOf(file: string, cuda = false): Dialect | undefined {
  if (/\.(cu|cuh|cpp|cc|cxx|hpp|hh|hxx|inl)$/.test(file)) return "cuda";
  if (/\.(c|h|inc)$/.test(file)) return cuda ? "cuda" : "c";
  if (file === SETTINGS) return "settings";
  if (file.endsWith(".star")) return "script";
  return baseName(file) === MANIFEST ? "manifest" : undefined;
}

export function isToml(dialect: Dialect): boolean {
  return dialect === "manifest" || dialect === "settings";
}

/** The text of the other files that are in a file's dialect. */
export function otherTexts(files: Iterable<[string, string]>, file: string, cuda = false): string[] {
  return [...files].flatMap(([path, text]) =>
    path !== file && dialectOf(path, cuda) === dialectOf(file, cuda) ? text : [],
  );
}

/** `before` is the file's text up to the start of the name, and `whole` is all of it. */
export function entriesAfter(
  reference: Reference,
  dialect: Dialect,
  before: string,
  whole = before,
): ReferenceItem[] {
  const entries = reference[dialect];
  if (isToml(dialect)) return before.slice(before.lastIndexOf("\n") + 1).trim() === "" ? entries : [];
  if (dialect !== "script") return before.endsWith(".") || before.endsWith("->") ? [] : entries;
  if (!before.endsWith(".")) return entries.filter(({ of }) => !of);
  const type = receiverType(before.slice(0, -1), whole);
  if (type) return entries.filter(({ of }) => of === type || (type === "array" && of === "list"));
  // A script has programs or else buffers, and both have a read and a write.
  const absent = /\b(kernel|buffer)\(/.test(whole) ? ["program"] : ["kernel", "buffer"];
  return entries.filter(({ of }) => of && !absent.includes(of));
}

/** Whether `typed` begins the name, or one of its parts: "barr" finds mesh_ctx_block_barrier, and "mall" cudaMalloc. */
export function isNamedBy(name: string, typed: string): boolean {
  return partAt(name, typed) >= 0;
}

/** Where in the name the part lies that `typed` begins, or -1. */
export function partAt(name: string, typed: string): number {
  const starts = [...name.matchAll(/^|(?<=_)|(?<=[a-z])(?=[A-Z])/g)].map(({ index }) => index);
  return starts.find((at) => name.toLowerCase().startsWith(typed.toLowerCase(), at)) ?? -1;
}

/**
 * The functions that read and write memory are not named "read" or "write", so this maps such verbs to their names. The
 * most used come first.
 */
const ACCESSORS: Partial<Record<Dialect, [verbs: string[], names: RegExp[]][]>> = {
  c: [
    [
      ["write", "store", "set", "put"],
      [/^mesh_ctx_set_/, /^mesh_(view|shared)_set_/, /^mesh_rt_(st_|wr(b|f|64)?$)/],
    ],
    [
      ["read", "load", "get"],
      [/^mesh_ctx_view_[uf]\d/, /^mesh_(view_[uf]\d|shared_get_)/, /^mesh_rt_(ld_|rd(f|64)?$)/],
    ],
  ],
  script: [
    [["store", "set", "put"], [/^write$/]],
    [["load", "get"], [/^read$/]],
  ],
};

/** The accessors for a verb or its first letters, alone or after the start of their names: "mesh_ctx_wri". */
export function accessorsFor(
  dialect: Dialect,
  entries: readonly ReferenceItem[],
  typed: string,
): ReferenceItem[] {
  const [, start = "", verb = "", type = ""] =
    typed.match(/^(mesh_(?:ctx_|view_|shared_|rt_)?)?([a-z]{3,})(_\w*)?$/) ?? [];
  const [, names = []] =
    ACCESSORS[dialect]?.find(([verbs]) => verb && verbs.some((it) => it.startsWith(verb))) ?? [];
  const fitting = entries.filter(({ name }) => name.startsWith(start) && name.includes(type));
  // The reference lists the u8 variants first, but they are the least used.
  fitting.sort((a, b) => Number(a.name.endsWith("u8")) - Number(b.name.endsWith("u8")));
  return names.flatMap((pattern) => fitting.filter(({ name }) => pattern.test(name)));
}

/** Where the names of the calls that are still open at the end of `text` lie, innermost first. */
export function openCalls(text: string): { from: number; to: number }[] {
  const open: { from: number; to: number }[] = [];
  for (const { 0: token, 1: name, index } of text.matchAll(/"(?:[^"\\]|\\.)*"?|\b(\w+)\s*\(|[()]/g)) {
    if (token === ")") open.pop();
    else if (!token.startsWith('"')) open.push({ from: index, to: index + (name?.length ?? 0) });
  }
  return open.filter(({ from, to }) => to > from).reverse();
}
