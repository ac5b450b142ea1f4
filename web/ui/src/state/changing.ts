// The user's last upgrade, rollback or reset of a mesh that is up, and what it does to the files that count as run.

import type { Files } from "../files/names";
import type { ChangeRequest, Message } from "../messages";
import type { Change, Finding, Reply } from "../protocol";
import type { Run } from "./run";

export interface Changing {
  readonly id: number;
  readonly do: ChangeRequest["do"];
  /** The editor's, when it was asked for. */
  readonly files: Files;
  readonly changes: readonly Change[];
  /** Unset while it is under way. */
  readonly reply?: Reply;
}

export interface Compiled {
  readonly files: Files;
  readonly ptx: ReadonlyMap<string, string>;
}

/** What a run has, or once had. */
export interface Version {
  readonly ranFiles?: Files;
  /** The latest PTX. It outlives its run, until a later one has compiled. */
  readonly compiled?: Compiled;
}

/** The part of the page's state that a change bears on. */
export interface Changeable extends Version {
  readonly shown: { readonly files: Files };
  readonly run?: Run;
  /** The files that the run was started with. */
  readonly firstFiles?: Files;
  /** What a rollback of each program brings back. */
  readonly beforeUpgrade?: ReadonlyMap<string, Version>;
  readonly changing?: Changing;
  /** The errors found while typing. It is set only if the files have changed since the run. */
  readonly diagnosis?: readonly Finding[];
}

/** Takes in a batch of the run's messages. */
export function followChange<State extends Changeable>(state: State, messages: readonly Message[]): State {
  const { changing: asked } = state;
  if (!asked) return state;
  // A run that restarts has the files with which it began, and answers no earlier control.
  if (messages.some(({ restart }) => restart))
    return { ...state, changing: undefined, ranFiles: state.firstFiles, beforeUpgrade: undefined };
  if (asked.reply) return state;

  const changes = [...asked.changes, ...messages.flatMap(({ change }) => change ?? [])];
  const reply = messages.find(({ reply }) => reply?.id === asked.id)?.reply;
  if (!reply && changes.length === asked.changes.length) return state;
  const next = { ...state, changing: { ...asked, changes, reply } };
  return reply ? answered(next, next.changing, reply) : next;
}

function answered<State extends Changeable>(
  state: State,
  asked: Changing,
  { error, full, findings = [], ptx }: Reply,
): State {
  const { run, ranFiles, compiled, beforeUpgrade } = state;
  if (!run || !ranFiles || asked.do === "reset") return state;
  if (error || full) {
    const marks = findings.length > 0 && asked.files === state.shown.files;
    return marks ? { ...state, diagnosis: findings } : state;
  }
  // The compiler's remarks were about the code that has gone.
  const kept = run.findings.filter((finding) => !isCompilers(finding));
  const programs = asked.changes.map(({ program }) => program);
  if (asked.do === "rollback")
    return { ...state, ...beforeUpgrade?.get(programs[0] ?? ""), run: { ...run, findings: kept } };
  const replaced = programs.map((program) => [program, { ranFiles, compiled }] as const);
  return {
    ...state,
    run: { ...run, findings: [...kept, ...findings] },
    ranFiles: withScriptsOf(ranFiles, asked.files),
    compiled: ptx ? { files: asked.files, ptx: new Map(Object.entries(ptx)) } : compiled,
    beforeUpgrade: new Map([...(beforeUpgrade ?? []), ...replaced]),
    diagnosis: asked.files === state.shown.files ? undefined : state.diagnosis,
  };
}

function isCompilers({ kind }: Finding): boolean {
  return kind === "compile" || kind === "manifest";
}

/** An upgrade does not run the script again, so an edit of that is still one since the run. */
function withScriptsOf(ran: Files, applied: Files): Files {
  const stale = [...ran].filter(([path, text]) => path.endsWith(".star") && applied.get(path) !== text);
  return stale.length > 0 ? new Map([...applied, ...stale]) : applied;
}

/** What to tell the user of a change. */
export function describeChange({ do: action, changes, reply }: Changing): string {
  if (!reply)
    return action === "upgrade" ? "Compiling, and waiting for the tickets…" : "Waiting for the tickets…";
  const parts = [
    ...changes.map(({ message }) => message),
    reply.full && "the mesh is busy",
    reply.error,
    reply.note,
  ];
  const text = parts.filter(Boolean).join("; ");
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
