// The page's whole state, and the one pure function that changes it.

import { nounFor } from "../files/cuda";
import { decodedName, type Files, sameFiles } from "../files/names";
import type { IncomingFile } from "../files/placing";
import { withProgram } from "../files/programs";
import { describeRenaming, withProgramRenamed } from "../files/renaming";
import { plural } from "../format";
import type { Backend, Message } from "../messages";
import type { Breakpoint, Example, Finding, Place } from "../protocol";
import { type BreakpointAction, followEdit, reduceBreakpoints } from "./breakpoints";
import { type Changeable, type Changing, type Compiled, followChange } from "./changing";
import { type Comparison, isUnderWay } from "./comparison";
import type { Baseline } from "./costs";
import { type Edits, editsBetween } from "./edits";
import { afterRun, type MachineAction, type Machines, NO_MACHINES, reduceMachines } from "./machines";
import { filesFor, isCheck, type RunMode } from "./mode";
import { fold, isLive, newRun, type Run, withFinding, withFirstErrorOnly } from "./run";
import {
  foldSession,
  newSession,
  positionKeyOf,
  reduceSession,
  type Session,
  type SessionAction,
  shownPlace,
} from "./session";
import type { View } from "./view";
import { type Content, freeTitle, type Layout, type Mesh, withFileOpen } from "./workspace";

export interface State extends Changeable {
  readonly examples: readonly Example[];
  /** The user's own meshes, by id. They are what the browser stores. */
  readonly mine: ReadonlyMap<string, Mesh>;
  /** The share that the page was opened with, without the user's edits. */
  readonly link?: Mesh;
  readonly shown: Mesh;
  readonly settings: Settings;
  readonly machines: Machines;
  /** The shown mesh's latest run or, after a comparison, whichever of its two runs the user has chosen to see. */
  readonly run?: Run;
  readonly comparison?: Comparison;
  /** The files that the run was given, where a lesson's own may replace some of the user's. */
  readonly givenFiles?: Files;
  /** The line of the profile whose addresses are shown. */
  readonly profiledLine?: Place & { readonly kernel?: string };
  /** It stays pinned when another mesh is shown, so that two can be compared. */
  readonly baseline?: Baseline;
  /** The debugger's state, if the run's mode is "debug". The breakpoints are kept apart, since they outlast it. */
  readonly session?: Session;
  readonly breakpoints?: readonly Breakpoint[];
  /** Whether the shown mesh has been checked since it was opened. */
  readonly checked?: boolean;
  /** Where the editor should put its cursor. Each request is a new object, so a repeat is seen. */
  readonly jump?: { readonly to: Place };
  readonly notice?: Notice;
  readonly placing?: Placing;
  readonly troubles: Readonly<Partial<Record<Trouble, string>>>;
}

export interface Settings {
  readonly vim: boolean;
  /** The source's share of the width, and the editor's of the height above the PTX, in percent. */
  readonly split: number;
  readonly ptxSplit: number;
}

/** What has just been done, and what would undo it. */
export interface Notice {
  readonly text: string;
  readonly undo?: Action;
}

/** Files that wait for the user to say where they go. */
export interface Placing {
  readonly incomingFiles: readonly IncomingFile[];
  /** Set if they may also be meant as a mesh of their own. */
  readonly asMesh?: Mesh;
}

/** A failure of the page itself, rather than of a run. Each kind has its own banner. */
type Trouble = "connection" | "storage" | "deleted" | "progress" | "opening";

export type Action =
  | { type: "shown"; mesh: Mesh; notice?: Notice }
  | { type: "retitled"; title: string }
  | { type: "discarded"; next: Mesh; text?: string }
  /** Another tab has saved or deleted a mesh. */
  | { type: "synced"; id: string; content?: Content }
  | { type: "arranged"; change: Partial<Layout> }
  | { type: "viewed"; change: View }
  | { type: "configured"; change: Partial<Settings> }
  | { type: "edited"; file: string; text: string }
  | { type: "placing"; placing?: Placing }
  /** The files replace any of the same names, and the paths in `without` are removed. */
  | { type: "added"; files: Files; without?: readonly string[] }
  | { type: "programAdded"; name: string }
  | { type: "programRenamed"; from: string; to: string }
  | { type: "renamed"; from: string; to: string }
  | { type: "deleted"; paths: readonly string[]; what: string }
  | { type: "restored"; files: Files; without: readonly string[] }
  | { type: "diagnosed"; files: Files; findings: readonly Finding[] }
  | { type: "jumped"; to: Place }
  | MachineAction
  | BreakpointAction
  | SessionAction
  | { type: "lineChosen"; line?: Place }
  | { type: "pinned"; baseline?: Baseline }
  /** A run has been sent to the server. */
  | { type: "ran"; id: number; mode: RunMode }
  | { type: "changeSent"; id: number; do: Changing["do"] }
  | { type: "comparedRunChosen"; on: Backend }
  /** `why` is for a stop that the user did not ask for. */
  | { type: "stopped"; why?: string }
  | { type: "received"; messages: readonly Message[] }
  | { type: "disconnected"; trouble: string }
  /** The server has stopped answering or, if `trouble` is unset, has answered again. */
  | { type: "silenceChanged"; trouble?: string }
  | { type: "troubled"; with: Trouble; text?: string }
  | { type: "noted"; text: string }
  | { type: "dismissed" };

export const DEFAULT_SETTINGS: Settings = { vim: false, split: 52, ptxSplit: 55 };

const KEPT = "Recently deleted, in the ⋯ menu, keeps a copy.";

const NO_FINDINGS: readonly Finding[] = [];

export function initialState(
  shown: Mesh,
  examples: readonly Example[] = [],
  mine: readonly Mesh[] = [],
  settings = DEFAULT_SETTINGS,
): State {
  const byId = new Map(mine.map((mesh) => [mesh.id, mesh]));
  const link = shown.origin?.kind === "share" ? shown : undefined;
  return {
    examples,
    mine: byId,
    link,
    shown: withFileOpen(shown),
    settings,
    machines: NO_MACHINES,
    troubles: {},
  };
}

/** The findings that the editor underlines. */
export function marks(state: State): readonly Finding[] {
  return state.diagnosis ?? state.run?.findings ?? NO_FINDINGS;
}

export function editedSinceRun({ ranFiles, shown }: State): boolean {
  return ranFiles !== undefined && !sameFiles(ranFiles, shown.files);
}

export function editsSinceRun({ session, givenFiles, ranFiles, shown }: State): Edits {
  return editsBetween(session?.files ?? givenFiles ?? ranFiles, shown.files);
}

/** The breakpoints by their lines in the debugger's recording. One on a line that has been added since is left out. */
export function recordedBreakpoints(state: State): Breakpoint[] {
  return (state.breakpoints ?? []).flatMap((each) => editsSinceRun(state).toOriginal(each) ?? []);
}

/** The example that is on show, until it is edited. */
export function exampleOf({ examples, shown: { origin } }: State): Example | undefined {
  return examples.find(({ name }) => origin?.kind === "example" && name === origin.id);
}

export function reduce(state: State, action: Action): State {
  const { run, shown } = state;
  switch (action.type) {
    case "shown":
      return show(state, action.mesh, action.notice);
    case "retitled":
      return withShown(state, {
        ...shown,
        origin: undefined,
        title: titleFor(state, shown.id, action.title),
      });
    case "discarded": {
      const undo: Action = { type: "shown", mesh: shown };
      const { text = `Deleted ${shown.title}. ${KEPT}` } = action;
      return show(forget(state, shown.id), action.next, { text, undo });
    }
    case "synced":
      return action.content ? sync(state, action.id, action.content) : forget(state, action.id);
    case "arranged":
      return withShown(state, { ...shown, layout: { ...shown.layout, ...action.change } });
    case "viewed":
      return reduce(state, {
        type: "arranged",
        change: { panes: { ...shown.layout.panes, ...action.change } },
      });
    case "configured":
      return { ...state, settings: { ...state.settings, ...action.change } };

    case "edited":
      if (shown.files.get(action.file) === action.text) return state;
      return edit(state, new Map(shown.files).set(action.file, action.text));
    case "placing":
      return { ...state, placing: action.placing };
    case "added":
      return add(state, action.files, action.without);
    case "programAdded": {
      const { name } = action;
      return withFileSet(state, withProgram(shown.files, name, shown.name), `${name}/${name}.c`);
    }
    case "programRenamed": {
      const { from, to } = action;
      const { file } = shown.layout;
      const files = withProgramRenamed(shown.files, from, to);
      return withFileSet(state, files, files.has(file) ? file : to + file.slice(from.length), {
        text: describeRenaming(shown.files, files, from, to),
        undo: { type: "programRenamed", from: to, to: from },
      });
    }
    case "renamed": {
      const moved = (path: string) => (path === action.from ? action.to : path);
      const files = new Map([...shown.files].map(([path, text]) => [moved(path), text]));
      return withFileSet(state, files, moved(shown.layout.file));
    }
    case "deleted":
      return remove(state, action.paths, action.what);
    case "restored":
      return withFileSet(
        state,
        new Map([...without(shown.files, action.without), ...action.files]),
        first(action.files),
      );
    case "diagnosed": {
      // Drop a diagnosis of outdated files, or of the files that were run: the run's findings include it.
      const current = action.files === shown.files && action.files !== state.ranFiles;
      return current ? { ...state, diagnosis: action.findings } : state;
    }
    case "jumped":
      if (!shown.files.has(action.to.file)) return state;
      return {
        ...reduce(state, { type: "arranged", change: { file: action.to.file } }),
        jump: { to: action.to },
      };

    case "chosen":
    case "gpuKeyEntered":
    case "listed":
    case "workersPolled":
      return { ...state, machines: reduceMachines(state.machines, action) };

    case "breakpointToggled":
    case "breakpointNarrowed":
      return { ...state, breakpoints: reduceBreakpoints(state.breakpoints ?? [], action) };
    case "moved":
    case "inspectionChanged":
    case "watchpointToggled":
    case "commandSent":
      return state.session ? withSession(state, reduceSession(state.session, action)) : state;
    case "lineChosen":
      return { ...withOpen(state, action.line?.file), profiledLine: action.line };
    case "pinned":
      return { ...state, baseline: action.baseline };

    case "ran":
      return startRun(state, newRun(action.id, action.mode));
    case "changeSent":
      return { ...state, changing: { id: action.id, do: action.do, files: shown.files, changes: [] } };
    case "comparedRunChosen":
      if (!state.comparison || isUnderWay(state.comparison)) return state;
      return { ...state, run: state.comparison[action.on] ?? run };
    case "stopped":
      if (!isLive(run)) return state;
      return withRun(state, {
        ...(action.why ? withFinding(run, "note", action.why) : run),
        stopRequested: true,
      });
    case "received":
      return isLive(run) ? receive(state, run, action.messages) : state;
    case "disconnected": {
      const troubles = { ...state.troubles, connection: action.trouble };
      return { ...(isLive(run) ? withRun(state, { ...run, phase: "lost" }) : state), troubles };
    }
    case "silenceChanged": {
      const next = reduce(state, { type: "troubled", with: "connection", text: action.trouble });
      return isLive(run) ? withRun(next, { ...run, silent: action.trouble !== undefined }) : next;
    }
    case "troubled":
      if (state.troubles[action.with] === action.text) return state;
      return { ...state, troubles: { ...state.troubles, [action.with]: action.text } };
    case "noted":
      return { ...state, notice: { text: action.text } };
    case "dismissed":
      return { ...state, notice: undefined };
  }
}

/** A comparison begins with its run on the simulator, and its run on a GPU joins it. */
function startRun(state: State, run: Run): State {
  const { mode } = run;
  const { shown } = state;
  if (mode.kind === "compare" && mode.on === "gpu") return withRun(state, run);
  return {
    ...state,
    machines: { ...state.machines, listed: false },
    run,
    checked: state.checked || isCheck(mode),
    comparison: mode.kind === "compare" ? { mesh: shown, wasm: run } : undefined,
    ranFiles: shown.files,
    givenFiles: filesFor(mode, shown.files),
    firstFiles: shown.files,
    beforeUpgrade: undefined,
    changing: undefined,
    profiledLine: undefined,
    session:
      mode.kind === "debug"
        ? newSession(mode.request, filesFor(mode, shown.files), mode.fixed, state.session)
        : undefined,
    diagnosis: undefined,
  };
}

function withRun(state: State, run: Run): State {
  return { ...state, run, comparison: state.comparison && { ...state.comparison, [run.on]: run } };
}

function withOpen(state: State, file: string | undefined): State {
  const { files, layout } = state.shown;
  const opens = file !== undefined && file !== layout.file && files.has(file);
  return opens ? reduce(state, { type: "arranged", change: { file } }) : state;
}

/** The editor follows the debugger from file to file, but may be taken elsewhere in between. */
function withSession(state: State, session: Session): State {
  const moved = positionKeyOf(session) !== positionKeyOf(state.session);
  return { ...(moved ? withOpen(state, shownPlace(session)?.file) : state), session };
}

function receive(state: State, before: Run, messages: readonly Message[]): State {
  try {
    const folded = fold(before, messages);
    const run = before.mode.kind === "grade" ? withFirstErrorOnly(folded) : folded;
    const own = messages.filter((message) => message.run === run.id);
    const session = state.session && foldSession(state.session, own, recordedBreakpoints(state));
    const next = {
      ...withRun(session ? withSession(state, session) : state, run),
      machines: afterRun(state.machines, run),
      compiled: compiled(state, messages),
    };
    const changed = followChange(next, own);
    const { ranFiles } = changed;
    return ranFiles === state.ranFiles
      ? changed
      : { ...changed, givenFiles: ranFiles && filesFor(run.mode, ranFiles) };
  } catch {
    // A worker may send malformed events. That ends its run, but must not break the page.
    const run = withFinding(
      before,
      "error",
      "the run sent events that make no sense, so the page gave it up",
    );
    return withRun(state, { ...run, phase: "lost" });
  }
}

function show(
  { examples, mine, link, settings, machines, troubles, baseline }: State,
  mesh: Mesh,
  notice?: Notice,
): State {
  const state = {
    examples,
    mine,
    link,
    settings,
    machines,
    baseline,
    notice,
    shown: mesh,
    troubles: { ...troubles, opening: undefined },
  };
  return withShown(state, mesh.origin ? mesh : { ...mesh, title: titleFor(state, mesh.id, mesh.title) });
}

function withShown(state: State, mesh: Mesh): State {
  const shown = withFileOpen(mesh);
  return { ...state, shown, mine: shown.origin ? state.mine : new Map(state.mine).set(shown.id, shown) };
}

function forget(state: State, id: string): State {
  return { ...state, mine: without(state.mine, [id]) };
}

/** A title that no other mesh in the picker has. */
function titleFor(state: State, id: string, wanted: string): string {
  return freeTitle(wanted, [...without(state.mine, [id]).values(), ...state.examples]);
}

/**
 * Replaces the shown mesh's files. An example or a share is never changed: the edit makes a copy, which is the user's
 * own.
 */
function edit(state: State, files: Files, file = state.shown.layout.file): State {
  const { origin, ...mesh } = state.shown;
  const edited = mesh.title.includes("(edited)") ? mesh.title : `${mesh.title} (edited)`;
  const title = origin ? titleFor(state, mesh.id, edited) : mesh.title;
  const breakpoints = state.breakpoints && followEdit(state.breakpoints, mesh.files, files);
  return withShown({ ...state, breakpoints }, { ...mesh, title, files, layout: { ...mesh.layout, file } });
}

/** Adds, removes or renames files. This withdraws any earlier offer to undo, whose file names may now be taken. */
function withFileSet(state: State, files: Files, open?: string, notice?: Notice): State {
  return { ...edit(state, files, open), notice };
}

function add(state: State, added: Files, outgoing: readonly string[] = []): State {
  const { files } = state.shown;
  const names = new Set([...added.keys(), ...outgoing].map(decodedName));
  const replaced = new Map([...files].filter(([path]) => names.has(decodedName(path))));
  const what = replaced.size === 1 ? first(replaced) : plural(replaced.size, "file");
  const undo: Action = { type: "restored", files: replaced, without: [...added.keys()] };
  const notice = replaced.size > 0 ? { text: `Replaced ${what}.`, undo } : undefined;
  return withFileSet(state, new Map([...without(files, replaced.keys()), ...added]), first(added), notice);
}

/** Deletes files. After several deletions in a row, one undo restores them all. */
function remove(state: State, paths: readonly string[], what: string): State {
  const { shown, notice } = state;
  const rest = without(shown.files, paths);
  if (rest.size === 0)
    return { ...state, notice: { ...notice, text: `A ${nounFor(shown.files)} needs at least one file.` } };
  const earlier =
    notice?.undo?.type === "restored" && notice.undo.without.length === 0 ? [...notice.undo.files] : [];
  const files = new Map([...without(shown.files, rest.keys()), ...earlier]);
  const text = `Deleted ${earlier.length > 0 ? plural(files.size, "file") : what}. ${KEPT}`;
  return withFileSet(state, rest, shown.layout.file, {
    text,
    undo: { type: "restored", files, without: [] },
  });
}

/** Takes in a mesh that another tab has saved. This tab keeps its own layout. */
function sync(state: State, id: string, content: Content): State {
  const { shown } = state;
  if (id !== shown.id) return { ...state, mine: new Map(state.mine).set(id, { ...content, id }) };
  if (sameFiles(shown.files, content.files)) return withShown(state, { ...shown, title: content.title });
  const breakpoints = state.breakpoints && followEdit(state.breakpoints, shown.files, content.files);
  return { ...withShown(state, { ...content, id, layout: shown.layout }), breakpoints, notice: undefined };
}

function compiled(state: State, messages: readonly Message[]): Compiled | undefined {
  const { ranFiles: files, compiled: before } = state;
  const built = messages.flatMap(({ run, build }) =>
    run === state.run?.id && build?.ptx ? [[build.program, build.ptx] as const] : [],
  );
  if (!files || built.length === 0) return before;
  return { files, ptx: new Map([...(before?.files === files ? before.ptx : []), ...built]) };
}

function without<T>(map: ReadonlyMap<string, T>, keys: Iterable<string>): Map<string, T> {
  const rest = new Map(map);
  for (const key of keys) rest.delete(key);
  return rest;
}

function first(files: Files): string | undefined {
  return files.keys().next().value;
}
