import { useContext, useState } from "preact/hooks";
import { type Machines, online } from "../state/machines";
import { isCheck } from "../state/mode";
import { hasBegun, type Run } from "../state/run";
import { readiness, summarize } from "../state/summary";
import { DrawButton } from "./DrawButton";
import { OfCuda } from "./kind";
import type { PanelProps } from "./Panel";

interface Props extends Pick<PanelProps, "setView"> {
  run: Run | undefined;
  edited: boolean;
  keep: boolean;
  machines: Machines;
  onCompare(): void;
  onDraw(): void;
  /** If given, a run that has passed offers a link that starts a check. */
  onCheck?(): void;
}

export function SummaryBar({ run, edited, keep, machines, onCompare, onCheck, onDraw, setView }: Props) {
  const { tone, title, detail } = run ? summarize(run) : readiness(machines);
  const [switchedIn, setSwitchedIn] = useState<number>();
  const cuda = useContext(OfCuda);
  const toggle = () => {
    setSwitchedIn(switchedIn === run?.id ? undefined : run?.id);
    setView({ keep: !keep });
  };
  return (
    <div class="report-head">
      <p class="outcome" role="status">
        <span class={`sign ${tone}`} aria-hidden="true" />
        <strong>{title}</strong> <span class="muted">{detail}</span>
      </p>
      <div class="report-tools">
        {run && edited && (
          <span
            class="edited"
            title={`These results are of the files as they were. ${isCheck(run.mode) ? "Check" : "Run"} again to see the change.`}
          >
            Edited since
          </span>
        )}
        {onCheck && tone === "good" && !edited && (
          <button
            type="button"
            class="link nudge"
            title="A run can pass by luck, with a race in it"
            onClick={onCheck}
          >
            Look for races
          </button>
        )}
        {hasBegun(run) && (run?.verdict ?? run?.end) && <DrawButton onClick={onDraw} />}
        {online(machines, "gpu").length > 0 && (
          <button
            type="button"
            class="button small"
            title="Run on the simulator and on a GPU, and compare the times and the output"
            onClick={onCompare}
          >
            Compare
          </button>
        )}
        {run && switchedIn === run.id && <span class="muted">From the next run:</span>}
        {!cuda && (
          <label
            class="switch"
            title="Leave the mesh running after its script, to send it tickets, requests and keys"
          >
            Keep it up
            <input type="checkbox" role="switch" aria-checked={keep} checked={keep} onChange={toggle} />
          </label>
        )}
      </div>
    </div>
  );
}
