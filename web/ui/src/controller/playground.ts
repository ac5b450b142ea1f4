// Holds the state, and does what the reducer cannot: talk to the server, the storage and the address bar.

import { download, type Picked } from "../files/disk";
import { writeHeader } from "../files/header";
import { archive } from "../files/txtar";
import { isSeed } from "../guards";
import type { ChangeRequest, Control } from "../messages";
import type { DebugRequest, Finding } from "../protocol";
import {
  type Action,
  editedSinceRun,
  editsSinceRun,
  recordedBreakpoints,
  reduce,
  type State,
} from "../state/app";
import { schedulesOf } from "../state/check";
import { gpuIsNext } from "../state/comparison";
import { gpuReady } from "../state/machines";
import { type AsGraded, backendOf, filesFor, type RunMode, requestFields, runOptionsOf } from "../state/mode";
import { isLive, isUp } from "../state/run";
import { dueCommand, loosenRequest, requestFor } from "../state/session";
import type { View } from "../state/view";
import type { Content, Mesh } from "../state/workspace";
import { BROWSER } from "../storage/areas";
import { Store } from "../storage/store";
import { addressOf, readAddress } from "./address";
import type { Api } from "./api";
import { Connection } from "./connection";
import { takeFiles } from "./filing";
import { blankMesh, exampleMesh, openingState } from "./opening";

/** The pause in typing after which the files are diagnosed. */
const DIAGNOSE_AFTER_MS = 500;
/** How long a mesh may stay up on a GPU in a tab that nobody sees. */
const UNSEEN_MS = 60_000;

const UNSTORED =
  "This browser's storage is full or blocked, so some of Recently deleted is kept only until this tab closes.";

export class Playground {
  onChange: (state: State) => void = () => {};

  readonly #connection: Connection;
  #lastRunId = 0;
  #lastControlId = 0;
  #diagnosing?: AbortController;
  /** The speed that the user has chosen for the current run. */
  #speed?: Control;
  #unseen?: ReturnType<typeof setInterval>;

  constructor(
    public state: State,
    readonly api: Api,
    /** The browser's storage. A page embedded in another site has none. */
    readonly store?: Store,
    /** Whether the URL and the stored bookmark are updated to name the shown mesh. The course sets its own URLs. */
    private readonly bookmarks = true,
  ) {
    this.#connection = new Connection(api.socket, {
      received: (messages) => this.dispatch({ type: "received", messages }),
      recovered: () => this.dispatch({ type: "silenceChanged" }),
      silent: (trouble) => this.dispatch({ type: "silenceChanged", trouble }),
      closed: (trouble) => this.dispatch({ type: "disconnected", trouble }),
    });
    // The trash calls this in the middle of a save. A dispatch saves too, so it has to wait until that save is over.
    if (store)
      store.trash.onUnstored = () =>
        queueMicrotask(() => this.dispatch({ type: "troubled", with: "deleted", text: UNSTORED }));
    // An article may embed many meshes, so each connects only when it is run.
    if (!this.embedded) this.#connection.open();
    if (!state.shown.origin) this.#diagnoseSoon(state.shown);
  }

  static async open(api: Api, address: URL): Promise<Playground> {
    const store = address.searchParams.has("embed")
      ? undefined
      : new Store(BROWSER, (id, content) => playground.dispatch({ type: "synced", id, content }));
    const state = await openingState(api, readAddress(address, api.root), store);
    const playground: Playground = new Playground(state, api, store);
    return playground;
  }

  get embedded(): boolean {
    return !this.store;
  }

  dispatch = (action: Action): void => {
    const before = this.state;
    const after = reduce(before, action);
    this.state = after;
    this.onChange(after);

    if (after.shown.files !== before.shown.files) this.#diagnosing?.abort();
    if (after.shown.files !== before.shown.files && !after.shown.origin) this.#diagnoseSoon(after.shown);
    if (this.store) this.#remember(this.store, before, after, action);
    this.#followRun(before, after, action);
    this.#commandDebugger();
    // A silent connection is worth keeping only for a run that is still wanted.
    if (!isLive(this.state.run) || this.state.run.stopRequested) this.#connection.abandonIfSilent();
  };

  run = (): void =>
    this.#start({ kind: "run", on: this.state.machines.on, ...runOptionsOf(this.state.shown) });

  /** Only a run compiles, so the PTX pane gets its text from one on the simulator. */
  runForPtx = (): void => this.#start({ kind: "ptx", ...runOptionsOf(this.state.shown) });

  check = (): void => this.#start({ kind: "check", check: { first: 0, schedules: schedulesOf(this.#view) } });

  profile = (): void => this.#start({ kind: "profile" });

  debug = (request: DebugRequest = {}, { fixed = new Map(), args }: AsGraded = {}): void =>
    this.#start({ kind: "debug", request, fixed, args });

  debugFinding = (finding: Finding, side: number, graded = this.#asGraded): void => {
    this.#restoreSeed();
    const request = requestFor(finding, side);
    const { state } = this;
    this.debug(editedSinceRun(state) ? loosenRequest(request, editsSinceRun(state)) : request, graded);
  };

  drawAccesses = (): void => this.#start({ kind: "accesses", schedule: 0 });

  /** Draws the present files, with the picture's own schedule and script. */
  drawAgain = (): void => {
    const { mode } = this.state.run ?? {};
    if (mode?.kind === "accesses") this.#start(mode);
  };

  /** Draws the schedule in which a check or a grade has failed, with its seed. */
  drawFailure = ({ schedule = 0 }: Finding, graded = this.#asGraded): void => {
    this.#restoreSeed();
    this.#start({ kind: "accesses", schedule, ...graded });
  };

  grade = (lesson: string): void => this.#start({ kind: "grade", lesson });

  /** Runs on the simulator with the seed of the last grade, and so with its inputs. */
  rerun = (graded: AsGraded): void => {
    this.#restoreSeed();
    this.#start({ kind: "run", on: "wasm", ...runOptionsOf(this.state.shown), ...graded });
  };

  profileAgain = (graded = this.#asGraded): void => {
    if (this.state.run?.mode.kind === "grade") this.#restoreSeed();
    this.#start({ kind: "profile", ...graded });
  };

  /**
   * Checks one schedule again. Its number means the same order only under the same seed, so the seed is restored first.
   */
  replay = (schedule: number, graded = this.#asGraded): void => {
    this.#restoreSeed();
    this.#start({ kind: "check", check: { first: schedule, schedules: 1 }, ...graded });
  };

  compare = (): void => {
    if (gpuReady(this.state.machines)) this.#start({ kind: "compare", on: "wasm" });
    else this.dispatch({ type: "listed", open: true });
  };

  /** GPUs are scarce, so a mesh that is up on one is stopped once the tab has been hidden for a while. */
  setHidden(hidden: boolean): void {
    clearInterval(this.#unseen);
    if (!hidden) return;
    this.#unseen = setInterval(() => {
      const { run } = this.state;
      if (run?.on !== "gpu" || !isUp(run) || run.stopRequested) return;
      this.dispatch({
        type: "stopped",
        why: "the mesh was stopped to free its GPU, since this tab was hidden",
      });
      this.control({ do: "stop" });
    }, UNSEEN_MS);
  }

  /** Asks the mesh to stop. A run that has not started running, or was asked once already, is killed instead. */
  stop = (): void => {
    const { run } = this.state;
    if (!isLive(run)) return;
    this.dispatch({ type: "stopped" });
    if (run.stopRequested || ["connecting", "waiting", "compiling"].includes(run.phase))
      this.#connection.send({ stop: { id: run.id } });
    else this.control({ do: "stop" });
  };

  /** Sends a control to the current run, and gives the id that its reply will carry. */
  control = (message: Control): number => {
    if (message.do === "speed") this.#speed = message;
    const id = ++this.#lastControlId;
    const { run } = this.state;
    if (isLive(run)) this.#connection.send({ control: { ...message, run: run.id, id } });
    return id;
  };

  /** Upgrades, rolls back or resets the mesh that is up. */
  change = (asked: ChangeRequest): void => {
    const { run, shown } = this.state;
    if (!run) return;
    const files = Object.fromEntries(filesFor(run.mode, shown.files));
    const id = this.control(asked.do === "upgrade" ? { ...asked, files } : asked);
    this.dispatch({ type: "changeSent", id, do: asked.do });
  };

  show = (mesh: Mesh): void => this.dispatch({ type: "shown", mesh });

  discard = (): void => {
    const { mine, shown, examples } = this.state;
    const other = [...mine.values()].find(({ id }) => id !== shown.id);
    this.dispatch({
      type: "discarded",
      next: other ?? (examples[0] ? exampleMesh(examples[0]) : blankMesh()),
    });
  };

  take = (picked: Picked[] | Promise<Picked[]>, adding = false): Promise<void> =>
    takeFiles(this, picked, adding);

  download = (): void => {
    const { title, name, files, layout } = this.state.shown;
    download(`${name}.txtar`, writeHeader({ title, name, seed: layout.seed }) + archive(files));
  };

  /**
   * Opens an embedded mesh in a tab of its own. If it has been edited, it is shared first, and the tab opens the share.
   */
  popOut = async (): Promise<void> => {
    const { shown } = this.state;
    // A browser allows a new tab only during the click.
    const tab = open(shown.origin && addressOf(shown.origin, this.api.root));
    if (shown.origin) return;
    try {
      tab?.location.replace(await this.api.share(shown));
    } catch (error) {
      tab?.close();
      this.dispatch({ type: "troubled", with: "opening", text: (error as Error).message });
    }
  };

  #restoreSeed(): void {
    const seed = this.state.run?.end?.seed;
    if (isSeed(seed) && seed !== this.state.shown.layout.seed)
      this.dispatch({ type: "arranged", change: { seed } });
  }

  /** A finding of a run that repeats a grade's can be seen again only with the same script and case. */
  get #asGraded(): AsGraded {
    const { fixed, args } = this.state.run?.mode ?? {};
    return { fixed, args };
  }

  get #view(): View {
    return this.state.shown.layout.panes;
  }

  #start(mode: RunMode, { name, files, layout }: Content = this.state.shown): void {
    const id = ++this.#lastRunId;
    // A run reports all that a diagnosis would, but a comparison's files may have been edited since it began.
    if (mode.kind !== "compare") this.#diagnosing?.abort();
    this.dispatch({ type: "ran", id, mode });
    this.#speed = undefined;

    const on = backendOf(mode);
    const gpu = on === "gpu" && { on, key: this.state.machines.key.trim() };
    const mesh = { name, files: Object.fromEntries(filesFor(mode, files)), seed: layout.seed };
    const fields = { ...requestFields(mode), ...(mode.args && { args: mode.args }) };
    this.#connection.send({ run: { id, ...mesh, ptx: true, ...fields, ...gpu } });
  }

  #followRun({ run: was }: State, { run, comparison }: State, action: Action): void {
    if (!isLive(was)) return;
    const givenUp = !run || (run.phase === "lost" && action.type === "received");
    if (givenUp) this.#connection.send({ stop: { id: was.id } });
    // A restarted run has forgotten its speed. The Memory pane asks for its range again by itself.
    else if (run.restarts > was.restarts && this.#speed) this.control(this.#speed);
    if (comparison && gpuIsNext(comparison)) this.#start({ kind: "compare", on: "gpu" }, comparison.mesh);
  }

  #commandDebugger(): void {
    const { run, session } = this.state;
    const debug =
      session && isLive(run) && !run.stopRequested && dueCommand(session, recordedBreakpoints(this.state));
    if (debug)
      this.dispatch({ type: "commandSent", id: this.control({ do: "debug", debug }), command: debug });
  }

  #diagnoseSoon(mesh: Mesh): void {
    this.#diagnosing = new AbortController();
    const { signal } = this.#diagnosing;
    setTimeout(async () => {
      // If the request fails, the old marks are cleared, since they may be wrong. Run will still report the errors.
      const findings = await this.api.diagnose(mesh, signal).catch(() => []);
      if (!signal.aborted) this.dispatch({ type: "diagnosed", files: mesh.files, findings });
    }, DIAGNOSE_AFTER_MS);
  }

  #remember(store: Store, before: State, after: State, action: Action): void {
    const { id, origin, layout } = after.shown;
    if (action.type === "synced") return;
    if (after.settings !== before.settings) store.saveSettings(after.settings);
    if (action.type === "gpuKeyEntered") store.saveGpuKey(action.key);
    if (this.bookmarks && after.shown !== before.shown)
      store.saveBookmark({ ...(origin ?? { kind: "mine", id }), layout });
    if (this.bookmarks && (id !== before.shown.id || origin !== before.shown.origin))
      history.replaceState(null, "", addressOf(origin, this.api.root));
    if (after.mine !== before.mine)
      this.dispatch({ type: "troubled", with: "storage", text: store.follow(before, after, action) });
  }
}
