import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../shell/Icon";
import { chapterOf, neighboursOf, progressOf, twinsOf } from "../state/course";
import { hasPassed } from "../state/lesson";
import { Budget } from "./Budget";
import { Diff } from "./Diff";
import { linkTo, NextLink } from "./links";
import { Prose } from "./Prose";
import type { LessonProps } from "./props";

/** A lesson's words: the text, the hints, the solution, and what follows a pass. */
export function Text({ tutor, lesson, course, state, reveal }: LessonProps & { reveal(pane: string): void }) {
  const { done, hints: opened } = progressOf(course, lesson.id);
  const { previous, next } = neighboursOf(course, lesson.id);
  const chapter = chapterOf(course, lesson.id);
  const { hints, solution, exercise } = lesson;
  const [showsSolution, setShowsSolution] = useState(false);
  const prose = (html: string) => (
    <Prose html={html} snippets={lesson.snippets} api={tutor.api} reveal={reveal} />
  );

  const title = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    title.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);

  // The button that was pressed may be gone, so the focus goes to what it has unfolded.
  const help = useRef<HTMLDivElement>(null);
  const unfolded = useRef(false);
  useEffect(() => {
    const newest = [...(help.current?.querySelectorAll<HTMLElement>(".aside") ?? [])].at(-1);
    if (!unfolded.current || !newest) return;
    unfolded.current = false;
    newest.focus({ preventScroll: true });
    (showsSolution ? newest : help.current?.lastElementChild)?.scrollIntoView({ block: "nearest" });
  }, [opened, showsSolution]);
  const unfold = () => {
    unfolded.current = true;
    if (opened < hints.length) tutor.dispatch({ type: "hinted" });
    else setShowsSolution(true);
  };

  const ending = useRef<HTMLDivElement>(null);
  const passed = hasPassed(state);
  useEffect(() => {
    if (passed && lesson.after) ending.current?.scrollIntoView({ block: "nearest" });
  }, [passed]);

  return (
    <article class="text">
      <p class="eyebrow">{`${lesson.number} · ${chapter?.title}${done ? " · done" : ""}`}</p>
      <h1 tabIndex={-1} ref={title}>
        {lesson.title}
      </h1>
      {prose(lesson.html)}
      {lesson.budget && <Budget budget={lesson.budget} />}
      <div class="hints" ref={help}>
        {hints.slice(0, opened).map((hint, index) => (
          <section key={index} class="aside" tabIndex={-1} aria-label={`Hint ${index + 1}`}>
            <h2 class="eyebrow">{`Hint ${index + 1}`}</h2>
            {prose(hint)}
          </section>
        ))}
        {solution && showsSolution && (
          <section class="aside" tabIndex={-1} aria-label="Solution">
            <h2 class="eyebrow">A solution, as changes to the start</h2>
            <Diff diff={solution.diff} before={lesson.start} after={solution.files} />
            <button type="button" class="button" onClick={() => tutor.takeSolution(lesson)}>
              Use this solution
            </button>
          </section>
        )}
        {(opened < hints.length || (solution && !showsSolution)) && (
          <button type="button" class="button" onClick={unfold}>
            {opened < hints.length ? `Show hint ${opened + 1} of ${hints.length}` : "Show the solution"}
          </button>
        )}
      </div>
      <div class="ending" ref={ending}>
        {lesson.after && (done || !exercise) && (
          <section class="aside after" aria-label="Afterwards">
            <h2 class="eyebrow">{exercise ? "Passed · afterwards" : "Afterwards"}</h2>
            {prose(lesson.after)}
          </section>
        )}
        <nav class="onward" aria-label="Lessons">
          {previous && (
            <a class="button quiet" rel="prev" href={linkTo(previous)} title={previous.title}>
              <Icon name="back" />
              Previous
            </a>
          )}
          <NextLink next={next} primary={done || !exercise} />
        </nav>
        {twinsOf(course, lesson).map(({ twin, track }) => (
          <p key={twin.id} class="twin muted">
            {`The same idea in the track “${track.title}”: `}
            <a href={linkTo(twin)}>{`${twin.number} ${twin.title}`}</a>
          </p>
        ))}
      </div>
    </article>
  );
}
