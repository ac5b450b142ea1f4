import { useLayoutEffect, useRef } from "preact/hooks";
import { chooseFiles } from "../files/disk";
import type { Chapter, Heading, Track } from "../protocol";
import { Icon } from "../shell/Icon";
import { type CourseState, headingsOf, lessonToContinue, progressOf, twinsOf } from "../state/course";
import { linkTo } from "./links";
import type { Tutor } from "./tutor";

interface Props {
  course: CourseState;
  /** The lessons that the learner has edited, by ID. */
  edits: ReadonlyMap<string, unknown>;
}

export function Contents({ tutor, course, edits }: Props & { tutor: Tutor }) {
  const title = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    title.current?.focus();
    document.getElementById(`chapter-${course.chapter}`)?.scrollIntoView();
  }, [course.chapter]);

  return (
    <main class="contents">
      <div class="contents-head">
        <h1 tabIndex={-1} ref={title}>
          Learn to program a GPU
        </h1>
        <p>
          A course for people who know C. Each lesson teaches one idea, and the simulator grades your answer.
          You need no GPU and no account.
        </p>
        <div class="tracks">
          {course.tracks.map((track) => (
            <Offer key={track.id} course={course} track={track} />
          ))}
        </div>
      </div>
      {course.tracks.map(({ id, title }) => (
        <section key={id} aria-labelledby={`track-${id}`}>
          <h2 class="track-title" id={`track-${id}`} tabIndex={-1}>
            {title}
          </h2>
          {course.chapters
            .filter(({ track }) => track === id)
            .map((chapter) => (
              <Lessons key={chapter.id} course={course} edits={edits} chapter={chapter} />
            ))}
        </section>
      ))}
      <div class="contents-foot">
        <p class="muted">Your progress and edits are kept in this browser. A file takes them to another.</p>
        <button type="button" class="button" onClick={tutor.export}>
          Export progress
        </button>
        <button type="button" class="button" onClick={() => chooseFiles(tutor.import)}>
          Import progress…
        </button>
      </div>
    </main>
  );
}

function countDone(course: CourseState, lessons: readonly Heading[]): number {
  return lessons.filter(({ id }) => progressOf(course, id).done).length;
}

function isBegun(course: CourseState, track: string): boolean {
  return headingsOf(course, track).some(({ id }) => id === course.last || progressOf(course, id).done);
}

/** A track, whom it is for, and the way into it. */
function Offer({ course, track }: { course: CourseState; track: Track }) {
  const all = headingsOf(course, track.id);
  const done = countDone(course, all);
  const next = lessonToContinue(course, track.id);
  const current = course.tracks.find(({ id }) =>
    headingsOf(course, id).some((each) => each.id === course.last),
  );
  const showLessons = () => {
    const heading = document.getElementById(`track-${track.id}`);
    heading?.scrollIntoView();
    heading?.focus();
  };
  return (
    <div class="card track" data-track={track.id}>
      <div class="track-head">
        <h2>{track.title}</h2>
        <button
          type="button"
          class="button quiet"
          aria-label={`Lessons of ${track.title}`}
          onClick={showLessons}
        >
          Lessons
        </button>
      </div>
      <p class="muted">{track.summary}</p>
      <label>
        <progress value={done} max={all.length} />
        {`${done} of ${all.length} lessons done`}
      </label>
      <div class="contents-start">
        {next && (
          <a
            class={track === (current ?? course.tracks[0]) ? "button primary" : "button"}
            href={linkTo(next)}
          >
            <span>{`${isBegun(course, track.id) ? "Continue" : "Start"}: ${next.number} ${next.title}`}</span>
            <Icon name="forward" />
          </a>
        )}
      </div>
    </div>
  );
}

function Lessons({ course, edits, chapter }: Props & { chapter: Chapter }) {
  const { id, track, number, title, summary, lessons } = chapter;
  const next = isBegun(course, track) ? lessonToContinue(course, track) : undefined;
  const row = (lesson: Heading) => {
    const { done } = progressOf(course, lesson.id);
    return (
      <li key={lesson.id}>
        <a href={linkTo(lesson)} aria-current={lesson === next ? "step" : undefined}>
          <span class={done ? "sign good" : "sign idle"} aria-hidden="true" />
          <span class="number">{lesson.number}</span> <span class="what">{lesson.title}</span>{" "}
          {done ? (
            <span class="unseen">done</span>
          ) : (
            <small>{edits.has(lesson.id) ? "begun" : lesson.exercise ? "" : "no exercise"}</small>
          )}
        </a>
        {twinsOf(course, lesson).map(({ twin, track }) => (
          <a
            key={twin.id}
            class="twin"
            href={linkTo(twin)}
            title={`The same idea in the track “${track.title}”: ${twin.title}`}
          >
            <small>{`${track.title}: ${twin.number}`}</small>
          </a>
        ))}
      </li>
    );
  };
  return (
    <section class="chapter" id={`chapter-${id}`}>
      <div>
        <p class="eyebrow">{`Chapter ${number} · ${countDone(course, lessons)} of ${lessons.length} done`}</p>
        <h3>{title}</h3>
        <p class="muted">{summary}</p>
      </div>
      <ul class="card">{lessons.map(row)}</ul>
    </section>
  );
}
