// What a run is for. The request to the server, and which buttons and panels are active, all follow from this one value.
import { isCuda } from "../files/cuda";
import type { Files } from "../files/names";
import type { Backend } from "../messages";
import type { Check, DebugRequest, RunRequest } from "../protocol";
import { flag } from "./view";
import type { Content } from "./workspace";

/** The switches of an interactive run, which the user can pause and rewind. */
interface RunOptions {
  /** Keep the mesh up after its script has ended. */
  readonly keep: boolean;
  /** Show a profile below the other panels. */
  readonly profile: boolean;
}

/** What makes a run repeat one of a grade's. */
export interface AsGraded {
  /** The lesson's own files, which replace the learner's as they do in grading. */
  readonly fixed?: Files;
  /** The script's arguments, which choose a case. */
  readonly args?: RunRequest["args"];
}

export type RunMode = Purpose & AsGraded;

/** Only the modes that have `on` can use a GPU. */
type Purpose =
  | ({ readonly kind: "run"; readonly on: Backend } & RunOptions)
  /** A run that was started to fill the PTX pane, so the page does not scroll to its results. */
  | ({ readonly kind: "ptx" } & RunOptions)
  /** One of the two runs of a comparison. */
  | { readonly kind: "compare"; readonly on: Backend }
  | { readonly kind: "check"; readonly check: Check }
  /** A check of a lesson's answer, whose inputs and schedules the server chooses. */
  | { readonly kind: "grade"; readonly lesson: string }
  | { readonly kind: "profile" }
  /** One schedule of a check, to be drawn. */
  | { readonly kind: "accesses"; readonly schedule: number }
  | { readonly kind: "debug"; readonly request: DebugRequest; readonly fixed: Files };

export const PLAIN_RUN = { kind: "run", on: "wasm", keep: false, profile: false } as const satisfies RunMode;

export function runOptionsOf({ files, layout: { panes } }: Content): RunOptions {
  return { keep: flag(panes, "keep") && !isCuda(files), profile: flag(panes, "profile") };
}

export function backendOf(mode: RunMode): Backend {
  return "on" in mode ? mode.on : "wasm";
}

/** Whether the run tries several schedules under the checkers. Such a run has no history to rewind. */
export function isCheck({ kind }: RunMode): boolean {
  return kind === "check" || kind === "grade";
}

/** Whether the run fills the usual panels: the diagram, the tickets, the timeline and the memory. */
export function isRecorded({ kind }: RunMode): boolean {
  return kind === "run" || kind === "ptx" || kind === "compare";
}

/** The files that the run is given, if these are the user's. */
export function filesFor(mode: RunMode, files: Files): Files {
  return mode.fixed?.size ? new Map([...files, ...mode.fixed]) : files;
}

/** The fields of a run request that select the mode. */
export function requestFields(mode: RunMode): Omit<RunRequest, "files"> {
  switch (mode.kind) {
    case "run":
    case "ptx":
      return {
        record: true,
        live: true,
        keep: mode.keep,
        profile: mode.profile && backendOf(mode) === "wasm",
      };
    case "compare":
      return { record: true };
    case "check":
      return { check: mode.check };
    case "grade":
      return { grade: mode.lesson };
    case "profile":
      return { profile: true, listings: true, traces: false, pictures: false };
    case "accesses":
      return { check: { first: mode.schedule, schedules: 1, accesses: true } };
    case "debug":
      return { debug: mode.request };
  }
}
