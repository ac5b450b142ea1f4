// The first error of a grade or of one of its cases, and the ways to see it again with the lesson's own script.
import type { Playground } from "../controller/playground";
import { DrawButton } from "../panels/DrawButton";
import { debugButtons } from "../panels/finding/DebugThis";
import { FindingCard } from "../panels/finding/FindingCard";
import type { Finding } from "../protocol";
import type { AsGraded } from "../state/mode";
import { partiesOf } from "../state/parties";
import { hasBegun, type Run } from "../state/run";

interface Props {
  playground: Playground;
  run: Run;
  error: Finding;
  graded: AsGraded;
}

export function FailureCard({ playground, run, error, graded }: Props) {
  const actions =
    error.kind === "budget" ? (
      <button type="button" class="button small" onClick={() => playground.profileAgain(graded)}>
        See what each line costs
      </button>
    ) : (
      debugButtons(error, partiesOf(error), {
        began: hasBegun(run),
        debug: (finding, side) => playground.debugFinding(finding, side, graded),
      })
    );
  // Until the grade has ended, its seed is unknown.
  return <FindingCard finding={error} actions={run.end && actions} />;
}

export function RerunButtons({ playground, run, error, graded }: Props) {
  if (run.end?.status !== 1) return null;
  const schedule = error.schedule ?? 0;
  return (
    <>
      <DrawButton onClick={() => playground.drawFailure(error, graded)} />
      <button
        type="button"
        class="button small"
        title={`Run the lesson's own script with seed ${run.end.seed}, and see the panes`}
        onClick={() => playground.rerun(graded)}
      >
        Run this input
      </button>
      {schedule > 0 && (
        <button
          type="button"
          class="button small"
          title="It went wrong in this order of the threads, which a plain run does not take"
          onClick={() => playground.replay(schedule, graded)}
        >
          {`Replay schedule ${schedule}`}
        </button>
      )}
    </>
  );
}
