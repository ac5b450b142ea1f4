// The sheets of one picture: the arrays that are only read, the threads, shared memory, and the arrays that are written.
import type { TypeName } from "../panels/cuda/elements";
import type { AccessArray, AccessMark, LaunchAccesses } from "../protocol";
import { volume } from "../state/threads";
import type { Sheet } from "./layout";
import { type Element, elementsOf, isThread, lengthOf, type Pick, type Scope, type Touch } from "./model";
import { countsBytes, typeOfArray } from "./words";

export type Subject = { readonly array: number } | { readonly block: number };

export interface Scene {
  readonly launch: LaunchAccesses;
  readonly scope: Scope;
  readonly sheets: readonly (Sheet & Subject)[];
  readonly elements: readonly ReadonlyMap<number, Element>[];
  /** What each thread has touched, in its own order, and the marks that name it. The key is `threadKey`. */
  readonly threads: ReadonlyMap<number, Element>;
  readonly types: readonly (TypeName | undefined)[];
}

/** An array is drawn whole if it is short, or if it is not too long and much of it is used. */
const FEW_CELLS = 128;
const WHOLE_CELLS = 1024;

const NOTHING: Element = { touches: [], marks: [] };
const [INPUTS, THREADS, SHARED, OUTPUTS] = [0, 1, 2, 3];

const threadKey = ({ shape }: LaunchAccesses, block: number, thread: number) =>
  block * volume(shape.block) + thread;

export function sceneOf(
  launch: LaunchAccesses,
  touches: readonly Touch[],
  scope: Scope,
  rowWidths: readonly (number | undefined)[],
): Scene {
  const elements = elementsOf(launch, touches, scope);
  const threads = new Map<number, Element>();
  const threadAt = (block: number, thread: number) => {
    const key = threadKey(launch, block, thread);
    if (!threads.has(key)) threads.set(key, { touches: [], marks: [] });
    return threads.get(key) as Element;
  };
  for (const touch of touches)
    if (scope.phase === undefined || touch.phase === scope.phase)
      threadAt(touch.block, touch.thread).touches.push(touch);
  const marks = new Set<AccessMark>(elements.flatMap((each) => [...each.values()].flatMap((e) => e.marks)));
  for (const mark of marks) for (const by of mark.by ?? []) threadAt(by.block, by.thread).marks.push(mark);

  // The cells stay where they are from phase to phase.
  const ofAllPhases =
    scope.phase === undefined ? elements : elementsOf(launch, touches, { ...scope, phase: undefined });
  const byArray = launch.arrays.map((_, array) => touches.filter((touch) => touch.array === array));
  const arrays = launch.arrays.map((within, array) => {
    const entries = [...(ofAllPhases[array] ?? [])];
    const length = lengthOf(within);
    const isDense =
      !countsBytes(launch, within) && (rowWidths[array] !== undefined || 8 * entries.length >= length);
    const isOutput =
      byArray[array]?.some(({ site }) => site.access !== "read") ||
      launch.marks.some((mark) => mark.array === array && !isRead(launch, mark));
    return {
      array,
      length,
      whole: length <= FEW_CELLS || (length <= WHOLE_CELLS && isDense),
      rowWidth: rowWidths[array],
      wanted: [...entries.filter(([, { marks }]) => marks.length > 0), ...entries].map(([index]) => index),
      band: within.shared ? SHARED : isOutput ? OUTPUTS : INPUTS,
      headingWidth: 215,
    };
  });
  const [across, down, deep] = launch.shape.block;
  const blocks = scope.everyBlock ? Array.from({ length: launch.blocks }, (_, i) => i) : [scope.block];
  const groups = blocks.map((block, i) => ({
    block,
    length: across * down * deep,
    rowWidth: down * deep > 1 ? across : undefined,
    wanted: [],
    whole: true,
    band: THREADS,
    headingWidth: (launch.tickets ? 130 : 80) + (i === 0 ? 70 : 0),
  }));
  const sheets = [...arrays, ...groups].sort((a, b) => a.band - b.band);
  const types = launch.arrays.map((array: AccessArray, i) => typeOfArray(array, byArray[i] ?? []));
  return { launch, scope, sheets, elements, threads, types };
}

function isRead({ sites }: LaunchAccesses, { by = [] }: AccessMark): boolean {
  return by.length > 0 && by.every(({ site }) => sites[site]?.access === "read");
}

export function pickOf(subject: Subject, index: number): Pick {
  return "block" in subject ? { block: subject.block, thread: index } : { array: subject.array, index };
}

/** The index of a pick in a sheet, if it is in that one. */
export function indexIn(subject: Subject, pick: Pick): number | undefined {
  if (isThread(pick)) return "block" in subject && subject.block === pick.block ? pick.thread : undefined;
  return "array" in subject && subject.array === pick.array ? pick.index : undefined;
}

export function recordOf({ launch, threads, elements }: Scene, pick: Pick): Element {
  const found = isThread(pick)
    ? threads.get(threadKey(launch, pick.block, pick.thread))
    : elements[pick.array]?.get(pick.index);
  return found ?? NOTHING;
}

/** An access of the picked thread or to the picked element, which is `faulty` if a mark names it. */
export interface Link extends Touch {
  readonly faulty: boolean;
}

/** The accesses of a pick. They include those that ended the run, and so were never made. */
export function linksOf(scene: Scene, pick: Pick): Link[] {
  const { launch } = scene;
  const { touches, marks } = recordOf(scene, pick);
  const key = (touch: Omit<Touch, "phase">) =>
    [touch.block, touch.thread, touch.array, touch.index, launch.sites.indexOf(touch.site)].join();
  const blamed = new Map<string, Touch>();
  for (const { array, offset, by = [] } of marks) {
    const first = Math.floor(offset / (launch.arrays[array] as AccessArray).element_bytes);
    for (const { block, thread, site } of by) {
      const index = isThread(pick) ? first : pick.index;
      const touch = { block, thread, array, index, phase: 0, site: launch.sites[site] } as Touch;
      if (!isThread(pick) || (block === pick.block && thread === pick.thread)) blamed.set(key(touch), touch);
    }
  }
  const made = new Set(touches.map(key));
  return [
    ...touches.map((touch) => ({ ...touch, faulty: blamed.has(key(touch)) })),
    ...[...blamed].filter(([key]) => !made.has(key)).map(([, touch]) => ({ ...touch, faulty: true })),
  ];
}

/** A thread's hue runs with its place among those drawn, so that a pattern shows as a gradient. Red is kept for marks. */
export function hueOf({ launch, scope }: Scene, block: number, thread: number): number {
  const threads = volume(launch.shape.block);
  const share = scope.everyBlock ? (block * threads + thread) / (launch.blocks * threads) : thread / threads;
  return Math.round(310 - 225 * share);
}
