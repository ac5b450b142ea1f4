import type { Playground } from "../controller/playground";
import { count } from "../format";
import type { Budget, Counts, Lesson } from "../protocol";
import { costsOf } from "../state/costs";
import { fixedFiles } from "../state/lesson";
import { isLive, type Run } from "../state/run";
import { FailureCard, RerunButtons } from "./Failure";

interface Props {
  playground: Playground;
  lesson: Lesson;
  run: Run;
}

/** Such as "7 of 10 points". */
export function scoreOf({ cases = [] }: Lesson, run: Run): string {
  // Tenths do not add up exactly.
  const total = (all: readonly { points: number }[]) =>
    Number(all.reduce((sum, { points }) => sum + points, 0).toFixed(6));
  return `${total(run.cases)} of ${total(cases)} ${total(cases) === 1 ? "point" : "points"}`;
}

/** Each of a lesson's cases, with its result once the grade has come that far. */
export function GradeCases({ playground, lesson, run }: Props) {
  return (
    <ul class="cases" aria-label="Cases">
      {lesson.cases?.map(({ name, points, hidden, budget, args }, index) => {
        const result = run.cases[index];
        const error = result?.finding;
        const failure = error && { playground, run, error, graded: { fixed: fixedFiles(lesson), args } };
        const [tone, verdict] = standingOf(run, index);
        return (
          <li key={name}>
            <div class="case-head">
              <span class={`sign ${tone}`} role="img" aria-label={verdict} />
              <strong>{name}</strong>
              {hidden && <span class="muted">hidden</span>}
              {failure && !hidden && <RerunButtons {...failure} />}
              <span class="case-points">{`${result?.points ?? "–"} of ${points}`}</span>
            </div>
            {result?.costs && (
              <p class="case-note muted">{costsInWords(result.costs, budget ? lesson.budget : undefined)}</p>
            )}
            {error && hidden && <p class="case-note">{`On an input that is not shown, ${error.message}.`}</p>}
            {failure && !hidden && <FailureCard {...failure} />}
          </li>
        );
      })}
    </ul>
  );
}

function standingOf(run: Run, index: number): [tone: string, verdict: string] {
  const result = run.cases[index];
  if (result) return result.ok ? ["good", "passed"] : ["bad", "failed"];
  return isLive(run) && index === run.cases.length ? ["busy", "running"] : ["idle", "not run"];
}

function costsInWords(costs: Counts, budget?: Budget): string {
  return costsOf(costs, budget)
    .map(
      ({ title, spent, most }) =>
        `${title}: ${count(spent)}${most === undefined ? "" : ` (at most ${count(most)})`}`,
    )
    .join(" · ");
}
