// What is known about one run, accumulated from its messages.

import type { Backend, Message } from "../messages";
import type {
  Accesses,
  CaseResult,
  Change,
  Checked,
  DeviceState,
  End,
  Finding,
  History,
  LiveMode,
  MeshLayout,
  Output,
  Patch,
  Picture,
  Plot,
  Profile,
  Progress,
  Reply,
  Sample,
  Task,
  Verdict,
  Worker,
} from "../protocol";
import { backendOf, PLAIN_RUN, type RunMode } from "./mode";
import { addSample, afterFrame, type LiveRange, type Moment, sameProgram } from "./moments";
import { type WrittenFile, withParts } from "./written";

type Phase = "connecting" | "waiting" | "compiling" | "running" | "ended" | "lost";

export interface Run {
  readonly id: number;
  readonly mode: RunMode;
  /** The back end that `mode` asks for. `gpuOf` says whether a GPU has taken the run. */
  readonly on: Backend;
  readonly progress?: Progress;
  readonly profile?: Profile;
  readonly accesses?: Accesses;
  /** How often it has lost its worker, and begun again. */
  readonly restarts: number;
  readonly phase: Phase;
  readonly stopRequested: boolean;
  /** Whether the server has stopped answering, so that the rest may be out of date. */
  readonly silent?: boolean;
  /** Its place in the server's queue, where 1 is next. */
  readonly place?: number;
  /** The worker that has taken it. It is unset for a run on the server itself. */
  readonly worker?: Worker;
  /** When it finished queueing and compiling, and when its verdict arrived, on the page's clock. */
  readonly beganAt?: number;
  readonly endedAt?: number;
  readonly layout?: MeshLayout;
  /** The newest lines, of `printed` in all. */
  readonly output: readonly Output[];
  readonly printed: number;
  readonly findings: readonly Finding[];
  readonly expects: readonly Checked[];
  /** The cases that a grade has finished. */
  readonly cases: readonly CaseResult[];
  readonly plots: readonly Plot[];
  readonly written: ReadonlyMap<string, WrittenFile>;
  readonly pictures: ReadonlyMap<number, Picture>;
  readonly sample?: Sample;
  readonly liveRange?: LiveRange;
  /** These two are a CUDA program's samples: its device, and the bytes of each allocation by its ID. */
  readonly device?: DeviceState;
  readonly contents: ReadonlyMap<number, string>;
  /** The newest tasks that the history does not hold, of `traced` in all. */
  readonly tasks: readonly Task[];
  readonly traced: number;
  readonly history?: History;
  /**
   * `recorded` has a moment for each frame of the history. `sampled` has the samples from before the history arrived
   * or, once it has, from after it.
   */
  readonly recorded: readonly Moment[];
  readonly sampled: readonly Moment[];
  /** Whether the running mesh is up, paused or idle, and its speed. */
  readonly liveMode?: LiveMode;
  readonly replies: readonly Reply[];
  /** The newest upgrades, rollbacks and resets, and the programs that have an image to roll back to. */
  readonly changes: readonly Change[];
  readonly upgraded: ReadonlySet<string>;
  readonly verdict?: Verdict;
  readonly end?: End;
}

// A mesh may stay up for long, so each list that can grow meanwhile keeps only its newest items.
export const MAX_LINES = 200_000;
export const MAX_TASKS = 8192;
export const MAX_REPLIES = 256;
const MAX_CHANGES = 1024;

export function newRun(id: number, mode: RunMode = PLAIN_RUN): Run {
  return {
    id,
    mode,
    on: backendOf(mode),
    restarts: 0,
    phase: "connecting",
    stopRequested: false,
    output: [],
    printed: 0,
    findings: [],
    expects: [],
    cases: [],
    plots: [],
    written: new Map(),
    pictures: new Map(),
    contents: new Map(),
    tasks: [],
    traced: 0,
    recorded: [],
    sampled: [],
    replies: [],
    changes: [],
    upgraded: new Set(),
  };
}

/** Whether the run has not ended yet. It may still be queued or compiling. */
export function isLive(run: Run | undefined): run is Run {
  return run !== undefined && run.phase !== "ended" && run.phase !== "lost";
}

/** Whether it has got as far as to run its script, or its main. */
export function hasBegun(run: Run | undefined): boolean {
  return (
    run !== undefined &&
    (run.layout !== undefined ||
      run.device !== undefined ||
      run.progress !== undefined ||
      run.end?.status === 1)
  );
}

/** The name of the GPU that has taken the run, if one has. */
export function gpuOf({ on, worker, end }: Run): string | undefined {
  if (on !== "gpu" || worker?.on !== "gpu") return undefined;
  return end?.device || worker.device || "a GPU";
}

/** A key that differs between runs, and changes when a run restarts. */
export function attemptOf({ id, restarts }: Run): string {
  return `${id}.${restarts}`;
}

/** Adds a finding that comes from the page, not from the server. */
export function withFinding(run: Run, severity: Finding["severity"], message: string): Run {
  const finding: Finding = { kind: "machine", severity, message, file: "", line: 0, related: [] };
  return { ...run, findings: [...run.findings, finding] };
}

/** Keeps only the first error, so that grading gives the learner one thing to fix. */
export function withFirstErrorOnly(run: Run): Run {
  const first = run.findings.find(({ severity }) => severity === "error");
  return run.findings.every((finding) => finding === first)
    ? run
    : { ...run, findings: first ? [first] : [] };
}

/** Whether the mesh accepts controls: pausing, a change of speed, a range of memory to send, or input. */
export function takesControls(run: Run): boolean {
  return (
    run.phase === "running" && !run.silent && run.liveMode !== undefined && (run.liveMode.up || !run.verdict)
  );
}

/** Whether the script has ended, and the mesh runs on. */
export function isUp(run: Run): boolean {
  return run.phase === "running" && run.liveMode?.up === true;
}

type Draft = { -readonly [K in keyof Run]: Run[K] };

/**
 * Folds a batch at a time, so that a flood of lines copies each list once. A part that the batch does
 * not touch keeps its identity, which lets its panel skip drawing. Other runs' messages are ignored.
 */
export function fold(run: Run, batch: readonly Message[]): Run {
  const messages = batch.filter((message) => message.run === run.id);
  if (messages.length === 0) return run;

  const restart = messages.findIndex((message) => message.restart);
  if (restart >= 0) {
    const { id, mode, restarts, stopRequested } = run;
    return fold({ ...newRun(id, mode), restarts: restarts + 1, stopRequested }, messages.slice(restart + 1));
  }

  const all = <K extends keyof Message>(key: K) =>
    messages.map((message) => message[key]).filter((item): item is NonNullable<Message[K]> => item != null);
  const findings = run.stopRequested ? all("finding").map(demoteLimitError) : all("finding");
  const draft: Draft = {
    ...run,
    phase: messages.reduce(advance, run.phase),
    place: all("waiting").at(-1)?.place ?? run.place,
    // The debugger sends progress without a total. That belongs to its session.
    progress:
      all("progress")
        .filter(({ total }) => total > 0)
        .at(-1) ?? run.progress,
    profile: all("profile").at(-1) ?? run.profile,
    accesses: all("accesses").at(-1) ?? run.accesses,
    layout: all("layout").at(-1) ?? run.layout,
    output: append(run.output, all("output"), MAX_LINES),
    findings: append(run.findings, findings),
    expects: append(run.expects, all("expect")),
    cases: append(run.cases, all("case")),
    plots: append(run.plots, all("plot")),
    written: withParts(run.written, all("file")),
    replies: append(run.replies, all("reply"), MAX_REPLIES),
    changes: append(run.changes, all("change"), MAX_CHANGES),
    upgraded: all("change").reduce(upgradedAfter, run.upgraded),
    verdict: all("verdict").at(-1) ?? run.verdict,
    end: all("end").at(-1) ?? run.end,
  };

  let plots = run.plots.length;
  for (const message of messages) {
    if (message.output) draft.printed++;
    else if (message.plot) plots++;
    else record(draft, message, plots);
  }
  return draft;
}

/** Folds the messages whose order matters to the moments. */
function record(run: Draft, message: Message, plots: number): void {
  const { mode, state, device, contents, picture, memory, trace, history, frame } = message;
  const serial = ((run.sampled.at(-1) ?? run.recorded.at(-1))?.serial ?? 0) + 1;
  if (message.started) run.worker = message.started.worker;
  if (message.started || message.build) run.beganAt = message.at;
  if (message.verdict || message.end) run.endedAt ??= message.at;
  if (mode) run.liveMode = mode;
  if (state) run.sample = state;
  if (device) {
    run.device = device;
    run.contents = new Map(
      [...run.contents].filter(([id]) => device.allocations.some((each) => each.id === id)),
    );
  }
  if (contents) run.contents = new Map(run.contents).set(contents.id, contents.data);
  if (picture) run.pictures = new Map(run.pictures).set(picture.id, picture);
  if (memory) run.liveRange = nextLiveRange(run.liveRange, memory);
  if (trace) {
    run.tasks = append(run.tasks, trace.tasks ?? [], MAX_TASKS);
    run.traced += (trace.tasks?.length ?? 0) + (trace.missed ?? 0);
  }
  if (history) Object.assign(run, { history, sampled: [], tasks: [], traced: 0 });
  if (frame) run.recorded = [...run.recorded, afterFrame(run.recorded.at(-1), frame, serial)];

  const { pictures, liveRange } = run;
  const newest = run.sampled.at(-1);
  if (state && (!run.history || run.liveMode?.up)) {
    const { time_ns, programs } = state;
    const moment = { serial, time_ns, programs: programs ?? [], outputs: run.printed, plots };
    run.sampled = addSample(run.sampled, { ...moment, pictures, liveRange });
  } else if (newest && (picture || memory)) {
    // A picture or a range of memory arrives after the state that was sampled with it, so it joins that moment.
    run.sampled = [...run.sampled.slice(0, -1), { ...newest, pictures, liveRange }];
  }
}

function upgradedAfter(before: ReadonlySet<string>, { program, can_roll_back }: Change): ReadonlySet<string> {
  const others = [...before].filter((name) => name !== program);
  return new Set(can_roll_back ? [...others, program] : others);
}

function nextLiveRange(last: LiveRange | undefined, next: Patch): LiveRange {
  const same = last && sameProgram(last, next) && last.offset === next.offset;
  return { ...next, before: same ? last.data : undefined };
}

/** The server reports a killed run as a "limit" error. If the user pressed Stop, that is only a note. */
function demoteLimitError(finding: Finding): Finding {
  return finding.kind === "limit" ? { ...finding, severity: "note" } : finding;
}

function append<T>(list: readonly T[], more: readonly T[], most = Infinity): readonly T[] {
  if (more.length === 0) return list;
  const joined = list.concat(more);
  return joined.length > most ? joined.slice(-most) : joined;
}

function advance(phase: Phase, message: Message): Phase {
  if (message.end) return "ended";
  if (message.waiting) return "waiting";
  if (message.started) return "compiling";
  if (
    message.layout ||
    message.state ||
    message.device ||
    message.output ||
    message.progress ||
    message.debug
  )
    return "running";
  return phase;
}
