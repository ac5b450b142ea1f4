// A launch's accesses by element and by thread, and the choices that the picture starts with.
import type { AccessArray, AccessMark, AccessSite, FindingKind, LaunchAccesses } from "../protocol";
import { volume } from "../state/threads";

export interface Thread {
  readonly block: number;
  readonly thread: number;
}

export interface Place {
  readonly array: number;
  readonly index: number;
}

export type Pick = Thread | Place;

export const isThread = (pick: Pick): pick is Thread => "thread" in pick;

/** One thread's access to one element. */
export interface Touch extends Thread, Place {
  readonly phase: number;
  readonly site: AccessSite;
  /** The element's bits after the access, if they are known. */
  readonly bits?: bigint;
}

export interface Element {
  readonly touches: Touch[];
  readonly marks: AccessMark[];
}

/** What part of a launch is drawn. */
export interface Scope {
  /** The block whose shared memory is drawn. Unless `everyBlock`, the others are left out. */
  readonly block: number;
  readonly everyBlock: boolean;
  readonly phase?: number;
}

/** More threads than these are drawn a block at a time: at first, and always. */
const FEW_THREADS = 256;
const MOST_THREADS = 1024;
const MOST_BLOCKS = 32;

export const lengthOf = ({ bytes, element_bytes }: AccessArray) => Math.ceil(bytes / element_bytes);

/** The elements that some bytes lie in. */
function indicesOf({ element_bytes }: AccessArray, offset: number, bytes: number): number[] {
  const first = Math.floor(offset / element_bytes);
  const last = Math.floor((offset + bytes - 1) / element_bytes);
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

export function touchesOf({ rows, sites, arrays }: LaunchAccesses): Touch[] {
  return rows.flatMap(([block, thread, phase, at, array, offset, low, high = 0]) => {
    const site = sites[at] as AccessSite;
    const within = arrays[array] as AccessArray;
    const size = within.element_bytes;
    return indicesOf(within, offset, site.bytes).map((index) => {
      const skipped = index * size - offset;
      const known = low !== undefined && skipped >= 0 && skipped + size <= Math.min(site.bytes, 8);
      const bits = known
        ? BigInt.asUintN(8 * size, ((BigInt(high) << 32n) | BigInt(low)) >> BigInt(8 * skipped))
        : undefined;
      return { block, thread, phase, site, array, index, bits };
    });
  });
}

export function placeOf({ arrays }: LaunchAccesses, { array, offset }: AccessMark): Place {
  return { array, index: Math.floor(offset / (arrays[array] as AccessArray).element_bytes) };
}

export const sameThread = (a: Thread, b: Thread) => a.block === b.block && a.thread === b.thread;

/** Each array's elements that something in the scope has touched or marked, by index. */
export function elementsOf(
  launch: LaunchAccesses,
  touches: readonly Touch[],
  { block, everyBlock, phase }: Scope,
): Map<number, Element>[] {
  const elements = launch.arrays.map(() => new Map<number, Element>());
  const at = (array: number, index: number) => {
    const known = elements[array] as Map<number, Element>;
    if (!known.has(index)) known.set(index, { touches: [], marks: [] });
    return known.get(index) as Element;
  };
  for (const touch of touches) {
    const isDrawn = touch.block === block || (everyBlock && !launch.arrays[touch.array]?.shared);
    if (isDrawn && (phase === undefined || touch.phase === phase))
      at(touch.array, touch.index).touches.push(touch);
  }
  for (const mark of launch.marks) {
    const array = launch.arrays[mark.array] as AccessArray;
    if (array.shared && mark.by?.[0]?.block !== block) continue;
    for (const index of indicesOf(array, mark.offset, mark.bytes)) {
      const here = elements[mark.array]?.get(index)?.touches ?? [];
      if (phase === undefined || isOfPhase(launch, mark, here)) at(mark.array, index).marks.push(mark);
    }
  }
  return elements;
}

/** A mark belongs to the phases in which its accesses are made. One that has none belongs to all. */
function isOfPhase({ sites }: LaunchAccesses, { kind, by = [] }: AccessMark, touches: Touch[]): boolean {
  if (kind === "wrong") return touches.some(({ site }) => site.access !== "read");
  if (kind !== "race" && kind !== "uninit") return true;
  const isMade = by.map((side) =>
    touches.some((touch) => sameThread(touch, side) && touch.site === sites[side.site]),
  );
  return by[0]?.block === by[1]?.block ? isMade.every(Boolean) : isMade.some(Boolean);
}

/** The counts of barriers after which the scope's threads touch anything. */
export function phasesOf(touches: readonly Touch[], { block, everyBlock }: Scope): number[] {
  const phases = new Set(touches.filter((touch) => everyBlock || touch.block === block).map((t) => t.phase));
  return [...phases].sort((a, b) => a - b);
}

export const isWhole = ({ blocks, partial, shape }: LaunchAccesses) =>
  !partial && blocks === volume(shape.grid);

export function fitsEveryBlock(launch: LaunchAccesses, threads = MOST_THREADS): boolean {
  const { blocks, shape } = launch;
  return isWhole(launch) && blocks <= MOST_BLOCKS && blocks * volume(shape.block) <= threads;
}

/** The marks that show a finding of some kind. */
function marksOf({ marks }: LaunchAccesses, error: FindingKind | undefined): AccessMark[] {
  return marks.filter(({ kind, got }) => (error === "expect" ? got !== undefined : kind === error));
}

/**
 * The first that shows the run's first error, or else that has any mark, or else any access. One that is drawn whole
 * goes before others.
 */
export function firstLaunch(launches: readonly LaunchAccesses[], error?: FindingKind): number {
  const worths = launches.map((launch) => {
    const rank =
      marksOf(launch, error).length > 0 ? 3 : launch.marks.length > 0 ? 2 : Math.min(launch.rows.length, 1);
    return 2 * rank + Number(isWhole(launch));
  });
  return worths.indexOf(Math.max(...worths));
}

/** Causes come before their symptoms. */
export const KINDS = ["bounds", "misaligned", "race", "uninit", "wrong", "unwritten"] as const;

export function gravest(marks: readonly AccessMark[]): AccessMark | undefined {
  return KINDS.map((kind) => marks.find((mark) => mark.kind === kind)).find(Boolean);
}

/** The block that made a mark, if one did. */
export function blockOf(launch: LaunchAccesses, touches: readonly Touch[], mark: AccessMark) {
  const { array, index } = placeOf(launch, mark);
  const wrote = (touch: Touch) =>
    touch.array === array && touch.index === index && touch.site.access !== "read";
  return (mark.by?.[0] ?? touches.filter(wrote).at(-1))?.block;
}

/** The picture opens at what went wrong or, failing that, at a thread that writes. */
export function opening(
  launch: LaunchAccesses,
  touches: readonly Touch[],
  error?: FindingKind,
): { scope: Scope; pick: Pick } {
  const mark = marksOf(launch, error)[0] ?? gravest(launch.marks);
  const block = touches[0]?.block ?? 0;
  const writers = touches.filter((touch) => touch.block === block && touch.site.access !== "read");
  const thread = writers.reduce((least, touch) => Math.min(least, touch.thread), writers[0]?.thread ?? 0);
  const everyBlock = fitsEveryBlock(launch, FEW_THREADS);
  if (!mark) return { scope: { block, everyBlock }, pick: { block, thread } };
  return { scope: { block: blockOf(launch, touches, mark) ?? 0, everyBlock }, pick: placeOf(launch, mark) };
}

/**
 * The length of an array's rows, if the blocks have two dimensions and show it: a thread's neighbours along x and y
 * then touch the next element and the next row.
 */
export function guessRowWidth(launch: LaunchAccesses, touches: readonly Touch[], array: number) {
  const [across, down] = launch.shape.block;
  if (down === 1) return undefined;
  const own = touches.filter((touch) => touch.array === array && touch.block === 0);
  for (const site of new Set(own.map((touch) => touch.site))) {
    const [corner, right, below] = [0, 1, across].map(
      (thread) => own.find((touch) => touch.site === site && touch.thread === thread)?.index,
    );
    if (corner === undefined || right === undefined || below === undefined) continue;
    const [near = 0, far = 0] = [right, below].map((index) => Math.abs(index - corner)).sort((a, b) => a - b);
    // A wide access has touches in several elements.
    const step = site.bytes / (launch.arrays[array] as AccessArray).element_bytes;
    if (near <= Math.max(step, 1) && far > Math.max(step, 1)) return far;
  }
  return undefined;
}

/** An array that shows no width, as a matmul's B does not, gets that of another of its length. */
export function guessRowWidths(launch: LaunchAccesses, touches: readonly Touch[]): (number | undefined)[] {
  const widths = launch.arrays.map(
    ({ row_width }, array) => row_width ?? guessRowWidth(launch, touches, array),
  );
  const lengths = launch.arrays.map(lengthOf);
  return widths.map(
    (width, array) => width ?? widths.find((other, i) => other && lengths[i] === lengths[array]),
  );
}
