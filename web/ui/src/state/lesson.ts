// A lesson's starting mesh, whether it has been passed, its solution, and imported edits to it.
import { type Files, sameFiles } from "../files/names";
import type { Budget, Lesson } from "../protocol";
import type { State } from "./app";
import type { Run } from "./run";
import type { View } from "./view";
import { type Content, DEFAULT_LAYOUT, type Mesh } from "./workspace";

const FOLDS = ["send", "tickets", "timeline", "memory", "checks", "profile"];

/** The panel that a lesson's pane name stands for. The Expects panel is `checks` in stored views. */
export function panelOf(pane: string): string {
  return pane === "expects" ? "checks" : pane;
}

/** The view settings that open these panes. The Send pane also needs the mesh to be kept up. */
export function viewWith(panes: readonly string[]): View {
  const folds = panes.map(panelOf).filter((name) => FOLDS.includes(name));
  return Object.fromEntries(
    [...folds, ...(panes.includes("send") ? ["keep"] : [])].map((key) => [key, true]),
  );
}

export function startOf({ id, title, name, start, file, panes }: Lesson): Mesh {
  const layout = { ...DEFAULT_LAYOUT, file, ptx: panes.includes("ptx"), panes: viewWith(panes) };
  return { id, origin: { kind: "lesson", id }, title, name, files: new Map(Object.entries(start)), layout };
}

/** A grading that was stopped has found no error, and has not passed. */
export function hasPassed({ run }: Pick<State, "run">): boolean {
  return run?.mode.kind === "grade" && run.end?.status === 0 && !run.end.stopped && triedAll(run);
}

function triedAll({ progress }: Run): boolean {
  return progress !== undefined && progress.done === progress.total;
}

/** A lesson with cases holds each of some to its budget, which so says nothing of a run of them all. */
export function budgetFor({ budget, cases }: Lesson, run?: Run): Budget | undefined {
  const visible = cases?.filter(({ hidden }) => !hidden) ?? [];
  const ran = visible.length === 1 ? visible[0] : visible.find(({ name }) => name === run?.mode.args?.case);
  return !cases || ran?.budget ? budget : undefined;
}

/** The files that grading ignores, and that the learner has changed. */
export function changedFixed({ fixed, start }: Lesson, files: Files): string[] {
  return fixed.filter((path) => files.get(path) !== start[path]);
}

/** The files that grading puts in place of the learner's. */
export function fixedFiles({ fixed, start }: Lesson): Files {
  return new Map(Object.entries(start).filter(([path]) => fixed.includes(path)));
}

/**
 * The files to write so that the learner's become the solution: the solution's own, and the original of any other
 * graded file that was changed.
 */
export function solutionFor({ solution, start, fixed }: Lesson, files: Files): Files {
  const own = solution?.files ?? {};
  const strayed = Object.entries(start).filter(
    ([path, text]) => !(path in own) && !fixed.includes(path) && files.get(path) !== text,
  );
  return new Map([...Object.entries(own), ...strayed]);
}

interface DiffLine {
  kind: "file" | "gap" | "same" | "added" | "removed";
  text: string;
  /** A line of code's number: in the old file if it is removed, and else in the new. */
  number?: number;
}

/** A hunk's counts say where it ends, since a line of code may look like a header. */
export function readDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [left, before, after] = [0, 0, 0];
  for (const line of diff.split("\n")) {
    const hunk = line.match(/^@@ -(\d+),(\d+) \+(\d+),(\d+) @@/);
    if (line.startsWith("\\")) continue;
    if (left > 0) {
      const kind = line[0] === "+" ? "added" : line[0] === "-" ? "removed" : "same";
      left -= kind === "same" ? 2 : 1;
      lines.push({ kind, text: line.slice(1), number: kind === "removed" ? before : after });
      if (kind !== "added") before++;
      if (kind !== "removed") after++;
    } else if (hunk) {
      [left, before, after] = [Number(hunk[2]) + Number(hunk[4]), Number(hunk[1]), Number(hunk[3])];
      if (lines.at(-1)?.kind !== "file") lines.push({ kind: "gap", text: "" });
    } else if (line.startsWith("+++ ")) lines.push({ kind: "file", text: line.slice("+++ ".length) });
  }
  return lines;
}

/**
 * Sorts imported edits. They are `taken` into lessons that have no edits here. Otherwise they are set `aside`, to
 * become the user's own meshes, unless such a copy exists. Files that equal the lesson's entry in `starts` count as no
 * edits, on either side.
 */
export function sortImported(
  imported: ReadonlyMap<string, Content>,
  edits: ReadonlyMap<string, Content>,
  own: readonly Content[],
  starts: ReadonlyMap<string, Files>,
): { taken: [string, Content][]; aside: Content[] } {
  const isAnswer = (id: string, mesh: Content | undefined) => {
    const start = starts.get(id);
    return mesh !== undefined && !(start && sameFiles(trimmed(start), trimmed(mesh.files)));
  };
  const isNew = (id: string, { files }: Content) =>
    ![edits.get(id), ...own].some((mesh) => mesh && sameFiles(mesh.files, files));
  const answers = [...imported].filter(([id, mesh]) => isAnswer(id, mesh));
  return {
    taken: answers.filter(([id]) => !isAnswer(id, edits.get(id))),
    aside: answers
      .filter(([id, mesh]) => isAnswer(id, edits.get(id)) && isNew(id, mesh))
      .map(([, mesh]) => mesh),
  };
}

/** The files without blank lines and trailing spaces, so that a stray Enter does not count as an edit. */
function trimmed(files: Files): Files {
  const lines = (text: string) =>
    text
      .split("\n")
      .map((line) => line.trimEnd())
      .filter(Boolean);
  return new Map([...files].map(([path, text]) => [path, lines(text).join("\n")]));
}
