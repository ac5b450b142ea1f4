// An allocation's bytes as numbers of some type, and as the pixels of a heat map.
import { count, plural } from "../../format";
import type { Activity, Allocation } from "../../protocol";
import { extentOf, fraction } from "../drawing";
import { formatBits } from "../memory/cells";

interface NumberType {
  readonly bytes: number;
  /** The most characters that a number usually takes. */
  readonly digits: number;
  read(view: DataView, at: number): number | bigint;
}

function fromHalf(bits: number): number {
  const [sign, exponent, part] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return part > 0 ? Number.NaN : sign * Infinity;
  return sign * (exponent === 0 ? part * 2 ** -14 : (1 + part) * 2 ** (exponent - 15));
}

const fromBits = (bits: number) => new Float32Array(Uint32Array.of(bits).buffer)[0] as number;

/** The keys are saved with a program and in its links, so they must not change. */
export const TYPES = {
  f32: { bytes: 4, digits: 14, read: (view, at) => view.getFloat32(at, true) },
  f64: { bytes: 8, digits: 24, read: (view, at) => view.getFloat64(at, true) },
  f16: { bytes: 2, digits: 10, read: (view, at) => fromHalf(view.getUint16(at, true)) },
  bf16: { bytes: 2, digits: 10, read: (view, at) => fromBits(view.getUint16(at, true) << 16) },
  i8: { bytes: 1, digits: 4, read: (view, at) => view.getInt8(at) },
  u8: { bytes: 1, digits: 3, read: (view, at) => view.getUint8(at) },
  i16: { bytes: 2, digits: 6, read: (view, at) => view.getInt16(at, true) },
  u16: { bytes: 2, digits: 5, read: (view, at) => view.getUint16(at, true) },
  i32: { bytes: 4, digits: 11, read: (view, at) => view.getInt32(at, true) },
  u32: { bytes: 4, digits: 10, read: (view, at) => view.getUint32(at, true) },
  i64: { bytes: 8, digits: 20, read: (view, at) => view.getBigInt64(at, true) },
  u64: { bytes: 8, digits: 20, read: (view, at) => view.getBigUint64(at, true) },
} satisfies Record<string, NumberType>;

export type TypeName = keyof typeof TYPES;

/** The first that matches a type's name says what it is made of. Vectors such as float4 are made of their scalars. */
const SPELLINGS: [RegExp, TypeName][] = [
  [/\*/, "u64"],
  [/^(float\d?|f32)$/, "f32"],
  [/^(double\d?|f64)$/, "f64"],
  [/^(__)?(half2?|f16)$/, "f16"],
  [/^((__)?nv_bfloat162?|bf16)$/, "bf16"],
  [/^(unsigned char|uchar\d?|uint8_t|bool|u8)$/, "u8"],
  [/^(signed char|char\d?|int8_t|i8)$/, "i8"],
  [/^(unsigned short|ushort\d?|uint16_t|u16)$/, "u16"],
  [/^(short\d?|int16_t|i16)$/, "i16"],
  [/^(unsigned long( long)?|ulong(long)?\d?|uint64_t|size_t|u64)$/, "u64"],
  [/^(long( ?long)?\d?|int64_t|i64)$/, "i64"],
  [/^(int\d?|int32_t|i32)$/, "i32"],
];

export function typeNamed(element: string): TypeName | undefined {
  return SPELLINGS.find(([pattern]) => pattern.test(element))?.[1];
}

/** Anything else, such as a struct, is shown as words if its size allows. */
export function typeOf({ element = "", element_bytes, bytes }: Allocation): TypeName {
  return typeNamed(element) ?? ((element_bytes || bytes) % 4 === 0 ? "u32" : "u8");
}

/** Such as "1,000 floats". */
export function describeSize({ element, element_bytes, bytes }: Allocation): string {
  if (!element || !element_bytes || bytes % element_bytes !== 0) return plural(bytes, "byte");
  const n = bytes / element_bytes;
  return /^[a-z ]+$/.test(element) ? plural(n, element) : `${count(n)} × ${element}`;
}

export class Numbers {
  readonly length: number;
  readonly #view: DataView;

  constructor(
    bytes: Uint8Array,
    readonly type: TypeName,
  ) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.length = Math.floor(bytes.length / TYPES[type].bytes);
  }

  at(index: number): number | bigint {
    const { bytes, read } = TYPES[this.type];
    return read(this.#view, index * bytes);
  }

  text(index: number): string {
    if (this.type === "f32") return formatBits(this.#view.getUint32(4 * index, true), "f32");
    const value = this.at(index);
    if (Object.is(value, -0)) return "-0";
    return String(this.type.endsWith("f16") ? Number(Number(value).toPrecision(5)) : value);
  }
}

/**
 * A guess at the length of a row, in numbers: that of a grid of two dimensions if it fits, or the side of a square.
 * Otherwise it is a power of two that makes a wide picture.
 */
export function guessWidth(allocation: Allocation, type: TypeName, activities: readonly Activity[]): number {
  const numbers = Math.floor(allocation.bytes / TYPES[type].bytes);
  const parts = Math.max(Math.floor((allocation.element_bytes ?? 0) / TYPES[type].bytes), 1);
  const elements = numbers / parts;
  const covering = activities.flatMap(({ shape }) => {
    const [x, y] = [0, 1].map((axis) => (shape?.grid[axis] ?? 0) * (shape?.block[axis] ?? 0));
    return x && y && y > 1 && elements % (x * y) === 0 && elements <= 4 * x * y ? elements / y : [];
  });
  const side = Math.sqrt(elements);
  const row = covering[0] ?? (Number.isInteger(side) ? side : 2 ** Math.ceil(Math.log2(2 * side)));
  return Math.max(Math.min(row * parts, numbers), 1);
}

/** From the least value to the greatest. They get lighter all the way, so they read without colour too. */
export const RAMP = [
  [24, 20, 80],
  [30, 92, 150],
  [36, 160, 140],
  [150, 208, 84],
  [255, 240, 130],
] as const;
const NOT_FINITE = [255, 0, 200];

const PALETTE = Array.from({ length: 256 }, (_, level) => {
  const along = (level / 255) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  const [from = [], to = []] = [RAMP[stop], RAMP[stop + 1]] as (readonly number[])[];
  return from.map((channel, i) => channel + ((to[i] ?? 0) - channel) * (along - stop));
});

/** Whole rows of RGBA. What the numbers leave of the last row is clear. */
export function heatMapOf(numbers: Numbers, width: number) {
  const values = Float64Array.from({ length: numbers.length }, (_, index) => Number(numbers.at(index)));
  const extent = extentOf(values);
  const pixels = new Uint8ClampedArray(4 * width * Math.ceil(values.length / width));
  let finite = true;
  for (const [index, value] of values.entries()) {
    const level = extent && extent.high > extent.low ? Math.round(255 * fraction(value, extent)) : 0;
    finite &&= Number.isFinite(value);
    pixels.set((Number.isFinite(value) && PALETTE[level]) || NOT_FINITE, 4 * index);
    pixels[4 * index + 3] = 255;
  }
  return { pixels, extent, finite };
}
