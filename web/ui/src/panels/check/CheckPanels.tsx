import { useContext } from "preact/hooks";
import { SCHEDULE_COUNTS, schedulesOf, shownSchedule } from "../../state/check";
import { Expects } from "../Expects";
import { Findings } from "../finding/Findings";
import { OfCuda } from "../kind";
import { Output } from "../Output";
import type { PanelProps } from "../Panel";
import { Plots } from "../Plots";
import { WrittenFiles } from "../WrittenFiles";
import { Coverage } from "./Coverage";

/** What a check shows in place of a run's panels. It records nothing, so there is no machine to draw. */
export function CheckPanels({
  scene,
  view,
  setView,
  replay,
}: PanelProps & { replay(schedule: number): void }) {
  const { run } = scene;
  const recorded = useContext(OfCuda) ? "timeline, grid" : "tickets";
  return (
    <>
      <Coverage run={run} />
      <Findings
        findings={run.findings}
        actions={({ schedule }) =>
          schedule !== undefined && (
            <button
              type="button"
              class="button small"
              title="Check this schedule alone. With the same files, it goes exactly as before."
              onClick={() => replay(schedule)}
            >
              {`Replay schedule ${schedule}`}
            </button>
          )
        }
      />
      {run.printed > 0 && <Output scene={scene} aside={`of schedule ${shownSchedule(run)}`} />}
      {run.plots.length > 0 && <Plots plots={run.plots} drawn={run.plots.length} />}
      <WrittenFiles files={run.written} />
      <div class="folds">
        {run.expects.length > 0 && <Expects view={view} setView={setView} expects={run.expects} />}
      </div>
      {run.progress && run.end && (
        <p class="check-note muted">
          {`A check is not recorded. Press Run for the pictures, ${recorded} and memory.`}
        </p>
      )}
      <ScheduleChoice view={view} setView={setView} />
    </>
  );
}

/** Chooses the number of schedules on a screen so narrow that the toolbar hides that menu. */
function ScheduleChoice({ view, setView }: Pick<PanelProps, "view" | "setView">) {
  return (
    <label class="schedule-choice">
      Schedules in the next check
      <select
        class="small"
        value={String(schedulesOf(view))}
        onChange={(event) => setView({ schedules: Number(event.currentTarget.value) })}
      >
        {SCHEDULE_COUNTS.map((schedules) => (
          <option key={schedules}>{schedules}</option>
        ))}
      </select>
    </label>
  );
}
