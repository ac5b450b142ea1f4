import { isCuda } from "../files/cuda";
import { Icon } from "../shell/Icon";
import { MOD } from "../shell/keys";
import { Menu } from "../shell/Menu";
import { RunButtons } from "../shell/RunButtons";
import { seedQuestion } from "../shell/Seed";
import { Logo } from "../shell/Toolbar";
import { neighboursOf, progressOf } from "../state/course";
import { linkTo } from "./links";
import type { LessonProps } from "./props";

function Home() {
  return (
    <a class="home" href="./" title="Mesh Playground">
      <Logo />
      <span>Mesh Playground</span>
    </a>
  );
}

export function ContentsToolbar() {
  return (
    <div class="toolbar">
      <Home />
      <a class="button to-playground" href="./">
        Open the playground
      </a>
    </div>
  );
}

export function LessonToolbar({ tutor, lesson, course, state, ask }: LessonProps) {
  const { playground } = tutor;
  const { previous, next } = neighboursOf(course, lesson.id);
  const siblings = course.chapters.find(({ id }) => lesson.id.startsWith(`${id}/`))?.lessons ?? [];
  const { seed } = state.shown.layout;
  const onChange = (seed: number) => playground.dispatch({ type: "arranged", change: { seed } });

  return (
    <div class="toolbar lesson-toolbar">
      <Home />
      <nav aria-label="Course">
        <a class="button shrinks" href={linkTo()}>
          <Icon name="book" />
          <span>Contents</span>
        </a>
        <a
          class="button quiet square step"
          rel="prev"
          href={linkTo(previous)}
          aria-label="Previous lesson"
          title={previous?.title}
        >
          <Icon name="back" />
        </a>
        <ul class="dots">
          {siblings.map((each) => {
            const { done } = progressOf(course, each.id);
            const label = `${each.number} ${each.title}${done ? ", done" : ""}`;
            return (
              <li key={each.id}>
                <a
                  href={linkTo(each)}
                  title={label}
                  aria-current={each.id === lesson.id ? "page" : undefined}
                >
                  <span class={done ? "sign good" : "sign idle"} aria-hidden="true" />
                  <span class="unseen">{label}</span>
                </a>
              </li>
            );
          })}
        </ul>
        <a
          class="button quiet square step"
          rel="next"
          href={linkTo(next)}
          aria-label="Next lesson"
          title={next?.title}
        >
          <Icon name="forward" />
        </a>
      </nav>
      <Menu
        label="Lesson actions"
        icon="more"
        groups={[
          [
            !state.shown.origin && { label: "Reset to the start", choose: () => tutor.reset(lesson) },
            {
              label: `Open as my own ${isCuda(state.shown.files) ? "program" : "mesh"}`,
              choose: () => tutor.openAsOwn(lesson),
            },
          ],
          [
            lesson.exercise && { label: "Hand in", choose: () => tutor.handIn(lesson) },
            { label: "Download", aside: `${lesson.name}.txtar`, choose: playground.download },
            {
              label: "Change the seed…",
              aside: String(seed),
              choose: () => ask(seedQuestion({ seed, on: "wasm", onChange })),
            },
          ],
        ]}
      />
      {lesson.cases && (
        <button
          type="button"
          class="button hand-in"
          title="Download your answer as one file for your teacher"
          onClick={() => tutor.handIn(lesson)}
        >
          Hand in
        </button>
      )}
      <RunButtons playground={playground} state={state} plain={lesson.exercise} />
      {lesson.exercise && (
        <button
          type="button"
          class="button primary grade-button"
          title={`Try your answer on new inputs, and check it (${MOD}+Alt+Enter)`}
          aria-keyshortcuts="Control+Alt+Enter Meta+Alt+Enter"
          onClick={tutor.grade}
        >
          <Icon name="grade" />
          Grade
        </button>
      )}
    </div>
  );
}
