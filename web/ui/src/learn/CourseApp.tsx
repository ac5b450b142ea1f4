import { useLayoutEffect, useReducer, useState } from "preact/hooks";
import { Ask, type Question } from "../shell/Dialog";
import { Toast, Troubles } from "../shell/Messages";
import { Contents } from "./Contents";
import { LessonPage } from "./LessonPage";
import { ContentsToolbar, LessonToolbar } from "./Toolbars";
import type { Tutor } from "./tutor";

export function CourseApp({ tutor }: { tutor: Tutor }) {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [question, ask] = useState<Question>();
  useLayoutEffect(() => {
    tutor.onChange = redraw;
  }, [tutor]);

  const { lesson } = tutor.state;
  const { state, dispatch } = tutor.playground;
  useLayoutEffect(() => {
    document.title = `${lesson ? `${lesson.number} ${lesson.title}` : "The course"} · Mesh Playground`;
  }, [lesson]);

  const props = lesson && { tutor, lesson, course: tutor.state, state, ask };
  return (
    <div class="app course">
      <header>
        {props ? <LessonToolbar {...props} /> : <ContentsToolbar />}
        <Troubles troubles={state.troubles} dispatch={dispatch} />
        <Toast notice={state.notice} dispatch={dispatch} />
      </header>
      {props ? <LessonPage {...props} /> : <Contents tutor={tutor} course={tutor.state} edits={state.mine} />}
      {question && <Ask question={question} onClose={() => ask(undefined)} />}
    </div>
  );
}
