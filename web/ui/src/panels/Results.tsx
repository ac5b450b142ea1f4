import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Control } from "../messages";
import type { Place } from "../protocol";
import { Guard } from "../shell/Guard";
import type { Action } from "../state/app";
import type { Comparison } from "../state/comparison";
import type { Machines } from "../state/machines";
import { isCheck } from "../state/mode";
import { attemptOf, isLive, isUp, newRun, type Run } from "../state/run";
import { flag, type View } from "../state/view";
import { ChangeBar } from "./Changes";
import { Compared } from "./Compared";
import { CheckPanels } from "./check/CheckPanels";
import { usePerFrame } from "./hooks";
import { Panels, PlainPanels } from "./Panels";
import { Places } from "./PlaceLink";
import { SummaryBar } from "./SummaryBar";
import { Transport } from "./Transport";
import { usePlayer } from "./usePlayer";
import { useScrollPlace } from "./useScrollPlace";

interface Props {
  run: Run | undefined;
  files: ReadonlyMap<string, string>;
  /** Whether the files differ from those that the run was given. */
  edited: boolean;
  /** What stands in for the panels before the first run. */
  children: ComponentChildren;
  /** Shown after the panels. */
  more?: ComponentChildren;
  view: View;
  machines: Machines;
  comparison: Comparison | undefined;
  /** Whether the files or the seed differ from the comparison's. */
  stale: boolean;
  /** Whether this mesh has been checked. */
  checked: boolean;
  compare(): void;
  check(): void;
  draw(): void;
  replay(schedule: number): void;
  control(message: Control): number;
  dispatch(action: Action): void;
}

const NO_RUN: Run = { ...newRun(0), phase: "ended" };

/** A run's summary, its panels, and the scrubber that chooses the moment they show. */
export function Results({ files, edited, children, view, control, replay, dispatch, ...props }: Props) {
  const run = usePerFrame(props.run);
  const comparison = usePerFrame(props.comparison);
  const shown = useShown(run);
  const player = usePlayer(shown ?? NO_RUN, view);
  const { scene } = player;
  const { ref, held } = useScrollPlace(shown, comparison?.wasm.id);

  const places = useMemo(
    () => ({ files, jump: (to: Place) => dispatch({ type: "jumped", to }) }),
    [files, dispatch],
  );
  const panelProps = useMemo(
    () => ({ scene, view, control, setView: (change: View) => dispatch({ type: "viewed", change }) }),
    [scene, view, control, dispatch],
  );
  // Preact skips an element that is the same object as before, so these are redrawn only when their props change.
  const panels = useMemo(
    () => (
      <Guard key={attemptOf(panelProps.scene.run)} instead={<PlainPanels scene={panelProps.scene} />}>
        {isCheck(panelProps.scene.run.mode) ? (
          <CheckPanels {...panelProps} replay={replay} />
        ) : (
          <Panels {...panelProps} />
        )}
      </Guard>
    ),
    [panelProps, replay],
  );
  const outdated = shown !== undefined && shown !== run;

  return (
    <div class="report">
      <SummaryBar
        run={run}
        edited={edited}
        keep={flag(view, "keep")}
        machines={props.machines}
        onCompare={props.compare}
        onCheck={props.checked ? undefined : props.check}
        onDraw={props.draw}
        setView={panelProps.setView}
      />
      <div
        class={held ? "report-body holding" : "report-body"}
        style={{ "--held": held && `${held}px` }}
        ref={ref}
        inert={outdated && !comparison}
      >
        {comparison && (
          <Compared
            comparison={comparison}
            stale={props.stale}
            inspected={run?.on}
            onInspect={(on) => dispatch({ type: "comparedRunChosen", on })}
            onAgain={props.compare}
          />
        )}
        <Places.Provider value={places}>
          {shown && !(outdated && comparison) && panels}
          {props.more}
          {!shown && !comparison && children}
        </Places.Provider>
      </div>
      {shown?.layout && !outdated && isUp(shown) && <ChangeBar {...panelProps} edited={edited} />}
      {shown && !isCheck(shown.mode) && !(outdated && comparison) && (
        <Transport {...panelProps} player={player} />
      )}
    </div>
  );
}

/**
 * The run to draw. The previous one stays until the next has something to show, so that the page does not blink. A
 * restart clears the panels at once.
 */
function useShown(run: Run | undefined): Run | undefined {
  const shown = useRef<Run | undefined>(undefined);
  if (
    !isLive(run) ||
    isCheck(run.mode) ||
    run.sample ||
    run.device ||
    run.verdict ||
    run.printed > 0 ||
    run.restarts > 0
  )
    shown.current = run;
  return shown.current;
}
