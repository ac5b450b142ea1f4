// Totals and derived measures of a profile, and how they compare with a lesson's budget.

import { count, formatPlace } from "../format";
import { WARP_LANES } from "../messages";
import type { Budget, Counts, Profile, ProfileLine } from "../protocol";
import { choice, type View } from "./view";

/** A profile that later ones are compared with, and the title of its mesh. */
export interface Baseline {
  readonly profile: Profile;
  readonly title: string;
  readonly failed: boolean;
}

/** A count whole, and a ratio to three digits. */
export function figure(n: number): string {
  return Number.isInteger(n) || n >= 100 ? count(Math.round(n)) : String(Number(n.toPrecision(3)));
}

export const wastedSectors = (c: Counts) => c.global_sectors - c.ideal_sectors;
export const bankConflicts = (c: Counts) => c.shared_wavefronts - c.shared_requests;

/**
 * The measures that lines can be ranked by. The keys are saved with a mesh and in its links, so they must not change.
 */
export const MEASURES = {
  instructions: { title: "Warp instructions", of: (c: Counts) => c.instructions },
  idle: { title: "Idle lanes", of: (c: Counts) => WARP_LANES * c.instructions - c.active_lanes },
  sectors: { title: "Sectors beyond the ideal", of: wastedSectors },
  conflicts: { title: "Bank conflicts", of: bankConflicts },
  wait: { title: "Barrier wait", of: (c: Counts) => c.barrier_wait_ns },
};

export type Measure = keyof typeof MEASURES;

export function measureOf(view: View): Measure {
  return choice(view, "measure", Object.keys(MEASURES) as [Measure, ...Measure[]]);
}

export function ownLines({ lines }: Profile): ProfileLine[] {
  return (lines ?? []).filter(({ runtime }) => !runtime);
}

/** The lines of each kernel. Those of a mesh are all under "". */
export function byKernel(lines: readonly ProfileLine[]): Map<string, ProfileLine[]> {
  return grouped(lines, ({ kernel = "" }) => kernel);
}

/** Adds up the entries of a line that several kernels run. */
export function overAllKernels(lines: readonly ProfileLine[]): ProfileLine[] {
  return [...grouped(lines, formatPlace).values()].map((same) => ({ ...same[0], ...totalOf(same) }));
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

export function totalOf(lines: readonly ProfileLine[]): Counts {
  const sum = (key: keyof Counts) => lines.reduce((total, line) => total + line[key], 0);
  return {
    instructions: sum("instructions"),
    active_lanes: sum("active_lanes"),
    global_requests: sum("global_requests"),
    global_sectors: sum("global_sectors"),
    ideal_sectors: sum("ideal_sectors"),
    shared_requests: sum("shared_requests"),
    shared_wavefronts: sum("shared_wavefronts"),
    barriers: sum("barriers"),
    barrier_wait_ns: sum("barrier_wait_ns"),
    global_bytes: sum("global_bytes"),
    shared_bytes: sum("shared_bytes"),
    float_operations: sum("float_operations"),
    integer_operations: sum("integer_operations"),
  };
}

const LIMITS: [Exclude<keyof Budget, "work">, string, (c: Counts) => number][] = [
  ["wasted_sectors", MEASURES.sectors.title, wastedSectors],
  ["bank_conflicts", MEASURES.conflicts.title, bankConflicts],
  ["global_sectors", "Sectors of global memory", (c) => c.global_sectors],
  ["global_requests", "Requests to global memory", (c) => c.global_requests],
  ["shared_requests", "Requests to shared memory", (c) => c.shared_requests],
  ["barriers", "Warps at barriers", (c) => c.barriers],
  ["instructions", MEASURES.instructions.title, (c) => c.instructions],
];

/** The counts that a budget can limit, with their limits. One that is zero and has no limit is left out. */
export function costsOf(
  total: Counts,
  budget: Budget = {},
): { title: string; spent: number; most?: number }[] {
  return LIMITS.map(([key, title, of]) => ({ title, spent: of(total), most: budget[key] }))
    .filter(({ spent, most }) => spent !== 0 || most !== undefined)
    .reverse();
}

export function spending(
  budget: Budget,
  profile?: Profile,
): { title: string; most: number; spent?: number }[] {
  const total = profile && totalOf(ownLines(profile));
  return LIMITS.flatMap(([key, title, of]) => {
    const most = budget[key];
    return most === undefined ? [] : { title, most, spent: total && of(total) };
  });
}
