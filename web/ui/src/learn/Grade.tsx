import { plural } from "../format";
import { Places } from "../panels/PlaceLink";
import type { Lesson, Place } from "../protocol";
import { editedSinceRun } from "../state/app";
import { neighboursOf } from "../state/course";
import { changedFixed, fixedFiles, hasPassed } from "../state/lesson";
import { isLive, type Run } from "../state/run";
import { type Summary, summarize } from "../state/summary";
import { Budget } from "./Budget";
import { FailureCard, RerunButtons } from "./Failure";
import { GradeCases, scoreOf } from "./GradeCases";
import { NextLink } from "./links";
import type { LessonProps } from "./props";

/** What grading shows in place of a run's panels: a pass, the first error, or each case. */
export function Grade({ tutor, lesson, course, state, run }: LessonProps & { run: Run }) {
  const { playground } = tutor;
  const passed = hasPassed(state);
  const { tone, title, detail } = summarizeGrade(lesson, run, passed);
  const [error] = run.findings;
  const ignored = changedFixed(lesson, state.shown.files);
  // Grading used the lesson's own copy of these files, so a finding's line in one must not link to the learner's copy.
  const files = new Map([...state.shown.files].filter(([path]) => !ignored.includes(path)));
  const jump = (to: Place) => playground.dispatch({ type: "jumped", to });
  // Where a case has failed, the error is shown beside it.
  const failure = error &&
    run.cases.every(({ finding }) => !finding) && {
      playground,
      run,
      error,
      graded: { fixed: fixedFiles(lesson) },
    };

  return (
    <section class="report" aria-label="Grade">
      <div class="report-head">
        <p class="outcome" role="status">
          <span class={`sign ${tone}`} aria-hidden="true" />
          <strong>{title}</strong> <span class="muted">{detail}</span>
        </p>
        <div class="report-tools">
          {editedSinceRun(state) && <span class="edited">Edited since</span>}
          {failure && !lesson.cases && <RerunButtons {...failure} />}
        </div>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <div class="report-body" tabIndex={0}>
        {isLive(run) && !error && !lesson.cases && (
          <progress
            aria-label="Schedules done"
            value={run.progress?.done ?? 0}
            max={run.progress?.total ?? 1}
          />
        )}
        <Places.Provider value={{ files, jump }}>
          {failure && <FailureCard {...failure} />}
          {lesson.cases && <GradeCases playground={playground} lesson={lesson} run={run} />}
        </Places.Provider>
        {passed && (
          <div class="passed">
            <span class="sign good" aria-hidden="true" />
            <h2>Your answer is right</h2>
            <p class="muted">It gave the expected results on new inputs, and the checks found no error.</p>
            <NextLink next={neighboursOf(course, lesson.id).next} primary />
          </div>
        )}
        {lesson.budget && run.profile && <Budget budget={lesson.budget} profile={run.profile} />}
        {run.end && ignored.length > 0 && (
          <p class="muted">{`Grade used the lesson's own ${ignored.join(" and ")}. Run uses yours.`}</p>
        )}
      </div>
    </section>
  );
}

function summarizeGrade(lesson: Lesson, run: Run, passed: boolean): Summary {
  if (run.end && run.cases.length === lesson.cases?.length)
    return {
      tone: passed ? "good" : "bad",
      title: passed ? "Passed" : "Not yet",
      detail: scoreOf(lesson, run),
    };
  if (passed)
    return { tone: "good", title: "Passed", detail: `in ${plural(run.progress?.total ?? 0, "schedule")}` };
  if (isLive(run) && run.phase !== "waiting") return { tone: "busy", title: "Grading", detail: "" };
  if (run.findings.length === 0 || !run.end || run.end.status === 3 || run.end.stopped) return summarize(run);
  return { tone: "bad", title: "Not yet", detail: "this is the first thing that went wrong" };
}
