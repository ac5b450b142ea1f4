// What the debugger and the profiler mark in the open file. The marks follow their lines through edits.
import { count } from "../format";
import type { LaneState } from "../messages";
import { editsSinceRun, type State } from "./app";
import { MEASURES, measureOf, overAllKernels, ownLines } from "./costs";
import { focusGroups, hasLine, lanesIn, STATE_NAMES, shapeOf } from "./lanes";
import { shownPlace } from "./session";

export interface CurrentLine {
  /** 0 if it is in another file, or has been deleted. */
  readonly line: number;
  /** The lines that the warp's lanes are at, if they have diverged or are not running. */
  readonly lanes: readonly { line: number; state: LaneState; text: string }[];
}

export interface Heat {
  readonly line: number;
  readonly cost: number;
  /** The cost as a fraction of that of the costliest line in any file. */
  readonly share: number;
  readonly title: string;
}

export function currentLineOf(state: State): CurrentLine | undefined {
  const { session, profiledLine } = state;
  const { file } = state.shown.layout;
  const place = session ? shownPlace(session) : profiledLine;
  if (!place) return undefined;
  const edits = editsSinceRun(state);
  const groups = session?.now ? focusGroups(session.now) : [];
  const lanes = groups
    .filter(
      (group) => hasLine(group) && group.file === file && (groups.length > 1 || group.state !== "running"),
    )
    .flatMap((group) => edits.toCurrent(group) ?? [])
    .map(({ line, state, mask }) => ({ line, state, text: `${lanesIn(mask)} ${STATE_NAMES[state]}` }));
  return { line: place.file === file ? (edits.toCurrent(place)?.line ?? 0) : 0, lanes };
}

/** `program` names the PTX. A mesh has one for each program, and a CUDA program one for each file that has kernels. */
export function instructionOf({ session, compiled }: State): { program: string; at: number } | undefined {
  const now = session?.now;
  if (!now?.ptx_line) return undefined;
  const file = (now.stack.at(-1) ?? now.place).file;
  const modules = [...(compiled?.ptx ?? [])];
  const module =
    modules.find(([name]) => name === file) ?? modules.find(([, ptx]) => ptx.includes(`${file}"`));
  // An upgrade's is named after its source.
  const upgrade = modules.find(([name]) => name.includes("/") && `${name}.c` === file);
  const named = shapeOf(now, now.focus) ? module : upgrade;
  return { program: named?.[0] ?? now.focus.program, at: now.ptx_line };
}

export function heatOf(state: State): Heat[] {
  const { run, shown } = state;
  if (!run?.profile) return [];
  const { title, of } = MEASURES[measureOf(shown.layout.panes)];
  const lines = overAllKernels(ownLines(run.profile));
  const most = lines.reduce((most, line) => Math.max(most, of(line)), 1);
  return lines
    .filter(({ file }) => file === shown.layout.file)
    .flatMap((each) => editsSinceRun(state).toCurrent(each) ?? [])
    .map((each) => ({
      line: each.line,
      cost: of(each),
      share: of(each) / most,
      title: `${title}: ${count(of(each))}`,
    }));
}
