// What the picture calls launches, threads, elements and values.
import { count, plural } from "../format";
import { Numbers, TYPES, type TypeName, typeNamed } from "../panels/cuda/elements";
import { type AccessArray, type AccessMark, type LaunchAccesses, MAX_LAUNCH_ACCESSES } from "../protocol";
import { type Dim, describeShape, indexAt, usedParts, volume } from "../state/threads";
import { isWhole, lengthOf, type Place, type Thread, type Touch } from "./model";

export const VERBS = { read: "reads", write: "writes", atomic: "updates", refused: "tries to use" } as const;

export const MARKS: Record<AccessMark["kind"], { sign: string; name: string }> = {
  bounds: { sign: "!", name: "out of bounds" },
  misaligned: { sign: "!", name: "misaligned" },
  race: { sign: "⇄", name: "in a race" },
  uninit: { sign: "∅", name: "read before written" },
  wrong: { sign: "✕", name: "wrong" },
  unwritten: { sign: "?", name: "never written" },
};

function spell(size: Dim, number: number): string {
  const parts = usedParts(indexAt(size, number), size);
  return parts.length > 1 ? `(${parts.join(",")})` : String(number);
}

export const blockNoun = ({ tickets }: LaunchAccesses) => (tickets ? "ticket" : "block");

export function nameBlock({ tickets, shape }: LaunchAccesses, block: number): string {
  const ticket = tickets?.[block];
  return ticket ? `ticket ${ticket.ticket} on node ${ticket.node}` : `block ${spell(shape.grid, block)}`;
}

export function nameThread(launch: LaunchAccesses, { block, thread }: Thread): string {
  const name = `thread ${spell(launch.shape.block, thread)}`;
  return volume(launch.shape.grid) > 1 ? `${name} of ${nameBlock(launch, block)}` : name;
}

export function nameLaunch(launch: LaunchAccesses): string {
  const { name, instance, tickets, shape, marks } = launch;
  const sign = marks.length > 0 ? "✕ " : "";
  if (!tickets) return `${sign}Launch ${instance}: ${name}, ${describeShape(shape)}`;
  const [first, last] = [Math.min, Math.max].map((end) => end(...tickets.map(({ ticket }) => ticket)));
  const which = first === last ? `Ticket ${first}` : `Tickets ${first} to ${last}`;
  return `${sign}${which} of ${name}${instance > 0 ? ` in system ${instance}` : ""}`;
}

/** What is missing from a launch that is too large, if it is. */
export function describeCut(launch: LaunchAccesses): string | undefined {
  if (isWhole(launch)) return undefined;
  const noun = blockNoun(launch);
  const kept = launch.partial
    ? `it has only the start of the first ${noun}`
    : `it has only ${count(launch.blocks)} of the ${plural(volume(launch.shape.grid), noun)}`;
  return `A picture holds ${count(MAX_LAUNCH_ACCESSES)} accesses, so ${kept}. A smaller input shows them all.`;
}

/** A mesh's view and scratch memory have no elements of their own, and its programs give offsets in bytes. */
export const countsBytes = ({ tickets }: LaunchAccesses, { name }: AccessArray) =>
  tickets !== undefined && /^(view|scratch)\b/.test(name);

export function nameElement(launch: LaunchAccesses, { array, index }: Place): string {
  const within = launch.arrays[array] as AccessArray;
  return countsBytes(launch, within)
    ? `${within.name} at byte ${index * within.element_bytes}`
    : `${within.name}[${index}]`;
}

export function describeArray(launch: LaunchAccesses, array: AccessArray, block: number): string {
  const size = countsBytes(launch, array) ? plural(array.bytes, "byte") : plural(lengthOf(array), "element");
  const owner = volume(launch.shape.grid) > 1 ? `shared in ${nameBlock(launch, block)}` : "shared";
  return [array.shared && owner, size, array.detail].filter(Boolean).join(" · ");
}

export function describeMark(launch: LaunchAccesses, mark: AccessMark): string {
  const array = launch.arrays[mark.array] as AccessArray;
  switch (mark.kind) {
    case "wrong":
      return `It holds ${mark.got}, and should hold ${mark.want}.`;
    case "unwritten":
      return `No thread wrote it. It still holds ${mark.got}, and should hold ${mark.want}.`;
    case "race":
      return mark.by?.length === 2
        ? "A race: nothing puts the marked accesses in order."
        : `A race with the host, or with a thread of another ${launch.tickets ? "ticket" : "launch"}.`;
    case "uninit":
      return "It is read before anything has written it.";
    case "misaligned":
      return `The access starts at byte ${mark.offset}, which is not a multiple of its ${mark.bytes} bytes.`;
    case "bounds":
      if (mark.offset < 0) return `It lies before the start of ${array.name}.`;
      return mark.offset + mark.bytes > array.bytes
        ? `It lies past the end of ${array.name}.`
        : "This access is not allowed there.";
  }
}

const BY_SIZE: Record<number, TypeName> = { 1: "u8", 2: "i16", 4: "i32", 8: "i64" };

/** The type of an array's values. Where none is declared, bits that would all be floats of a usual size are taken for floats. */
export function typeOfArray(array: AccessArray, touches: readonly Touch[]): TypeName | undefined {
  const size = array.element_bytes;
  const declared = typeNamed(array.element ?? "");
  if (declared) return TYPES[declared].bytes === size ? declared : undefined;
  const float = ({ 2: "f16", 4: "f32", 8: "f64" } as Record<number, TypeName>)[size];
  const values = touches.flatMap(({ bits }) => (bits ? [bits] : []));
  const isUsual = (bits: bigint) => {
    const size = Math.abs(Number(numbersOf(bits, float as TypeName).at(0)));
    return (size > 1e-12 && size < 1e12) || size === Infinity;
  };
  const usual = float ? values.filter(isUsual).length : 0;
  if (usual > 0.9 * values.length) return float;
  // Small negative numbers are far more likely than words that large, and hashes are neither.
  return size === 4 && values.some((bits) => bits >> 31n && bits < 0xff000000n) ? "u32" : BY_SIZE[size];
}

function numbersOf(bits: bigint, type: TypeName): Numbers {
  return new Numbers(new Uint8Array(BigUint64Array.of(bits).buffer), type);
}

export function formatValue(bits: bigint | undefined, type: TypeName | undefined): string | undefined {
  return bits === undefined || !type ? undefined : numbersOf(bits, type).text(0);
}

/** A value in so many characters, rounded if it is a fraction, or nothing. */
export function abridge(value: string | undefined, most: number): string {
  if (value === undefined || value.length <= most) return value ?? "";
  const rounded = [3, 2, 1].map((digits) => Number(value).toFixed(digits));
  return (value.includes(".") && rounded.find((text) => text.length <= most && Number(text) !== 0)) || "";
}
