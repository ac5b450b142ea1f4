import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Playground } from "../controller/playground";
import { isCuda } from "../files/cuda";
import { Changes } from "../panels/Changes";
import { Debugging } from "../panels/finding/DebugThis";
import { OfCuda } from "../panels/kind";
import { EditsSinceRun } from "../panels/PlaceLink";
import { Results } from "../panels/Results";
import type { Budget } from "../protocol";
import { Lazy } from "../shell/Lazy";
import { editedSinceRun, editsSinceRun, type State } from "../state/app";
import { isStale } from "../state/comparison";
import { hasBegun } from "../state/run";

interface Props {
  playground: Playground;
  state: State;
  /** The lesson's budget, which a profile is compared with. */
  budget?: Budget;
  /** Takes the place of the results. */
  instead?: ComponentChildren;
  /** Shows until the first run. */
  children: ComponentChildren;
}

const loadDebugger = async () => (await import("../debug/Debugger")).Debugger;
const loadProfiler = async () => (await import("../profile/Profiler")).Profiler;
const loadAccesses = async () => (await import("../accesses/Accesses")).Accesses;
const loadCosts = async () => (await import("../profile/Costs")).Costs;

/** The pane beside the source. It shows the debugger, the profiler, the accesses or a run's results, as the run's mode decides. */
export function Outcome({ playground, state, budget, instead, children }: Props) {
  const { run, comparison, shown, machines, session } = state;
  // On a narrow screen the results lie below the editor, so a new run scrolls to them, unless it was only for the PTX
  // pane.
  const results = useRef<HTMLDivElement>(null);
  const runId = (comparison?.wasm ?? run)?.id;
  useLayoutEffect(() => {
    if (runId !== undefined && run?.mode.kind !== "ptx")
      results.current?.scrollIntoView({ block: "nearest" });
  }, [runId]);

  const began = hasBegun(run);
  const debugging = useMemo(() => ({ began, debug: playground.debugFinding }), [began, playground]);
  // A check may have failed in another schedule than a plain run's.
  const error = run?.findings.find(({ severity }) => severity === "error");
  const draw =
    error && !editedSinceRun(state) ? () => playground.drawFailure(error) : playground.drawAccesses;
  const { changing } = state;
  const changes = useMemo(() => ({ changing, change: playground.change }), [changing, playground]);
  const props = { playground, state };
  const tool =
    (run && session && <Lazy key="debug" load={loadDebugger} props={{ ...props, run, session }} />) ||
    (run?.mode.kind === "accesses" && (
      <Lazy key="accesses" load={loadAccesses} props={{ ...props, run }} />
    )) ||
    (run?.mode.kind === "profile" && (
      <Lazy key="profile" load={loadProfiler} props={{ ...props, run, budget }} />
    ));

  return (
    <div class="results" ref={results}>
      <OfCuda.Provider value={isCuda(state.ranFiles ?? shown.files)}>
        <EditsSinceRun.Provider value={editsSinceRun(state)}>
          <Debugging.Provider value={debugging}>
            {instead || tool || (
              <Changes.Provider value={changes}>
                <Results
                  run={run}
                  files={shown.files}
                  edited={editedSinceRun(state)}
                  view={shown.layout.panes}
                  machines={machines}
                  comparison={comparison}
                  checked={state.checked === true}
                  stale={comparison !== undefined && isStale(comparison, shown)}
                  control={playground.control}
                  compare={playground.compare}
                  check={playground.check}
                  draw={draw}
                  replay={playground.replay}
                  dispatch={playground.dispatch}
                  more={run?.profile && <Lazy load={loadCosts} props={{ ...props, profile: run.profile }} />}
                >
                  {children}
                </Results>
              </Changes.Provider>
            )}
          </Debugging.Provider>
        </EditsSinceRun.Provider>
      </OfCuda.Provider>
    </div>
  );
}
